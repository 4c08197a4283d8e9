package git_test

import (
	"fmt"
	"os"
	"strings"
	"sync"
	"testing"

	"jig/engine/sys/testkit"
	"jig/models"
)

func TestProgressTakesTwoProcesses(t *testing.T) {
	f := setUp(t)
	check := func(want models.Progress) {
		t.Helper()
		for range 3 {
			f.runs.Store(0)
			if got, err := f.client.Progress(t.Context(), f.dir, "origin/main"); err != nil || got != want {
				t.Fatalf("got %+v, %v; want %+v", got, err, want)
			}
		}
		if runs := f.runs.Load(); runs != 2 {
			t.Errorf("a repeated look took %d processes", runs)
		}
	}
	check(models.Progress{Head: f.git("rev-parse", "HEAD"), Subject: "Start"})
	f.git("commit", "-q", "--allow-empty", "--allow-empty-message", "-m", "")
	head := f.commit("a", "1\n", "Second")
	check(models.Progress{Commits: 2, Head: head, Subject: "Second"})
	f.git("config", "status.showUntrackedFiles", "no")
	f.write("new", "")
	check(models.Progress{Commits: 2, Dirty: true, Head: head, Subject: "Second"})
}

func TestALongDiffIsCutWithAWarning(t *testing.T) {
	f := setUp(t)
	f.write("big", strings.Repeat("a line of text\n", 100_000))
	p, err := f.changes()
	if err != nil || len(p.Diff) > 1<<20 || !strings.HasSuffix(p.Diff, "text\n") {
		t.Fatalf("%d bytes, %v", len(p.Diff), err)
	}
	testkit.Contains(t, fmt.Sprint(p.Warnings), "cut")
}

func TestTheAgentNeverMeetsIndexLock(t *testing.T) {
	f := setUp(t)
	stop := make(chan struct{})
	var lookers sync.WaitGroup
	for range 2 {
		lookers.Go(func() {
			for {
				select {
				case <-stop:
					return
				default:
					_, _ = f.client.Progress(t.Context(), f.dir, "main")
					_, _ = f.changes()
				}
			}
		})
	}
	defer lookers.Wait()
	defer close(stop)
	for i := range 10 {
		f.write("README.md", "hello\n") // a stale entry tempts git to refresh the index
		f.commit("a", fmt.Sprintln(i), "Step")
	}
	f.git("rebase", "-q", "--force-rebase", "main")
}

func TestLookingLeavesAStaleIndexAlone(t *testing.T) {
	f := setUp(t)
	testkit.Must(t, os.Remove(f.dir+"/README.md"))
	f.write("README.md", "hello\n")
	before, _ := os.Stat(f.dir + "/.git/index")
	f.lookEverywhere()
	if after, _ := os.Stat(f.dir + "/.git/index"); !os.SameFile(before, after) {
		t.Error("the index was rewritten")
	}
}
