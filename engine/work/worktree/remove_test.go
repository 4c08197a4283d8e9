package worktree_test

import (
	"errors"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"testing"
	"time"

	"jig/engine/sys/fspath"
	"jig/engine/sys/proc"
	"jig/engine/sys/testkit"
	"jig/engine/work/worktree"
	"jig/models"
)

func TestEveryRemovalKeepsLooseIgnoredFiles(t *testing.T) {
	f := spawned(t)
	f.sh("echo KEY > .env; mkdir -p api node_modules/x; echo log > api/a.log; touch node_modules/x/big")
	removal := f.remove(false)
	if !slices.Equal(removal.Saved, []string{"ignored files: .env, api/a.log"}) || !slices.Equal(removal.Dropped, []string{"node_modules/"}) {
		t.Errorf("got %+v", removal)
	}
	f.restore()
	contains(t, f.sh("cat .env api/a.log; test ! -e node_modules"), "KEY\nlog")
}

func TestOnlyJigsOwnWorktreesAreRemoved(t *testing.T) {
	f := spawned(t)
	f.sh(`cd "$ROOT"; git -C app worktree add -q ../mine; mkdir plain; touch plain/file; ln -s trees/work link`)
	for _, path := range []string{"app", "mine", "plain", "link"} {
		tree := f.tree
		tree.Path = filepath.Join(f.root, path)
		_, err := f.Remove(t.Context(), tree, worktree.RemoveOptions{Force: true})
		contains(t, err, "jig did not make")
		contains(t, f.Discard(t.Context(), tree), "jig did not make")
	}
	f.sh("git worktree lock .")
	_, err := f.Remove(t.Context(), f.tree, worktree.RemoveOptions{Force: true})
	contains(t, err, "git worktree unlock")
}

func TestABranchInUseElsewhereStays(t *testing.T) {
	f := spawned(t)
	f.sh(`c a one; git switch -q --detach; git -C "$MAIN" switch -q work`)
	f.remove(false)
	f.restore()
	contains(t, f.sh(`cat a; git -C "$MAIN" log -1 --format=%D`), "one\nHEAD -> work")
}

func TestAFolderDeletedByHand(t *testing.T) {
	each(t, map[string][3]string{
		"commit":    {"c a Precious", "Precious", "cat a"},
		"staged":    {"echo Precious > a; git add a; git rm -q README.md", "README.md, a", "test ! -e README.md; cat a"},
		"detached":  {"git switch -q --detach; c a Precious", "on no branch", "cat a"},
		"pruned":    {`c a Precious; cd "$MAIN"; git worktree remove ../trees/work`, "Precious", "git show work:a; cat a"},
		"submodule": {submodule + "cd lib; c a Precious", "Precious", "git --git-dir=$(git rev-parse --git-path modules/lib) show HEAD:a"},
	}, func(f *fixture, c [3]string) {
		f.spawn("work").sh(c[0])
		testkit.Must(f.t, os.RemoveAll(f.tree.Path))
		_, err := f.Remove(f.t.Context(), f.tree, worktree.RemoveOptions{})
		contains(f.t, err, c[1])
		f.remove(true)
		f.gone()
		f.restore()
		contains(f.t, f.sh(c[2]), "Precious")
	})
}

func TestACleanFolderDeletedByHandJustGoes(t *testing.T) {
	f := spawned(t)
	testkit.Must(t, os.RemoveAll(f.tree.Path))
	f.remove(false)
	f.gone()
}

func TestWithTheRepositoryGoneTheWholeFolderIsUnsaved(t *testing.T) {
	f := spawned(t)
	f.sh(`mkdir node_modules; echo x > node_modules/x; rm -rf "$MAIN"`)
	var refused *models.UnsavedError
	if _, err := f.Remove(t.Context(), f.tree, worktree.RemoveOptions{}); !errors.As(err, &refused) {
		t.Fatal(err)
	}
	f.remove(true)
	if fspath.Exists(f.tree.Path) || fspath.Exists(f.main) {
		t.Fatal("a folder is there")
	}
	_, _, err := f.Restore(t.Context(), f.rescues()[0])
	testkit.Must(t, err)
	contains(t, f.sh("cat README.md node_modules/x"), "hello\nx")
}

