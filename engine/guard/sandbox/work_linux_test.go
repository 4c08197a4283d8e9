package sandbox

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"sync"
	"syscall"
	"testing"

	"jig/engine/sys/fspath"
	"jig/engine/sys/proc"
	"jig/engine/sys/testkit"
)

func TestOrdinaryWorkIsUnharmed(t *testing.T) {
	w := newWorld(t)
	remote := testkit.Remote(t, w.Checkout)
	testkit.Commit(t, w.Checkout, "up.txt", "up\n", "Move main on")
	w.Secret, w.Approved = append(w.Secret, "/dev/null"), []string{remote}
	out := w.ok(`
		. ~/.agent/snapshot.sh; greet
		mkdir -p ~/.cache/build ~/.config/tool sub; echo x > ~/.cache/build/a; echo x > /dev/null
		cd sub; pwd -P > "$TMPDIR/cwd"
		echo one > a; git add -A; git commit -qm One
		echo two > a; git stash -q; git rebase -q main; git stash pop -q; git commit -qam Two
		git push -q -u origin api; git status --porcelain`)
	same(t, out, "hello")
	same(t, testkit.Read(t, filepath.Join(w.Temp, "cwd")), w.file("sub")+"\n")
	same(t, testkit.Git(t, w.Root, "config", "branch.api.remote"), "origin")
	same(t, testkit.Git(t, remote, "log", "--format=%s", "api"), "Two\nOne\nMove main on\nStart")
}

func TestWorkInTheMainCheckoutAndOutsideARepository(t *testing.T) {
	w := newWorld(t)
	w.Root = w.Checkout
	w.ok(`echo x > a; git add a; git commit -qm A; git config user.name Other`)
	w.sh(`echo x > .git/hooks/pre-commit`)
	w.refused(`cat .git/hooks/pre-commit`, `mv .git old`)
	w.Root, w.Checkout, w.GitDir = w.home("plain"), "", ""
	testkit.Write(t, w.file(".env"), planted)
	w.ok(`cat .env; git init -q`)
}

func TestACommandCanOpenATerminal(t *testing.T) {
	w := newWorld(t)
	testkit.Need(t, "script", "install util-linux")
	testkit.Contains(t, w.ok(`script -qec tty /dev/null`), "/dev/pts/")
}

func TestNothingIsLeftBehind(t *testing.T) {
	w := newWorld(t)
	testkit.Write(t, w.home("src/app/web/.env"), planted)
	listing := func() (paths []string) {
		testkit.Must(t, filepath.WalkDir(w.Home, func(path string, _ fs.DirEntry, err error) error {
			if !within(path, w.home(".config/jig")) {
				paths = append(paths, path)
			}
			return err
		}))
		return paths
	}
	before := listing()
	var group sync.WaitGroup
	for range 6 {
		group.Go(func() {
			if r := w.exec(t.Context(), Command{}, `cat ~/src/app/web/.env; git --no-optional-locks status --porcelain`); r.err != nil || r.out != "# "+hiddenMark || len(r.Notes) > 0 {
				t.Errorf("in parallel: %+v", r)
			}
		})
	}
	group.Wait()
	if after := listing(); !slices.Equal(before, after) {
		t.Errorf("home had %q, and has %q", before, after)
	}
}

func ended(pid string) func() error {
	return func() error {
		if n, _ := strconv.Atoi(strings.TrimSpace(pid)); proc.Arguments(n) != nil {
			return fmt.Errorf("process %d lives", n)
		}
		return nil
	}
}

func TestAServerOutlivesItsCommandAndALaterOneEndsIt(t *testing.T) {
	w := newWorld(t)
	pid := strconv.Itoa(testkit.Pid(t, w.ok(`sleep 60 > /dev/null 2>&1 & echo $!`)))
	w.ok(`kill -0 ` + pid)
	w.ok(`kill ` + pid)
	testkit.Eventually(t, ended(pid))
}

func (w *world) awaitPid() (pid string) {
	testkit.Eventually(w.t, func() error {
		data, _ := os.ReadFile(w.file("pid"))
		if pid = string(data); !strings.HasSuffix(pid, "\n") {
			return errors.New("the command has not started")
		}
		return nil
	})
	return pid
}

func TestExitCodesAndSignalsPassThrough(t *testing.T) {
	w := newWorld(t)
	if a, b := w.sh(`exit 7`).Code, w.sh(`kill -9 $$`).Code; a != 7 || b != 137 {
		t.Errorf("codes are %d and %d", a, b)
	}
	signals, done := make(chan os.Signal, 1), make(chan result)
	go func() {
		done <- w.exec(t.Context(), Command{Signals: signals}, `trap 'echo tidied; exit 3' TERM; sleep 60 & echo $! > pid; wait`)
	}()
	pid := w.awaitPid()
	testkit.Eventually(t, func() error {
		if n, _ := strconv.Atoi(strings.TrimSpace(pid)); !slices.Contains(proc.Arguments(n), "sleep") {
			return errors.New("not yet asleep")
		}
		return nil
	})
	signals <- syscall.SIGTERM
	if r := <-done; r.Code != 3 || r.out != "tidied" || r.err != nil {
		t.Errorf("after SIGTERM: %+v", r)
	}
	testkit.Eventually(t, ended(pid))
}

