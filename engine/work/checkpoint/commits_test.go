package checkpoint

import (
	"os"
	"path/filepath"
	"testing"

	"jig/engine/sys/git"
	"jig/engine/sys/proc"
	"jig/engine/sys/store"
	"jig/engine/sys/testkit"
)

// newStore makes a repository on a new machine.
func newStore(t testing.TB) (*Store, string) {
	t.Helper()
	root := testkit.Isolate(t)
	dir := testkit.Repo(t, filepath.Join(root, "shop"))
	at, err := git.Locate(dir)
	testkit.Must(t, err)
	dirs, err := store.Locate(os.Getenv)
	testkit.Must(t, err)
	dirs.State += ":odd" // git lists object folders with colons between them
	return Open(dirs, git.New(proc.Run, nil), at.Repo), dir
}

func collectGarbage(t testing.TB, repo string) {
	t.Helper()
	testkit.Git(t, repo, "reflog", "expire", "--expire=now", "--all")
	testkit.Git(t, repo, "gc", "-q", "--prune=now")
}

func TestAHeldCommitOutlivesItsBranchAndAGC(t *testing.T) {
	defer func(size int64) { largeHistory = size }(largeHistory)
	for _, largeHistory = range []int64{largeHistory, -1} {
		s, repo := newStore(t)
		testkit.Remote(t, repo)
		testkit.Git(t, repo, "switch", "-qc", "mine")
		first := testkit.Commit(t, repo, "a.txt", "one\n", "One")
		testkit.Must(t, s.Hold(t.Context(), first))
		second := testkit.Commit(t, repo, "b.txt", "two\n", "Two")
		testkit.Must(t, s.Hold(t.Context(), second))

		testkit.Git(t, repo, "switch", "-q", "main")
		testkit.Git(t, repo, "branch", "-qD", "mine")
		collectGarbage(t, repo)
		testkit.Contains(t, testkit.Git(t, repo, "count-objects", "-v"), "in-pack: 3\n")

		testkit.Must(t, s.copyToRepo(t.Context(), []string{second}))
		testkit.Git(t, repo, "branch", "mine", second)
		testkit.Git(t, repo, "fsck", "--full")
		testkit.Equal(t, "the first commit's file", testkit.Git(t, repo, "show", "mine:a.txt"), "one")
		testkit.Refused(t, s.copyToRepo(t.Context(), []string{"1234567890123456789012345678901234567890"}), "no longer")
	}
}
