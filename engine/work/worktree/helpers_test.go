package worktree_test

import (
	"cmp"
	"context"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"jig/engine/sys/fspath"
	"jig/engine/sys/git"
	"jig/engine/sys/proc"
	"jig/engine/sys/testkit"
	"jig/engine/work/worktree"
	"jig/models"
)

// fixture is a repository, a manager, and after spawn a worker's tree.
type fixture struct {
	*worktree.Manager
	t          *testing.T
	root, main string
	tree       worktree.Tree
	// before, if set, is called ahead of each git that the manager starts.
	before func(proc.Cmd) error
}

// setUp needs testkit.Isolate from the test or its parent, so that subtests can
// run in parallel.
func setUp(t *testing.T) *fixture {
	t.Helper()
	f := &fixture{t: t, root: testkit.Dir(t)}
	f.main = testkit.Repo(t, filepath.Join(f.root, "app"))
	testkit.Commit(t, f.main, ".gitignore", ".env\n*.log\nnode_modules/\n", "Ignore")
	f.Manager = worktree.New(git.New(func(ctx context.Context, c proc.Cmd) (proc.Result, error) {
		if f.before != nil {
			if err := f.before(c); err != nil {
				return proc.Result{}, err
			}
		}
		return proc.Run(ctx, c)
	}, nil), filepath.Join(f.root, "rescue"))
	return f
}

// spawned returns a fixture with a worker named work, on a machine of its own.
func spawned(t *testing.T) *fixture {
	t.Helper()
	testkit.Isolate(t)
	return setUp(t).spawn("work")
}

// each runs a table's cases side by side, each with a repository of its own.
func each[T any](t *testing.T, cases map[string]T, run func(*fixture, T)) {
	t.Helper()
	testkit.Isolate(t)
	for name, c := range cases {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			run(setUp(t), c)
		})
	}
}

func (f *fixture) plan(name, base string) (worktree.Tree, error) {
	loc, err := git.Locate(f.main)
	if err != nil {
		return worktree.Tree{}, err
	}
	p, err := f.Plan(f.t.Context(), worktree.Request{Repo: loc.Repo, From: f.main, Branch: name, Path: filepath.Join(f.root, "trees", name), Base: base})
	return p.Tree, err
}

func (f *fixture) create(tree worktree.Tree, copyGlobs ...string) error {
	return f.Create(f.t.Context(), worktree.Planned{Tree: tree}, worktree.Setup{Copies: []worktree.Copy{{Globs: copyGlobs}}})
}

func (f *fixture) spawn(name string, copyGlobs ...string) *fixture {
	f.t.Helper()
	var err error
	f.tree, err = f.plan(name, "")
	testkit.Must(f.t, err)
	testkit.Must(f.t, f.create(f.tree, copyGlobs...))
	return f
}

// sh runs a script as the agent would, in the worktree if there is one. $MAIN
// is the main checkout, and `c FILE TEXT` commits a file with TEXT as subject.
func (f *fixture) sh(script string) string {
	f.t.Helper()
	dir := f.tree.Path
	if !fspath.Exists(dir) {
		dir = f.main
	}
	res, err := proc.Run(f.t.Context(), proc.Cmd{
		Argv: []string{"sh", "-ec", `c() { echo "$2" > "$1"; git add "$1"; git commit -qm "$2"; }` + "\n" + script},
		Dir:  dir,
		Env: append(proc.BaseEnv("GIT_CONFIG_NOSYSTEM"), "MAIN="+f.main, "ROOT="+f.root, "GIT_EDITOR=true",
			"GIT_CONFIG_COUNT=1", "GIT_CONFIG_KEY_0=protocol.file.allow", "GIT_CONFIG_VALUE_0=always"),
	})
	if err != nil {
		f.t.Fatalf("%s: %v\n%s", script, err, res.Stdout)
	}
	return res.Text()
}

func (f *fixture) remove(force bool) models.Removal {
	f.t.Helper()
	removal, err := f.Remove(f.t.Context(), f.tree, worktree.RemoveOptions{
		Name: f.tree.Branch, Force: force, Keep: map[string][]byte{"events.jsonl": []byte("log\n")},
	})
	testkit.Must(f.t, err)
	return removal
}

func (f *fixture) rescues() []worktree.Rescue {
	f.t.Helper()
	rescues, err := f.Rescues()
	testkit.Must(f.t, err)
	return rescues
}

// restore brings back the only rescue entry, after the harshest gc.
func (f *fixture) restore() {
	f.t.Helper()
	f.sh("git -c gc.reflogExpire=now -c gc.reflogExpireUnreachable=now gc -q --prune=now")
	rescues := f.rescues()
	if len(rescues) != 1 {
		f.t.Fatalf("rescues: %+v", rescues)
	}
	tree, keep, err := f.Restore(f.t.Context(), rescues[0])
	if err != nil || tree != f.tree || string(keep["events.jsonl"]) != "log\n" {
		f.t.Fatalf("restore: %+v, %q, %v", tree, keep, err)
	}
	testkit.Must(f.t, f.Forget(f.t.Context(), rescues[0]))
}

// gone fails unless nothing is left of the tree.
func (f *fixture) gone() {
	f.t.Helper()
	left := f.sh(`ls -A "$ROOT/trees" "$(git rev-parse --git-common-dir)/worktrees" 2>/dev/null | grep -v ':$' || true
		ls "$(git rev-parse --git-common-dir)" | grep jig-removed || true
		git for-each-ref ` + proc.Quote("refs/heads/"+f.tree.Branch))
	if strings.TrimSpace(left) != "" || fspath.Exists(f.tree.Path) {
		f.t.Errorf("left behind:\n%s", left)
	}
}

// picture describes the worktree's files and all that git knows about it.
func (f *fixture) picture() string {
	f.t.Helper()
	var picture strings.Builder
	testkit.Must(f.t, filepath.WalkDir(f.tree.Path, func(path string, entry fs.DirEntry, err error) error {
		if err != nil || entry.IsDir() && entry.Name() == ".git" {
			return cmp.Or(err, fs.SkipDir)
		}
		if info, err := entry.Info(); err == nil && !entry.IsDir() && entry.Name() != ".git" {
			link, _ := os.Readlink(path)
			content, _ := os.ReadFile(path)
			fmt.Fprintf(&picture, "%q %v %q %q\n", path, info.Mode(), link, content)
		}
		return nil
	}))
	return picture.String() + f.sh(`find . -name .git | sort | while read -r dot; do (
		cd "$dot/.."; git status; git ls-files -v --stage; git log --branches --format='%H %D' $(git rev-parse -q --verify HEAD)
		git stash list; git fsck --no-dangling
	) done`)
}

func contains(t *testing.T, got any, wants ...string) {
	t.Helper()
	for _, want := range wants {
		if !strings.Contains(fmt.Sprint(got), want) {
			t.Errorf("missing %q in: %v", want, got)
		}
	}
}
