package worktree_test

import (
	"net/http"
	"net/http/httptest"
	"path/filepath"
	"strings"
	"testing"

	"jig/engine/sys/fspath"
	"jig/engine/sys/git"
	"jig/engine/sys/testkit"
	"jig/engine/work/worktree"
	"jig/models"
)

// withRemote gives the fixture an origin, and in $ROOT/other a colleague's clone of it.
func (f *fixture) withRemote() *fixture {
	testkit.Remote(f.t, f.main)
	f.sh(`git clone -q "$MAIN-origin.git" "$ROOT/other"`)
	return f
}

// start plans and creates a worktree, and returns the warnings.
func (f *fixture) start(r worktree.Request, setup worktree.Setup) (warnings string, err error) {
	loc, err := git.Locate(f.main)
	testkit.Must(f.t, err)
	r.Repo, r.From, r.Path = loc.Repo, f.main, filepath.Join(f.root, "trees", r.Branch)
	r.Report = func(kind models.ReportKind, text string) {
		if kind == models.StepWarning {
			warnings += text + "\n"
		}
	}
	setup.Report = r.Report
	p, err := f.Plan(f.t.Context(), r)
	if err == nil {
		f.tree, err = p.Tree, f.Create(f.t.Context(), p, setup)
	}
	return warnings, err
}

func TestAWorktreeStartsFromWhatTheRemoteHasNow(t *testing.T) {
	const moved, fix = `(cd ../other; c a newer; git push -q);`, `(cd ../other; c a fixed; git push -q origin HEAD:fix);`
	type request = worktree.Request
	type start struct {
		before string
		request
		// head is the subject of the commit that it starts at. With none, said is the refusal.
		head, said string
	}
	each(t, map[string]start{
		"the remote has moved":         {moved, request{Branch: "work"}, "newer", ""},
		"and has no default branch":    {moved + "git remote set-head origin -d", request{Branch: "work"}, "newer", ""},
		"a local base is behind":       {moved, request{Branch: "work", Base: "main"}, "Ignore", "--base origin/main"},
		"offline":                      {moved + `rm -rf "$MAIN-origin.git"`, request{Branch: "work"}, "Ignore", "could not be fetched"},
		"a base only on the remote":    {fix, request{Branch: "work", Base: "fix"}, "fixed", ""},
		"a name that the remote has":   {fix, request{Branch: "fix"}, "", "--branch fix"},
		"a name that it once had":      {fix + `git fetch -q; git -C "$MAIN-origin.git" branch -qD fix`, request{Branch: "fix"}, "Ignore", ""},
		"a remote branch":              {fix, request{Branch: "fix", Adopt: true}, "fixed", ""},
		"in a clone of one branch":     {fix + "git remote set-branches origin main", request{Branch: "fix", Adopt: true}, "fixed", ""},
		"a local branch that's behind": {fix + "git branch fix", request{Branch: "fix", Adopt: true}, "Ignore", "behind origin/fix"},
		"an unknown branch":            {"true", request{Branch: "fxi", Adopt: true}, "", "no branch fxi"},
		"a branch with its remote":     {fix, request{Branch: "origin/fix", Adopt: true}, "", "--branch fix"},
		"a branch in use":              {"git switch -qc fix", request{Branch: "fix", Adopt: true}, "", "is checked out in"},
	}, func(f *fixture, c start) {
		f.withRemote().sh(c.before)
		branches := f.sh("git branch")
		warnings, err := f.start(c.request, worktree.Setup{})
		if c.head == "" {
			testkit.Refused(f.t, err, c.said)
			testkit.Equal(f.t, "branches", f.sh("git branch; ls $ROOT/trees 2>/dev/null || true"), branches)
			return
		}
		testkit.Must(f.t, err)
		testkit.Equal(f.t, "head", f.sh("git log -1 --format=%s; git branch --show-current"), c.head+"\n"+c.Branch)
		testkit.Equal(f.t, "warned", warnings != "", c.said != "")
		contains(f.t, warnings, c.said)
	})
}

func TestABranchThatJigDidNotMakeOutlivesItsWorktree(t *testing.T) {
	testkit.Isolate(t)
	f := setUp(t).withRemote()
	f.sh(`git branch mine; cd ../other; c a fixed; git push -q origin HEAD:fix`)
	_, err := f.start(worktree.Request{Branch: "mine", Adopt: true}, worktree.Setup{})
	testkit.Must(t, err)
	testkit.Must(t, f.Discard(t.Context(), f.tree))
	_, err = f.start(worktree.Request{Branch: "mine", Adopt: true}, worktree.Setup{})
	testkit.Must(t, err)
	f.sh("c b unpushed")
	f.remove(false)
	testkit.Equal(t, "its tip", f.sh("git log -1 --format=%s mine"), "unpushed")
	f.restore()
	testkit.Equal(t, "restored on", f.sh("git branch --show-current"), "mine")

	// The local copy of a remote's branch is jig's own.
	_, err = f.start(worktree.Request{Branch: "fix", Adopt: true}, worktree.Setup{})
	testkit.Must(t, err)
	f.sh("c c more; git push -q")
	f.remove(false)
	testkit.Equal(t, "what is left", f.sh("git branch --list fix; git log -1 --format=%s origin/fix"), "more")
}