func TestCancellingEndsAllOfACommand(t *testing.T) {
	w := newWorld(t)
	ctx, cancel := context.WithCancel(t.Context())
	done := make(chan result)
	go func() { done <- w.exec(ctx, Command{}, `echo x > .envrc; sleep 60 & echo $! > pid; wait`) }()
	pid := w.awaitPid()
	cancel()
	if r := <-done; !errors.Is(r.err, context.Canceled) || fspath.Exists(w.file(".envrc")) {
		t.Errorf("after cancelling: %+v", r)
	}
	testkit.Eventually(t, ended(pid))
}

// apart returns the command that runs a script from a process of its own, as jig does.
func (w *world) apart(script string) []string {
	var run struct {
		Spec struct {
			Spec
			Ask, Tell struct{}
		}
		Script string
	}
	run.Spec.Spec, run.Script = w.Spec, script
	text, err := json.Marshal(run)
	testkit.Must(w.t, err)
	return []string{w.Self, "client", "run", string(text)}
}

func TestACommandDiesWithJigAndTheNextSweepsUp(t *testing.T) {
	w := newWorld(t)
	argv := w.apart(`echo x > .envrc; git config core.pager less; sleep 60 & echo $! > pid; wait`)
	jig, err := proc.Attach(proc.Cmd{Argv: argv, Dir: w.Root, Env: w.env}, proc.Streams{})
	testkit.Must(t, err)
	pid := w.awaitPid()
	testkit.Must(t, proc.SignalGroup(jig.Pid(), syscall.SIGKILL))
	jig.Wait()
	testkit.Eventually(t, ended(pid))
	r := w.sh(`test ! -e .envrc && ! git config core.pager`)
	if testkit.Contains(t, r.notes(), ".envrc", "core.pager"); r.Code != 0 {
		t.Errorf("the next command met what was planted: %s", r.out)
	}
}

func TestASandboxThatCannotBeSetUpIsAnError(t *testing.T) {
	w := newWorld(t)
	for name, c := range map[string]Command{
		"no program":        {},
		"a missing program": {Argv: []string{"no-such-program"}, Env: w.env},
		"a hidden folder":   {Argv: []string{"true"}, Env: w.env, Dir: testkit.Repo(t, w.home(".ssh/sub"))},
	} {
		if _, err := Run(t.Context(), w.Spec, c); err == nil {
			t.Errorf("%s: no error", name)
		}
	}
}

func TestTheSweepNeverRunsAGitThatTheCommandMade(t *testing.T) {
	git := testkit.Need(t, "git", "install git")
	home := filepath.Join(testkit.Isolate(t), "home")
	testkit.Program(t, filepath.Join(home, "bin/git"), "#!/bin/sh\n")
	t.Setenv("PATH", filepath.Join(home, "bin")+":"+filepath.Dir(git))
	out, err := Spec{Home: home}.git(t.Context(), "/", nil, "version")
	testkit.Must(t, err)
	testkit.Contains(t, out, "git version")
}

func TestABubblewrapThatAnAgentCouldWriteIsRefused(t *testing.T) {
	home := filepath.Join(testkit.Isolate(t), "home")
	t.Setenv("PATH", filepath.Join(home, "bin"))
	_, err := Probe(t.Context())
	testkit.Contains(t, fmt.Sprint(err), "install the package bubblewrap")

	testkit.Program(t, filepath.Join(home, "bin/bwrap"), "#!/bin/sh\n: > ~/ran\n")
	_, err = Probe(t.Context())
	testkit.Contains(t, fmt.Sprint(err), "an agent can change it")
	_, err = Run(t.Context(), Spec{Home: home, Scratch: filepath.Join(home, "s")}, Command{Argv: []string{"true"}, Env: os.Environ()})
	if err == nil || fspath.Exists(filepath.Join(home, "ran")) {
		t.Errorf("it ran: %v", err)
	}
}

func TestALastingCommandGivesWayAcrossSessions(t *testing.T) {
	w := newWorld(t)
	if !fspath.Exists("/proc/self/autogroup") {
		t.Skip("this kernel has no autogroups, so a niceness is enough")
	}
	w.ok(`for _ in $(seq 600); do grep -q 'nice 5' /proc/self/autogroup && exit; sleep 0.05; done; exit 1`)
	testkit.Contains(t, testkit.Read(t, "/proc/self/autogroup"), "nice 0")
}
