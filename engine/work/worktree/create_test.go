package worktree_test

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"sync"
	"testing"

	"jig/engine/sys/fspath"
	"jig/engine/sys/git"
	"jig/engine/sys/proc"
	"jig/engine/sys/testkit"
)

func TestPlanRefusesWithTheFixAndMakesNothing(t *testing.T) {
	testkit.Isolate(t)
	f := setUp(t)
	testkit.Remote(t, f.main)
	f.sh(`git branch old; git branch team; git branch area/x; mkdir -p "$ROOT/trees/taken"
		git worktree add -q --detach "$ROOT/trees/stale"; rm -r "$ROOT/trees/stale"`)
	const look = `git for-each-ref; find "$ROOT" | sort`
	before := f.sh(look)
	for _, c := range [][3]string{
		{"a:b", "", "cannot be the name"}, {"", "", "cannot be the name"}, {"-x", "", "cannot be the name"},
		{"HEAD", "", "cannot be the name"}, {"../up", "", "cannot be the name"}, {"@{-1}", "", "cannot be the name"},
		{"old", "", "already exists; work on it with --branch"},
		{"team/login", "", "beside the branch team"}, {"area", "", "beside the branch area/x"},
		{"origin/main", "", "hide the remote branch"},
		{"taken", "", "move it away"}, {"stale", "", "git worktree prune"},
		{"new", "nowhere", "--base"}, {"new", "--all", "--base"}, {"new", "^main", "--base"}, {"new", "HEAD:README.md", "--base"},
	} {
		_, err := f.plan(c[0], c[1])
		contains(t, err, c[2])
	}
	if f.sh(look) != before {
		t.Error("planning changed something")
	}
	f.sh(`git init -q "$ROOT/empty"`)
	f.main = filepath.Join(f.root, "empty")
	_, err := f.plan("new", "")
	contains(t, err, "make a first commit")
}

func TestTheBaseMeansTheSameFromTheNewWorktree(t *testing.T) {
	testkit.Isolate(t)
	f := setUp(t)
	head, parent := f.sh("git rev-parse HEAD"), f.sh("git rev-parse HEAD~")
	for _, c := range []struct{ script, base, want string }{
		{"git branch -m trunk", "", "trunk"},
		{"", "HEAD", head}, {"", "@", head}, {"", "HEAD~1", parent}, {"", "trunk~", parent}, {"", head[:8], head},
		{"git switch -q --detach", "", head},
		{"git tag -am v1 v1", "v1", "v1"},
		{"git tag new", "new", "refs/tags/new"},
		{"git branch v1", "heads/v1", "refs/heads/v1"},
		{`git switch -q trunk; git clone -q --bare . "$ROOT/up"; git remote add up "$ROOT/up"; git fetch -q up
			git remote set-head up trunk; git switch -qc feature`, "", "up/trunk"},
		{"", "up", "up/trunk"},
	} {
		f.sh(c.script)
		if tree, err := f.plan("new", c.base); err != nil || tree.Base != c.want {
			t.Errorf("after %q, base %q gave %q, %v; want %q", c.script, c.base, tree.Base, err, c.want)
		}
	}
}

func TestOddNamesWorkFromSpawnToRestore(t *testing.T) {
	each(t, map[string]string{"dot": "v1.2", "slash": "team/login", "wide": "日本語", "digit": "0", "shell": `a"$b'#;`}, func(f *fixture, name string) {
		f.sh("git tag v1.2 HEAD~")
		f.spawn(name).sh("c a one")
		if got := f.sh("git symbolic-ref HEAD; git log -1 --format=%s HEAD~"); got != "refs/heads/"+name+"\nIgnore" {
			f.t.Errorf("got %q", got)
		}
		f.remove(true)
		f.gone()
		f.restore()
		contains(f.t, f.sh("cat a"), "one")
	})
}

