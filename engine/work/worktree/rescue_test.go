package worktree_test

import (
	"os"
	"testing"
	"time"

	"jig/engine/sys/proc"
	"jig/engine/sys/testkit"
)

func TestNoPruningTakesARescueFromUnderItsRestore(t *testing.T) {
	f := spawned(t)
	f.sh("echo KEY > .env; echo mine > draft")
	f.remove(true)
	r, late, tries := f.rescues()[0], time.Now().AddDate(0, 0, 90), 0
	f.before = func(proc.Cmd) error {
		tries++
		testkit.Refused(t, f.DeleteRescue(t.Context(), r, late), "another jig is restoring")
		testkit.Refused(t, f.Prune(t.Context(), late), "another jig is restoring")
		f.before = nil
		return nil
	}
	_, _, err := f.Restore(t.Context(), r)
	testkit.Must(t, err)
	testkit.Equal(t, "the tries", tries, 1)
	testkit.Equal(t, "the files", f.sh("cat .env draft"), "KEY\nmine")
}

func TestARestoreThatWasKilledHasThirtyDaysToFinish(t *testing.T) {
	f := spawned(t)
	f.remove(false)
	r, killed := f.rescues()[0], time.Now().AddDate(0, 0, 29)
	testkit.Write(t, r.Dir+"/restoring", "")
	testkit.Must(t, os.Chtimes(r.Dir+"/restoring", killed, killed))
	testkit.Refused(t, f.DeleteRescue(t.Context(), r, killed), "partly restored")
	leftAfter := func(days int) int {
		testkit.Must(t, f.Prune(t.Context(), killed.AddDate(0, 0, days)))
		return len(f.rescues())
	}
	testkit.Equal(t, "the rescues left", []int{leftAfter(29), leftAfter(31)}, []int{1, 0})
}
