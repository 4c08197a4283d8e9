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
	"jig/engine/sys/git"
	"jig/engine/sys/proc"
	"jig/engine/sys/testkit"
	"jig/engine/work/worktree"
)

// ignoring has git ignore a few more names.
const ignoring = `printf 'data/\n*.pyc\ntarget/\n' >> "$MAIN/.git/info/exclude"; `

func TestIgnoredWorkComesBackExactly(t *testing.T) {
	each(t, map[string]string{
		"a folder":             `mkdir -p data/raw; echo 1 > data/labels.csv; chmod 640 data/labels.csv; ln -s ../labels.csv data/raw/l`,
		"among tracked files":  `mkdir -p src/data; c src/a one; git branch keep; echo 1 > src/data/x; echo 2 > src/run.log`,
		"odd names":            `mkdir data; echo 1 > "data/$(printf 'a\nb')"; echo 2 > '*.log'; echo 3 > '日本 ".log'`,
		"a link to a folder":   `mkdir "$ROOT/big"; echo 1 > "$ROOT/big/x"; ln -s "$ROOT/big" big.log`,
		"a folder's own rules": `mkdir notes; echo '*' > notes/.gitignore; echo 1 > notes/plan`,
		"target with no build": `mkdir target; echo 1 > target/list`,
		"a bare repository":    `git clone -q --bare "$MAIN" data/only.git`,
		"bare, among packages": `git clone -q --bare "$MAIN" node_modules/only.git`,
		"a clean clone":        `git clone -q "$MAIN" data/lib; echo KEY > data/lib/.env`,
		"a clean worktree":     `git worktree add -q --detach data/old`,
	}, func(f *fixture, script string) {
		f.spawn("work").sh(ignoring + script)
		before := f.picture()
		contains(f.t, f.remove(false).Saved, "ignored files: ")
		f.sh("git worktree prune")
		f.gone()
		f.restore()
		if after := f.picture(); after != before {
			f.t.Errorf("before:\n%s\n\nafter:\n%s", before, after)
		}
	})
}

func TestIgnoredWorkComesBackBesideUnsavedWork(t *testing.T) {
	each(t, map[string]string{
		"HEAD has its name":       `mkdir data; echo old > data/x; git add -f data; git commit -qm x; git rm -qr --cached data; echo new > data/x`,
		"HEAD has a file there":   `c data one; git rm -q data; mkdir data; echo 1 > data/x`,
		"in an untracked folder":  `mkdir -p new/data; echo 1 > new/a; echo 2 > new/data/x`,
		"in a nested repository":  `git init -q inner; cd inner; c .gitignore out/; mkdir out; echo 1 > out/x`,
		"in a submodule":          submodule + `cd lib; c .gitignore out/; mkdir out; echo 1 > out/x`,
		"a repository with work":  `git init -q data/lab; cd data/lab; c a one; echo two > a`,
		"a worktree with changes": `git worktree add -q --detach data/lab; cd data/lab; c a one; echo two > a; git add a`,
	}, func(f *fixture, script string) {
		f.spawn("work").sh(ignoring + script)
		before := f.picture()
		f.remove(true)
		f.sh("git worktree prune")
		f.gone()
		f.restore()
		if after := f.picture(); after != before {
			f.t.Errorf("before:\n%s\n\nafter:\n%s", before, after)
		}
	})
}

func TestOnlyWhatToolsMakeAgainIsDropped(t *testing.T) {
	f := spawned(t)
	f.sh(ignoring + `c Cargo.toml x; git branch keep; mkdir -p .venv/lib data node_modules/x target
		echo '*' > .venv/.gitignore; touch .venv/pyvenv.cfg .venv/lib/a a.pyc data/x node_modules/x/a target/app`)
	removal := f.remove(false)
	testkit.Equal(t, "dropped", strings.Join(removal.Dropped, " "), ".venv/ a.pyc node_modules/ target/")
	testkit.Equal(t, "kept", strings.Join(removal.Saved, " "), "ignored files: data/")
	testkit.Equal(t, "in the rescue", f.sh(`cd "$ROOT"/rescue/*/ignored; find . ! -type d`), "./data/x")
}

func TestIgnoredFilesAreMovedAndNotCopied(t *testing.T) {
	f := spawned(t)
	const inodes = "ls -i debug.log data/x"
	before := f.sh(ignoring + "mkdir data; echo 1 > data/x; head -c 1000000 /dev/zero > debug.log; " + inodes)
	f.remove(false)
	testkit.Equal(t, "the archive", f.sh(`tar tf "$ROOT"/rescue/*/files.tar`), "")
	f.restore()
	testkit.Equal(t, "inodes", f.sh(inodes), before)
}

// otherFileSystem returns a folder that no rename from the fixture's root reaches.
func otherFileSystem(f *fixture) string {
	f.t.Helper()
	if runtime.GOOS != "linux" {
		testkit.Skip(f.t, "only Linux has a second file system at hand")
	}
	dir, err := os.MkdirTemp("/dev/shm", "jig-test")
	testkit.Must(f.t, err)
	f.t.Cleanup(func() { _ = os.RemoveAll(dir) })
	return dir
}

func TestARescueOnAnotherFileSystemLosesNothing(t *testing.T) {
	each(t, map[string]bool{"from the start": true, "after the removal": false}, func(f *fixture, early bool) {
		move := `mkdir -p "$ROOT/rescue"; mv "$ROOT/rescue" "$FAR"; ln -s "$FAR/rescue" "$ROOT"`
		move = "FAR=" + otherFileSystem(f) + "; " + move
		f.spawn("work").sh(ignoring + `mkdir -p data/empty; echo 1 > data/x; echo KEY > .env; git clone -q --bare "$MAIN" node_modules/only.git`)
		before := f.picture()
		if early {
			f.sh(move)
		}
		f.remove(false)
		f.gone()
		if !early {
			f.sh(move)
		}
		f.restore()
		testkit.Equal(f.t, "the worktree", f.picture(), before)
		f.sh("test -d data/empty")
	})
}