func TestEveryLayoutWorksFromSpawnToRestore(t *testing.T) {
	each(t, map[string][2]string{
		"odd path":  {`git clone -q app 'a b:#[*]"é'`, `a b:#[*]"é`},
		"bare":      {"git clone -q --bare app bare.git", "bare.git"},
		"hub":       {"git clone -q --bare app hub/.bare; echo 'gitdir: ./.bare' > hub/.git", "hub"},
		"apart":     {"git clone -q --separate-git-dir store app apart", "apart"},
		"submodule": {`git init -q super; git -C super submodule add -q "$MAIN" lib`, "super/lib"},
		"linked":    {"git clone -q --bare app b.git; git -C b.git worktree add -q ../linked", "linked"},
		"symlink":   {"ln -s app link; mkdir real; ln -s real trees", "link"},
		"sha256":    {"git init -q --object-format=sha256 wide; cd wide; c README.md hello", "wide"},
		"shallow":   {`git clone -q --depth 1 "file://$MAIN" shallow`, "shallow"},
	}, func(f *fixture, layout [2]string) {
		f.sh(`cd "$ROOT"; ` + layout[0])
		f.main = filepath.Join(f.root, layout[1])
		f.spawn("work")
		if loc, err := git.Locate(f.tree.Path); err != nil || loc.Repo != f.tree.Repo {
			f.t.Errorf("from the worktree: %+v, %v; want %+v", loc.Repo, err, f.tree.Repo)
		}
		if got := f.sh("git status --porcelain; git config branch.work.merge || cat README.md"); got != "hello" {
			f.t.Errorf("got %q; want a clean checkout that tracks nothing", got)
		}
		f.sh("echo staged > a; git add a")
		f.remove(true)
		f.restore()
		contains(f.t, f.sh("git show :a"), "staged")
	})
}

func TestCopyBringsTheIgnoredFilesThatItNames(t *testing.T) {
	testkit.Isolate(t)
	f := setUp(t)
	f.sh(`printf 'certs/\nlocal/\n' >> .git/info/exclude; mkdir -p api node_modules/x certs/deep local
		for name in .env api/.env node_modules/x/.env certs/deep/key local/a.json local/b.txt notes "$ROOT/secret"; do echo x > "$name"; done
		chmod 600 .env; ln -s "$ROOT/secret" out.log; ln -s notes in.log; ln -s deep/key certs/link; ln -s "$ROOT" certs/out`)
	f.spawn("work", "**/.env", "*.log", "certs/", "local/*.json", "notes", "absent")
	want := "./.env\n./.git\n./.gitignore\n./README.md\n./api/.env\n./certs/deep/key\n./certs/link\n./in.log\n./local/a.json\n./out.log"
	if got := f.sh("find . ! -type d | LC_ALL=C sort"); got != want {
		t.Errorf("got:\n%s", got)
	}
	contains(t, f.sh("ls -l .env; cat in.log certs/link"), "-rw-------", "x\nx")
	tree, _ := f.plan("other", "")
	for _, glob := range []string{"../secret", f.root + "/secret", "["} {
		contains(t, f.create(tree, glob), "worktree.copy")
	}
}

func TestAWorktreeInsideTheCheckoutLeavesItClean(t *testing.T) {
	f := spawned(t)
	excludes := f.sh(`cat "$MAIN/.git/info/exclude"`)
	f.tree.Branch, f.tree.Path = "inside", filepath.Join(f.main, ".trees [1]", "inside")
	testkit.Must(t, f.create(f.tree))
	if got := f.sh(`git -C "$MAIN" status --porcelain`); got != "" {
		t.Errorf("status: %s", got)
	}
	f.remove(false)
	if fspath.Exists(filepath.Dir(f.tree.Path)) || f.sh("cat .git/info/exclude") != excludes {
		t.Error("removal left its folder or its exclude line")
	}
}

