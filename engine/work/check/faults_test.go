package check_test

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"jig/engine/sys/proc"
	"jig/engine/sys/testkit"
	"jig/engine/work/check"
	"jig/engine/work/person"
	"jig/models"
)

// withAndWithoutSandbox gives a test a folder that its check can write.
func withAndWithoutSandbox(t *testing.T, test func(t *testing.T, s shop, dir string)) {
	for _, name := range []string{"sandbox", "none"} {
		t.Run(name, func(t *testing.T) {
			s := open(t, "")
			if name == "none" {
				s.loseSandbox()
			}
			test(t, s, testkit.Dir(t))
		})
	}
}

func (s shop) loseSandbox() {
	s.Workers.Manager.Sandbox = func(context.Context) (string, error) { return "", errors.New("bwrap: not found") }
}

func awaitPid(t *testing.T, file string) int {
	testkit.Eventually(t, func() error {
		if text, _ := os.ReadFile(file); !strings.HasSuffix(string(text), "\n") {
			return errors.New("no pid yet")
		}
		return nil
	})
	return testkit.Pid(t, testkit.Read(t, file))
}

// detach starts an orphan in a session of its own, which holds the check's output open.
func detach(dir string) string {
	return "(python3 -c 'import os, time; os.setsid(); print(os.getpid(), file=open(\"" + dir + "/pid\", \"w\"), flush=True); time.sleep(600)' &)\n" +
		"until test -s " + dir + "/pid; do sleep 0.01; done\n"
}

func TestWhatACheckLeavesRunningIsEnded(t *testing.T) {
	testkit.Need(t, "python3", "install Python 3")
	withAndWithoutSandbox(t, func(t *testing.T, s shop, dir string) {
		s.configure(detach(dir)+"trap '' TERM; kill 0; exit 3", "")
		if res := s.check(s.commit()); res.Code != 3 || proc.Arguments(awaitPid(t, dir+"/pid")) != nil {
			t.Errorf("got %+v, or its child lives on", res)
		}
	})
}

func TestAnInterruptedCheckIsNoPersonAndLeavesNoResult(t *testing.T) {
	testkit.Need(t, "python3", "install Python 3")
	withAndWithoutSandbox(t, func(t *testing.T, s shop, dir string) {
		s.configure("test -e hang || exit 0\necho begun\n"+detach(dir)+"sleep 600", "")
		before, err := s.Checks.Run(t.Context(), s.w.ID, false, nil)
		testkit.Must(t, err)
		s.commit("hang", "")
		ended := make(chan error)
		go func() {
			_, err := s.Checks.Run(t.Context(), s.w.ID, false, nil)
			ended <- err
		}()
		orphan := awaitPid(t, dir+"/pid")
		testkit.Refused(t, person.Check(s.Dirs, orphan), "cannot stand in for a person")
		testkit.Eventually(t, func() error {
			if last, err := s.Checks.Last(s.w.ID); last.State != models.CheckRunning || !strings.Contains(last.Output, "begun") {
				return fmt.Errorf("got %+v: %w", last, err)
			}
			return nil
		})
		if !s.Checks.Stop(s.w.ID) || !errors.Is(<-ended, context.Canceled) || proc.Arguments(orphan) != nil {
			t.Error("the check was not stopped")
		}
		if last, _ := s.Checks.Last(s.w.ID); last != before {
			t.Errorf("got %+v, want the result before it", last)
		}
	})
}

func TestACheckThatHangsHasFailed(t *testing.T) {
	s := open(t, "echo waiting; sleep 600")
	runner := check.Runner{Manager: s.Workers.Manager, Config: s.Settings.Of(""), Limit: 500 * time.Millisecond, Confine: s.Calls.Check}
	res, err := runner.Tree(t.Context(), s.commit())
	if err != nil || res.Passed || res.Code != proc.CodeTimeout || !strings.HasPrefix(res.Why, "was stopped after") {
		t.Errorf("got %+v, %v", res, err)
	}
}

func TestWithNoSandboxOnlyAPersonOrAnUnconfinedWorkerGetsACheck(t *testing.T) {
	s := open(t, "true")
	s.loseSandbox()
	s.commit("a", "")
	_, err := s.Checks.OnIdle(t.Context(), s.w.ID)
	testkit.Refused(t, err, "no sandbox")
	report, err := s.Checks.Run(t.Context(), s.w.ID, false, nil)
	testkit.Must(t, err)
	testkit.Contains(t, report.Output, "this runs in no sandbox: bwrap: not found")
}

func TestChecksOfOneTreeShareARunAndOthersTakeTurns(t *testing.T) {
	s, dir := open(t, ""), testkit.Dir(t)
	s.configure("mkdir "+dir+"/$JIG_PORT && cat n >> "+dir+"/runs && sleep 0.2 && rmdir "+dir+"/$JIG_PORT", "")
	var jobs []check.Job
	for n := range 5 {
		jobs = append(jobs, s.commit("n", fmt.Sprintln(n)))
	}
	var all sync.WaitGroup
	var ran atomic.Int32
	for _, job := range append(jobs, jobs...) {
		all.Go(func() {
			if res, err := s.Checks.Tree(t.Context(), job); err != nil || !res.Passed {
				t.Errorf("got %+v, %v", res, err)
			} else if !res.Cached {
				ran.Add(1)
			}
		})
	}
	all.Wait()
	folders, _ := os.ReadDir(check.Scratches(s.Dirs))
	if runs := strings.Fields(testkit.Read(t, dir+"/runs")); len(runs) != 5 || ran.Load() != 5 || len(folders) > 4 {
		t.Errorf("%q ran in %d folders", runs, len(folders))
	}
}

func TestOldAndSurplusFoldersAndResultsAreDeleted(t *testing.T) {
	s := open(t, "true")
	results := string(check.ResultsOf(s.Dirs, s.repo))
	for n := range 300 {
		testkit.Write(t, filepath.Join(results, fmt.Sprintf("%040d.json", n)), "{}")
		testkit.Write(t, filepath.Join(check.Scratches(s.Dirs), fmt.Sprintf("%08d-%d", n%20, n%2), "a"), "")
	}
	job := s.commit()
	s.passes(job)
	kept, _ := filepath.Glob(results + "/*.json")
	folders, _ := filepath.Glob(check.Scratches(s.Dirs) + "/*")
	if len(kept) != 200 || len(folders) > 6 || !s.passes(job).Cached {
		t.Errorf("%d results and %d folders are kept", len(kept), len(folders))
	}
	for _, folder := range folders {
		testkit.Must(t, os.Chtimes(folder, time.Time{}, time.Now().AddDate(0, 0, -8)))
	}
	check.Expire(s.Dirs)
	folders, _ = filepath.Glob(check.Scratches(s.Dirs) + "/*")
	testkit.Equal(t, "the folders after a week", len(folders), 0)
}
