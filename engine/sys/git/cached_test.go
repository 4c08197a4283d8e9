package git_test

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"jig/engine/sys/git"
	"jig/engine/sys/testkit"
	"jig/models"
)

// cachedTree is a linked worktree, a commit ahead of origin/main, with files
// that are ignored in several ways.
type cachedTree struct {
	*fixture
	checkout, cache, base string
}

func newCachedTree(t *testing.T) *cachedTree {
	f := &cachedTree{fixture: setUp(t), base: "origin/main"}
	f.checkout, f.cache = f.dir, filepath.Join(f.root, "progress.cache")
	f.git("worktree", "add", "-q", "-b", "api", filepath.Join(f.root, "api"))
	f.dir = filepath.Join(f.root, "api")
	f.write(".gitignore", "*.log\nbuild/\nvendor/\n")
	for _, file := range []string{"src/deep/a", "vendor/kept", "build/out", "logs/a.log", ".venv/lib", "local", "mine"} {
		f.write(file, "1\n")
	}
	f.write(".venv/.gitignore", "*\n")
	testkit.Write(t, f.checkout+"/.git/info/exclude", "local\n")
	testkit.Write(t, f.root+"/home/.config/git/ignore", "mine\n")
	f.git("add", "-f", ".gitignore", "src", "vendor")
	f.git("commit", "-q", "-m", "Work")
	return f
}

// look returns the cached answer, which must be git's, and whether git was started for it.
func (f *cachedTree) look() (p models.Progress, ran bool) {
	f.t.Helper()
	f.runs.Store(0)
	look, err := f.client.Look(f.t.Context(), git.Cache{Dir: f.root}, f.dir, f.base)
	p = look.Progress
	ran = f.runs.Load() > 0
	if want, failure := f.client.Progress(f.t.Context(), f.dir, f.base); p != want || (err == nil) != (failure == nil) {
		f.t.Fatalf("got %+v, %v; git says %+v, %v", p, err, want, failure)
	}
	return p, ran
}

// settle waits until a look starts no process.
func (f *cachedTree) settle() (p models.Progress) {
	f.t.Helper()
	testkit.Eventually(f.t, func() error {
		var ran bool
		if p, ran = f.look(); ran {
			return errors.New("git still runs")
		}
		return nil
	})
	return p
}

func TestCachedProgressFollowsAllThatGitReads(t *testing.T) {
	f := newCachedTree(t)
	write := func(file, text string) func() { return func() { f.write(file, text) } }
	remove := func(file string) func() { return func() { testkit.Must(t, os.RemoveAll(filepath.Join(f.dir, file))) } }
	run := func(line string) func() { return func() { f.git(strings.Fields(line)...) } }
	const exclude, ignore = "../app/.git/info/exclude", "../home/.config/git/ignore"
	// Each step changes the answer, and so does undoing it.
	for _, step := range []struct {
		name     string
		do, undo func()
	}{
		{"an edit", write("src/deep/a", "3\n"), write("src/deep/a", "1\n")},
		{"a new file", write("src/deep/b", ""), remove("src/deep/b")},
		{"a deleted file", remove("src/deep/a"), write("src/deep/a", "1\n")},
		{"a tracked file in an ignored folder", write("vendor/kept", "2\n"), write("vendor/kept", "1\n")},
		{"a file among ignored ones", write("logs/notes", ""), remove("logs/notes")},
		{"a folder that ignored itself", write(".venv/.gitignore", ""), write(".venv/.gitignore", "*\n")},
		{"the repository's excludes", write(exclude, ""), write(exclude, "local\n")},
		{"the user's excludes", remove(ignore), write(ignore, "mine\n")},
		{"config", run("config core.excludesFile ~/none"), run("config --unset core.excludesFile")},
		{"the index", run("rm -q --cached README.md"), run("add README.md")},
		{"the branch", run("update-ref refs/heads/api main"), run("update-ref refs/heads/api api@{1}")},
		{"HEAD", run("symbolic-ref HEAD refs/heads/work"), run("symbolic-ref HEAD refs/heads/api")},
		{"the base", run("update-ref refs/remotes/origin/main api"), run("update-ref refs/remotes/origin/main main")},
		{"the local branch of the base", run("update-ref refs/heads/main api"), run("update-ref refs/heads/main api^")},
		{"a tag that hides the base", run("tag origin/main api"), run("tag -d origin/main")},
		{"a packed base", func() {
			f.git("update-ref", "refs/remotes/origin/main", "api")
			f.git("pack-refs", "--all")
		}, func() {
			f.git("update-ref", "refs/remotes/origin/main", "main")
			f.git("pack-refs", "--all")
		}},
		{"another base", func() { f.base = "api" }, func() { f.base = "origin/main" }},
	} {
		for _, change := range []func(){step.do, step.undo} {
			before := f.settle()
			change()
			if after := f.settle(); after == before {
				t.Fatalf("%s: git still says %+v", step.name, after)
			}
		}
	}
}

func TestWorkInAnIgnoredFolderStartsNoGit(t *testing.T) {
	f := newCachedTree(t)
	f.settle()
	f.write("build/more", "")
	if p, ran := f.look(); ran || p.Dirty || p.Commits != 1 {
		t.Errorf("got %+v, and git ran: %t", p, ran)
	}
}