func TestConcurrentCreatesAllSucceedAndOneNameGoesOnce(t *testing.T) {
	testkit.Isolate(t)
	f := setUp(t)
	tree, err := f.plan("team/0", "")
	testkit.Must(t, err)
	errs := make([]error, 8)
	var group sync.WaitGroup
	for i := range errs {
		tree := tree
		tree.Branch = fmt.Sprint("team/", i%6)
		tree.Path = filepath.Join(f.root, "trees", tree.Branch)
		group.Go(func() { errs[i] = f.create(tree) })
	}
	group.Wait()
	if failed := slices.DeleteFunc(errs, func(err error) bool { return err == nil }); len(failed) != 2 {
		t.Errorf("failed: %v", failed)
	}
	contains(t, f.sh(`ls "$ROOT"/trees/team/*/README.md | wc -l; git branch --list 'team/*' | wc -l`), "6\n")
}

func TestAFailedCreateLeavesNothing(t *testing.T) {
	each(t, map[string]string{"branch": "update-ref", "add": "add", "head": "symbolic-ref", "checkout": "read-tree", "copy": "status"}, func(f *fixture, step string) {
		var err error
		f.tree, err = f.plan("team/login", "")
		testkit.Must(f.t, err)
		f.before = func(c proc.Cmd) error {
			if slices.Contains(c.Argv, step) {
				return errors.New("disk full")
			}
			return nil
		}
		contains(f.t, f.create(f.tree, ".env"), "disk full")
		f.gone()
	})
}

func TestCreateNeverTakesABranchMadeSinceThePlan(t *testing.T) {
	testkit.Isolate(t)
	f := setUp(t)
	tree, _ := f.plan("work", "")
	f.sh("git branch work")
	if err := f.create(tree); err == nil || fspath.Exists(tree.Path) {
		t.Errorf("got %v", err)
	}
	f.sh("git rev-parse --verify work")
}

func TestDiscardUndoesACreateButKeepsCommits(t *testing.T) {
	testkit.Isolate(t)
	f := setUp(t).spawn("team/login")
	f.sh("mkdir -p cache/x; echo half > cache/x/made; chmod a-w cache/x")
	testkit.Must(t, f.Discard(t.Context(), f.tree))
	f.gone()
	f.spawn("moved").sh("c a one")
	testkit.Must(t, f.Discard(t.Context(), f.tree))
	contains(t, f.sh("git show moved:a"), "one")
}

func TestNoPlantedProgramRunsFromSpawnToRestore(t *testing.T) {
	testkit.Isolate(t)
	f := setUp(t)
	f.sh(`c .gitattributes '* diff=x merge=x filter=x'; c lines "$(seq 20)"`)
	f.spawn("work").sh(`c lines "$(seq 21)"; cd "$MAIN"; c lines "$(seq 0 20)"; c lines "$(seq 0 21)"`)
	f.sh(`cd "$MAIN"; printf '#!/bin/sh\necho "$0" >> "%s/ran"\n' "$ROOT" > "$ROOT/planted"; chmod +x "$ROOT/planted"
		for hook in post-checkout reference-transaction post-index-change; do cp "$ROOT/planted" .git/hooks/$hook; done
		for key in core.fsmonitor diff.x.textconv diff.external merge.x.driver; do git config $key "$ROOT/planted"; done`)
	testkit.Write(t, f.tree.Path+"/README.md", "HELLO\n")
	f.remove(true)
	_, _, err := f.Restore(t.Context(), f.rescues()[0])
	testkit.Must(t, err)
	tree := f.spawn("second").tree

	f.sh(`git config filter.x.clean "$ROOT/planted"; git config filter.x.smudge "$ROOT/planted"`)
	var refused *git.UntrustedError
	if _, err := f.plan("third", ""); !errors.As(err, &refused) {
		t.Errorf("plan with an untrusted filter: %v", err)
	}
	testkit.Write(t, tree.Path+"/README.md", "hello\n")
	f.remove(false)
	if err := f.create(tree); !errors.As(err, &refused) || fspath.Exists(tree.Path) {
		t.Errorf("create with an untrusted filter: %v", err)
	}
	if ran, err := os.ReadFile(f.root + "/ran"); err == nil {
		t.Errorf("ran:\n%s", ran)
	}
}