// closeFolder makes a folder that its user can neither read nor move by itself.
func (f *fixture) closeFolder(name string) {
	dir := filepath.Join(f.tree.Path, name)
	testkit.Write(f.t, dir+"/table", "rows")
	testkit.Must(f.t, os.Chmod(dir, 0))
	f.t.Cleanup(func() { _ = os.Chmod(dir, 0o700) })
	testkit.ObeyFileModes(f.t)
}

func TestAnIgnoredFolderThatCannotBeReadIsMovedWhole(t *testing.T) {
	f := spawned(t)
	f.sh(ignoring + "true")
	f.closeFolder("data")
	f.remove(false)
	f.gone()
	f.restore()
	testkit.Equal(t, "its content", f.sh("chmod 700 data; cat data/table"), "rows")
}

func TestAFolderThatCanBeNeitherReadNorMovedGetsItsFix(t *testing.T) {
	f := spawned(t)
	f.sh(ignoring + "true")
	f.Manager = worktree.New(git.New(proc.Run, nil), otherFileSystem(f))
	f.closeFolder("data")
	_, err := f.Remove(t.Context(), f.tree, worktree.RemoveOptions{Force: true})
	contains(t, err, "so it stays", `sudo chown -R "$USER" `+f.tree.Path+"/data")
	testkit.Equal(t, "its content", f.sh("chmod 700 data; cat data/table"), "rows")
}

func TestARestoreThatFailsAtAnyStepKeepsTheIgnoredFiles(t *testing.T) {
	f := spawned(t)
	f.sh(ignoring + "c a one; echo two > a; git add a; mkdir data; echo 1 > data/x")
	before := f.picture()
	f.remove(true)
	for failAt := 1; ; failAt++ {
		runs := 0
		f.before = func(proc.Cmd) error {
			runs++
			if runs == failAt {
				return errors.New("broken")
			}
			return nil
		}
		if _, _, err := f.Restore(t.Context(), f.rescues()[0]); err == nil {
			break
		}
		f.gone()
	}
	testkit.Equal(t, "the worktree", f.picture(), before)
}

// halfRestored leaves the worktree as a restore does that is killed in its checkout.
func (f *fixture) halfRestored() {
	f.spawn("work").sh(ignoring + "c a one; mkdir data; echo 1 > data/x")
	f.remove(true)
	f.before = func(c proc.Cmd) error {
		if slices.Contains(c.Argv, "read-tree") {
			runtime.Goexit()
		}
		return nil
	}
	ended := make(chan struct{})
	go func() {
		defer close(ended)
		f.restore()
	}()
	<-ended
	f.before = nil
}

func TestASecondRestoreKeepsWhatWasPutInTheHalfMadeFolder(t *testing.T) {
	testkit.Isolate(t)
	f := setUp(t)
	f.halfRestored()
	testkit.Write(t, f.tree.Path+"/mine", "work")
	_, _, err := f.Restore(t.Context(), f.rescues()[0])
	contains(t, err, "already exists")
	f.sh(`mv "$ROOT/trees/work" "$ROOT/away"; test -f "$ROOT/away/mine"`)
	_, _, err = f.Restore(t.Context(), f.rescues()[0])
	testkit.Must(t, err)
	testkit.Equal(t, "the files", f.sh("cat a data/x"), "one\n1")
}

func TestANewWorktreeIsNotTakenForTheEndOfAKilledRestore(t *testing.T) {
	testkit.Isolate(t)
	f := setUp(t)
	f.halfRestored()
	f.sh(`cd "$MAIN"; rm -rf "$ROOT/trees"; git worktree prune; git branch -D work`)
	f.spawn("work").remove(false)
	testkit.Equal(t, "rescues", len(f.rescues()), 2)
}

// A server that still runs can make the folder again under a killed removal.
func TestAFolderThatComesBackDoesNotReplaceTheOneThatWasTaken(t *testing.T) {
	f := spawned(t)
	f.sh(ignoring + `mkdir data; echo 1 > data/x; cp -pR "$MAIN/.git/worktrees" "$ROOT"`)
	f.remove(false)
	f.sh(`mv "$ROOT/worktrees" .git; git branch work; mkdir -p "$ROOT/trees/work"; touch "$ROOT/trees/work/server.pid"`)
	f.remove(true)
	_, _, err := f.Restore(t.Context(), f.rescues()[1])
	testkit.Must(t, err)
	testkit.Equal(t, "the data", f.sh("cat data/x"), "1")
}

func TestIgnoredFilesExpireWithTheirRescue(t *testing.T) {
	f := spawned(t)
	f.sh(ignoring + "mkdir data; echo 1 > data/x; chmod 500 data")
	f.remove(false)
	dir := f.rescues()[0].Dir
	testkit.Must(t, f.Prune(t.Context(), time.Now().Add(31*24*time.Hour)))
	testkit.Equal(t, "the entry is there", fspath.Exists(dir), false)
}

// testdata/v2 holds an entry of format 2, which must stay restorable as it is.
func TestAnEntryOfFormatTwoIsRestored(t *testing.T) {
	f := restoreFixture(t, "v2")
	want := "## work\n M a\n!! data/\none\ntwo\ncat,1"
	testkit.Equal(t, "the worktree", f.sh("git status -sb --ignored; git show HEAD:a; cat a data/labels.csv"), want)
}