func TestProgressOutlivesItsCacheButNotItsWorktree(t *testing.T) {
	f := newCachedTree(t)
	f.base = "main"
	f.settle()
	another := testkit.Read(t, f.cache)
	f.base = "origin/main"
	for _, damage := range []string{"", another, another[:100], `{"v":2,"value":{"commits":9}}`} {
		f.settle()
		testkit.Write(t, f.cache, damage)
		if _, ran := f.look(); !ran {
			t.Errorf("%q was believed", damage)
		}
	}
	f.settle()
	testkit.Must(t, os.RemoveAll(f.dir))
	if p, _ := f.look(); p.Commits != 0 {
		t.Errorf("got %+v", p)
	}
}

func TestARepositoryInsideAWorktreeIsLeftToGit(t *testing.T) {
	f := newCachedTree(t)
	inner := testkit.Repo(t, filepath.Join(f.dir, "inner"))
	f.git("add", "inner")
	f.git("commit", "-q", "-m", "Add a repository")
	if p, _ := f.look(); p.Dirty {
		t.Fatalf("got %+v", p)
	}
	// Once a later worktree can be cached, this one would have been.
	other := testkit.Repo(t, filepath.Join(f.root, "other"))
	testkit.Eventually(t, func() error {
		_, _ = f.client.Look(t.Context(), git.Cache{Dir: other + "/.git"}, other, "main")
		_, err := os.Stat(other + "/.git/progress.cache")
		return err
	})
	f.look()
	testkit.Git(t, inner, "commit", "-q", "--allow-empty", "-m", "Move on")
	if p, _ := f.look(); !p.Dirty {
		t.Errorf("got %+v", p)
	}
}

func TestALargeWorktreeIsSeenThroughACopyOfItsIndex(t *testing.T) {
	f := newCachedTree(t)
	for i := range 1200 { // long names make the index large
		f.write(fmt.Sprintf("many/%0200d", i), "")
	}
	f.git("add", "many")
	f.git("commit", "-qm", "Grow")
	index := f.git("rev-parse", "--git-path", "index")
	var last git.Look
	changes := func(what string, cache git.Cache, dirty bool) {
		t.Helper()
		before := testkit.Read(t, index)
		testkit.Eventually(t, func() error {
			look, err := f.client.Look(t.Context(), cache, f.dir, f.base)
			if err != nil || look.Stamp == "" || look.Stamp == last.Stamp || look.Dirty != dirty {
				return fmt.Errorf("after %s: %+v, %w", what, look, err)
			}
			last = look
			return nil
		})
		testkit.Equal(t, "the agent's index is the same", testkit.Read(t, index) == before, true)
	}
	exact, recent := git.Cache{Dir: f.root}, git.Cache{Dir: f.root, MaxAge: time.Hour}
	changes("the commit", exact, false)
	for _, content := range []string{"2\n", "3\n"} {
		f.write("src/deep/a", content)
		changes("an edit", exact, true)
		f.write("fresh/deep/b", content)
		changes("an edit in a new folder", exact, true)
	}
	f.git("add", "-A")
	f.git("commit", "-qm", "More")
	changes("a commit, which no age excuses", recent, false)

	f.write("src/deep/a", "4\n")
	f.runs.Store(0)
	if look, err := f.client.Look(t.Context(), recent, f.dir, f.base); err != nil || look != last || f.runs.Load() > 0 {
		t.Errorf("a recent look was not used: %+v, %v", look, err)
	}
	recent.Edits++
	changes("an edit that was announced", recent, true)
	if copies, _ := filepath.Glob(f.root + "/index-*"); len(copies) == 0 || len(copies) > 2 {
		t.Errorf("the copies are %q", copies)
	}
}

func TestASnapshotAfterALookIsTheWholeSnapshot(t *testing.T) {
	f := newCachedTree(t)
	for i := range 1200 {
		f.write(fmt.Sprintf("many/%0200d", i), "")
	}
	for _, name := range []string{"file", "folder/a", "gone", "hidden", "staged"} {
		f.write(name, "1\n")
	}
	f.git("add", "-A")
	f.git("commit", "-qm", "Grow")
	same := func(what string) {
		t.Helper()
		look, err := f.client.Look(t.Context(), git.Cache{Dir: f.root}, f.dir, f.base)
		testkit.Must(t, err)
		testkit.Equal(t, what+" is named", look.NamesChanges(), true)
		h, err := f.client.Open(t.Context(), f.dir)
		testkit.Must(t, err)
		got, err := h.WithIndexIn(f.root).SnapshotAfter(t.Context(), look)
		testkit.Must(t, err)
		want, err := h.Snapshot(t.Context())
		testkit.Must(t, err)
		testkit.Equal(t, what, got, want)
	}
	for _, name := range []string{"src/deep/a", "fresh/deep/b", ":(top)*", "-x", "\u00e9 \n"} {
		f.write(name, "2\n")
	}
	same("an edit")
	for _, name := range []string{"file", "folder", "gone"} {
		testkit.Must(t, os.RemoveAll(filepath.Join(f.dir, name)))
	}
	f.write("file/a", "2\n")
	testkit.Must(t, os.Symlink("src", filepath.Join(f.dir, "folder")))
	same("a change of kind")
	f.git("mv", "staged", "moved")
	f.git("init", "-q", "inner")
	same("a rename, and a repository")
	f.git("update-index", "--assume-unchanged", "hidden")
	f.write("hidden", "2\n")
	same("a file that git is told to overlook")
}