func TestWorkDoneDuringTheRescueStopsTheRemoval(t *testing.T) {
	f := spawned(t)
	f.before = func(c proc.Cmd) error {
		if slices.Contains(c.Argv, "cat-file") {
			testkit.Write(t, f.tree.Path+"/late", "work")
		}
		return nil
	}
	_, err := f.Remove(t.Context(), f.tree, worktree.RemoveOptions{Force: true})
	contains(t, err, "changed meanwhile")
	if !fspath.Exists(f.tree.Path+"/late") || f.sh(`ls "$ROOT/rescue"; git for-each-ref refs/jig`) != "" {
		t.Error("the file is gone, or the entry stayed")
	}
}

// Goexit stands in for a kill: no code after that point runs, and only the lock
// is given up, as the kernel would.
func TestAKilledRemovalLosesNothingAndASecondFinishes(t *testing.T) {
	f := spawned(t)
	f.sh("c a one; echo two > a; git add a; echo three > a; echo KEY > .env")
	before := f.picture()
	for _, step := range []string{"cat-file", "update-ref", "mktree", "-d", "list", "never"} {
		f.before = func(c proc.Cmd) error {
			if slices.Contains(c.Argv, step) && (step != "list" || !fspath.Exists(f.tree.Path)) {
				runtime.Goexit()
			}
			return nil
		}
		ended := make(chan struct{})
		go func() {
			defer close(ended)
			f.remove(true)
		}()
		<-ended
		f.before = nil
		f.remove(true)
		f.gone()
		f.restore()
		if after := f.picture(); after != before {
			t.Fatalf("killed at %s, before:\n%s\n\nafter:\n%s", step, before, after)
		}
	}
	testkit.Must(t, f.Prune(t.Context(), time.Now().Add(48*time.Hour)))
	if left := f.sh(`ls "$ROOT/rescue"; git for-each-ref refs/jig`); left != "" {
		t.Errorf("unfinished entries stay: %s", left)
	}
}

func TestARemovalKilledBetweenItsRenamesIsFinished(t *testing.T) {
	each(t, map[string]string{"before the first": "true", "after the first": `rm -r "$ROOT/trees/work"`}, func(f *fixture, then string) {
		f.spawn("work").sh(`c a one; echo two > a; git branch keep; cp -pR "$MAIN/.git/worktrees" "$ROOT/trees" "$MAIN/.git/info"`)
		f.remove(true)
		f.sh(`rm -rf .git/worktrees "$ROOT/trees"; mv .git/info/worktrees .git; mv .git/info/trees "$ROOT"; git branch work keep; ` + then)
		f.remove(true)
		f.gone()
		f.restore()
		contains(f.t, f.sh("cat a"), "two")
	})
}

func TestRestoreOverwritesNothing(t *testing.T) {
	f := spawned(t)
	f.sh("c a one")
	f.remove(true)
	for _, c := range [][3]string{
		{"git branch work", "branch work is in the way", "git branch -d work"},
		{"git branch work/x", "branch work/x is in the way", "git branch -d work/x"},
		{`mkdir -p "$ROOT/trees/work"`, "already exists", `rmdir "$ROOT/trees/work"`},
	} {
		f.sh(c[0])
		_, _, err := f.Restore(t.Context(), f.rescues()[0])
		contains(t, err, c[1])
		f.sh(c[2])
		f.gone()
	}
	f.restore()
}

func TestARestoredRebaseCanGoOn(t *testing.T) {
	f := spawned(t)
	f.sh(conflict + "c b later; git rebase main || true")
	f.remove(true)
	f.restore()
	contains(t, f.sh("git add README.md; git rebase --continue; git log --format=%s work"), "later\nmine\ntheirs")
}