func TestARemoteOnPlainHTTPIsFetched(t *testing.T) {
	testkit.Isolate(t)
	f := setUp(t).withRemote()
	server := httptest.NewServer(http.FileServer(http.Dir(f.main + "-origin.git")))
	defer server.Close()
	f.sh(`git remote set-url origin ` + server.URL + `; cd ../other; c a newer; git push -q; git -C "$MAIN-origin.git" update-server-info`)
	warnings, err := f.start(worktree.Request{Branch: "work"}, worktree.Setup{})
	testkit.Must(t, err)
	testkit.Equal(t, "head", warnings+f.sh("git log -1 --format=%s"), "newer")
}

func TestSubmodulesAreFilledUnlessOnlyACommitNamesALocalOne(t *testing.T) {
	testkit.Isolate(t)
	f := setUp(t)
	testkit.Repo(t, filepath.Join(f.root, "inner"))
	testkit.Repo(t, filepath.Join(f.root, "lib"))
	f.sh(`(cd ../lib; git submodule -q add "$ROOT/inner" inner; git commit -qm Inner)
		for name in lib stranger; do git submodule -q add "$ROOT/lib" $name; done; git commit -qm Libs; git submodule -q deinit stranger
		git config submodule.lib.update '!touch "$ROOT/ran"'`)
	for range 2 { // the first leaves the stranger registered
		warnings, err := f.start(worktree.Request{Branch: "work"}, worktree.Setup{})
		testkit.Must(t, err)
		testkit.Equal(t, "files", f.sh("find lib stranger -name README.md | sort; git status --short"), "lib/README.md\nlib/inner/README.md")
		contains(t, warnings, "stranger could not be filled")
		f.remove(false)
		f.gone()
	}
}

func TestAnIncludeFileIsReadAsGitIgnoreIs(t *testing.T) {
	testkit.Isolate(t)
	f := setUp(t)
	f.sh(`echo local/ >> .git/info/exclude; mkdir -p api/local node_modules/x "$ROOT/vault"
		for name in .env api/.env node_modules/x/.env a.log api/b.log api/local/c api/local/skip tracked "$ROOT/vault/key"; do echo x > "$name"; done
		ln -s "$ROOT/vault/key" key.log`)
	warnings, err := f.start(worktree.Request{Branch: "work"}, worktree.Setup{
		Copies: []worktree.Copy{{Globs: worktree.IgnoreGlobs("# local files\r\n.env\r\n/*.log\nlocal/\n!skip\ntracked\n../up\n[\n")}},
		Secret: func(path string) bool { return strings.Contains(fspath.Real(path), "/vault/") },
	})
	testkit.Must(t, err)
	testkit.Equal(t, "copied", f.sh("git ls-files --others"), ".env\na.log\napi/.env\napi/local/c")
	contains(t, warnings, "key.log was not copied", "secret")
}

func TestABranchThatOnlyCaughtUpWithItsBaseHasNoWorkToMerge(t *testing.T) {
	f := spawned(t)
	f.sh(`(cd "$MAIN"; c a elsewhere); git merge -q main`)
	testkit.Equal(t, "its own tip", f.OwnTip(t.Context(), f.tree), "")
	f.sh("c b mine")
	for _, step := range [][2]string{{"true", ""}, {`git -C "$MAIN" merge -q work`, "refs/heads/main"}} {
		f.sh(step[0])
		base, err := f.BaseWith(t.Context(), f.tree, f.OwnTip(t.Context(), f.tree), nil)
		testkit.Must(t, err)
		testkit.Equal(t, "the base after "+step[0], base, step[1])
	}
}

func TestABranchThatWasTakenOverWithNoCommitHasNoWorkToMerge(t *testing.T) {
	testkit.Isolate(t)
	f := setUp(t)
	f.sh("git branch work")
	_, err := f.start(worktree.Request{Branch: "work", Adopt: true}, worktree.Setup{})
	testkit.Must(t, err)
	testkit.Equal(t, "its own tip", f.OwnTip(t.Context(), f.tree), "")
}
