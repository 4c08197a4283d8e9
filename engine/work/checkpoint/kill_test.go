package checkpoint

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"strconv"
	"sync/atomic"
	"syscall"
	"testing"
	"time"

	"jig/config"
	"jig/engine/sys/git"
	"jig/engine/sys/proc"
	"jig/engine/sys/store"
	"jig/engine/sys/testkit"
	"jig/models"
)

// undoUntilKilled runs in a process of its own. It dies a moment after it has
// started its nth git, which spreads the deaths over every step on any machine.
func undoUntilKilled(t *testing.T, n int) {
	var count atomic.Int64
	client := git.New(func(ctx context.Context, c proc.Cmd) (proc.Result, error) {
		if count.Add(1) == int64(n) {
			time.AfterFunc(time.Duration(n%4)*2*time.Millisecond, func() { _ = proc.Signal(os.Getpid(), syscall.SIGKILL) })
		}
		return proc.Run(ctx, c)
	}, nil)
	main := os.Getenv("REPO")
	s := Open(store.Dirs{State: os.Getenv("STATE")}, client, store.RepoAt(filepath.Join(main, ".git"), main))
	w := s.Of(models.Origin{Name: "fix", Worktree: main + "-fix", Branch: "fix"}, config.Checkpoints{MaxMB: 2, TotalMB: 64})
	_, err := w.Undo(t.Context(), os.Getenv("TARGET"), goAhead)
	testkit.Must(t, err)
}

// An undo begins with a save, so this kills both.
func TestAKillLosesNothingAndRunningAgainFinishes(t *testing.T) {
	if n, err := strconv.Atoi(os.Getenv("KILL_AT")); err == nil {
		undoUntilKilled(t, n)
		return
	}
	s := newSample(t)
	s.sh(work + "; for i in $(seq 100); do echo $i > src/$i; done")
	start, before := s.save(TurnStart), s.snapshot()
	kills := 0
	for n := 1; ; n += 2 {
		s.sh(fmt.Sprintf("rm -r src data; git add -A; git commit -qm Gone; echo %d > only", n))
		after := s.snapshot()
		logged, err := s.List()
		testkit.Must(t, err)
		env := append(os.Environ(), "REPO="+s.main, "STATE="+s.dirs().State, "TARGET="+start.ID, fmt.Sprint("KILL_AT=", n))
		res, err := proc.Run(t.Context(), proc.Cmd{Argv: []string{os.Args[0], "-test.run=^" + t.Name() + "$"}, Env: env})
		if err == nil {
			break
		} else if res.Code != 128+int(syscall.SIGKILL) {
			t.Fatalf("%v: %s", err, res.Stdout)
		}
		kills++
		s.undo(start.ID)
		s.mustMatch(fmt.Sprint("after a kill at step ", n), before)
		all, err := s.List()
		testkit.Must(t, err)
		s.undo(all[len(logged)].ID)
		s.mustMatch(fmt.Sprint("back from a kill at step ", n), after)
		s.undo(start.ID)
	}
	if kills < 10 {
		t.Errorf("only %d runs were killed", kills)
	}
}