func TestARestoredSubmoduleFindsItsRepository(t *testing.T) {
	f := spawned(t)
	f.sh(submodule + "cd lib; c a Inner")
	f.remove(true)
	f.sh(`git worktree add -q --detach "$ROOT/elsewhere/work"`) // takes the git directory's name
	f.restore()
	contains(t, f.sh("git -C lib log -1 --format=%s"), "Inner")
}

func TestAWorktreeThatGitWillPruneHoldsNoCommit(t *testing.T) {
	each(t, map[string]string{
		"inside":  "git worktree add -q --detach node_modules/x",
		"deleted": `git worktree add -q --detach "$ROOT/x"; rm -r "$ROOT/x"`,
	}, func(f *fixture, script string) {
		f.spawn("work").sh("c a Precious; " + script)
		_, err := f.Remove(f.t.Context(), f.tree, worktree.RemoveOptions{})
		contains(f.t, err, "Precious")
	})
}

func TestAWorktreeInsideTheWorktreeComesBack(t *testing.T) {
	each(t, map[string]string{
		"still listed": "true",
		"pruned":       "git worktree prune",
		"name taken":   `git worktree prune; git worktree add -q --detach "$ROOT/x"`,
	}, func(f *fixture, meanwhile string) {
		f.spawn("work").sh("git worktree add -q --detach node_modules/x; cd node_modules/x; c a one; echo two > a; git add a; echo three > a")
		f.remove(true)
		f.sh(meanwhile)
		f.restore()
		contains(f.t, f.sh("git gc -q --prune=now; cd node_modules/x; git show HEAD:a :a; cat a"), "one\ntwo\nthree")
	})
}

func TestRescuesAreListedNewestFirstAndKeptThirtyDays(t *testing.T) {
	f := spawned(t)
	f.remove(false)
	f.spawn("second").remove(false)
	testkit.Write(t, f.root+"/rescue/damaged/rescue.json", "{")
	testkit.Write(t, f.root+"/rescue/newer/rescue.json", `{"v": 3}`)
	testkit.Must(t, f.Prune(t.Context(), time.Now().Add(29*24*time.Hour)))
	if r := f.rescues(); len(r) != 2 || r[0].Name != "second" || r[1].Name != "work" {
		t.Fatalf("got %+v", r)
	}
	testkit.Must(t, f.Prune(t.Context(), time.Now().Add(31*24*time.Hour)))
	if left := f.sh(`ls "$ROOT/rescue"; git for-each-ref refs/jig`); left != "damaged\nnewer" {
		t.Errorf("left: %s", left)
	}
	contains(t, f.Forget(t.Context(), worktree.Rescue{Dir: f.main}), "not a rescue entry")
}

// testdata/v1 holds an entry of format 1 and a bundle of its repository. It
// must stay restorable as it is.
func TestAnEntryOfFormatOneIsRestored(t *testing.T) {
	f := restoreFixture(t, "v1")
	want := "## work\n D README.md\nMM a\n?? link\n?? run\n!! .env\none\ntwo\nthree\nKEY"
	if got := f.sh("git status -sb --ignored; git show HEAD:a :a; cat link .env; test -x run"); got != want {
		t.Errorf("got:\n%s", got)
	}
}

// restoreFixture restores the stored entry of a format version.
func restoreFixture(t *testing.T, version string) *fixture {
	testkit.Isolate(t)
	f := setUp(t)
	bundle, err := filepath.Abs("testdata/" + version + "/repo.bundle")
	testkit.Must(t, err)
	f.sh("git fetch -q " + proc.Quote(bundle) + " 'refs/jig/*:refs/jig/*'")
	testkit.Must(t, os.CopyFS(f.root+"/rescue", os.DirFS("testdata/"+version+"/rescue")))
	files, _ := filepath.Glob(f.root + "/rescue/*/rescue.json")
	testkit.Write(t, files[0], strings.ReplaceAll(testkit.Read(t, files[0]), "$ROOT", f.root))
	f.tree = f.rescues()[0].Tree
	f.restore()
	return f
}
