package worktree_test

import (
	"errors"
	"slices"
	"strings"
	"testing"

	"jig/engine/sys/fspath"
	"jig/engine/sys/proc"
	"jig/engine/sys/testkit"
	"jig/engine/work/worktree"
	"jig/models"
)

const (
	// conflict leaves the worker and main each with their own README.md.
	conflict = `c README.md mine; (cd "$MAIN"; c README.md theirs); `
	// submodule gives the worker a checked-out submodule that main has too.
	submodule = `git clone -q --bare "$MAIN" "$ROOT/lib.git"; git submodule add -q "$ROOT/lib.git" lib; git commit -qm lib
		git -C "$MAIN" merge -q work; `
	squash = `(cd "$MAIN"; git merge -q --squash work; git commit -qm Squash); `
)

func TestUnsavedWorkIsRefusedThenRescuedExactly(t *testing.T) {
	each(t, map[string][2]string{
		"staged and unstaged": {
			`echo one > a; git add a; echo two > a; chmod +x README.md; git mv .gitignore moved; ln -s a link; git add link; rm link`,
			"uncommitted changes: .gitignore, README.md, a, link, moved"},
		"untracked": {
			`git config status.showUntrackedFiles no; mkdir d; echo x > 'd/日本 "語'; echo y > "$(printf 'new\nline')"; ln -s /nowhere l; echo z > .env; chmod 600 .env`,
			`untracked files: d/日本 "語, l, new\nline`},
		"files and folders swap": {
			`mkdir d e; c d/f one; c e/f two; rm -r d e README.md; echo file > d; ln -s . e; mkdir README.md; echo in > README.md/f`, "d/f"},
		"out of the index only": {"git rm -q --cached README.md", "README.md"},
		"skip-worktree":         {"git update-index --skip-worktree README.md; echo x > README.md", "hidden from git status: README.md"},
		"assume-unchanged":      {"git update-index --assume-unchanged README.md; echo x > README.md", "hidden from git status: README.md"},
		"commit":                {"c a Precious; git config branch.work.remote .; git config branch.work.merge refs/heads/main", `"Precious"`},
		"detached commit":       {"git switch -q --detach; c a Precious", "commits on no branch"},
		"left its branch":       {"c a Precious; git switch -qc other main", "only on work"},
		"branch with no commit": {"git checkout -q --orphan fresh", "README.md"},
		"rebase":                {conflict + "c b later; git rebase main || true", "a stopped rebase"},
		"merge":                 {conflict + "git merge main || true", "a stopped merge"},
		"cherry-pick":           {conflict + "git cherry-pick main || true", "a stopped cherry-pick"},
		"bisect":                {"git bisect start; git bisect bad", "a stopped bisect"},
		"nested repository":     {"git init -q inner; cd inner; c a one", "nested repositories: inner/"},
		"among tracked files":   {`mkdir src; c src/a one; git branch keep; cd src; git init -q; c a one`, "in src, commits that no remote has"},
		"in an ignored folder":  {`git clone -q "$MAIN" node_modules/x; cd node_modules/x; c a Patch`, `in node_modules/x, commits`},
		"sparse":                {"mkdir d; c d/a one; git sparse-checkout set other; echo x > README.md", "README.md"},
		"staged, then left out": {"mkdir d; c d/a one; echo two > d/a; git add d; git sparse-checkout set other", "d/a"},
		"less sparse than main": {
			`mkdir d; c d/a one; c d/b two; git -C "$MAIN" sparse-checkout set --sparse-index other; echo x > d/a`, "d/a"},
		"submodule edit":        {submodule + "git config submodule.lib.ignore all; echo x > lib/README.md", "in lib, uncommitted changes: README.md"},
		"submodule stash":       {submodule + "cd lib; echo x > README.md; git stash -q", "in lib, commits that no remote has"},
		"submodule moved":       {submodule + "git -C lib checkout -q HEAD~", "uncommitted changes: lib"},
		"submodule commit":      {submodule + "(cd lib; c a Inner); git commit -qam bump; git branch keep", `"Inner"`},
		"submodule deinit":      {submodule + "(cd lib; git switch -qc side; c a Inner; git switch -q main); git submodule -q deinit lib", `"Inner"`},
		"in an empty submodule": {submodule + "git submodule -q deinit lib; echo x > lib/notes", "untracked files: lib"},
	}, func(f *fixture, c [2]string) {
		f.spawn("work").sh(c[0])
		before := f.picture()
		var refused *models.UnsavedError
		if _, err := f.Remove(f.t.Context(), f.tree, worktree.RemoveOptions{}); !errors.As(err, &refused) || len(f.rescues()) > 0 {
			f.t.Fatalf("got %v", err)
		}
		contains(f.t, refused, c[1])
		contains(f.t, f.remove(true).Saved, c[1])
		f.gone()
		f.restore()
		if after := f.picture(); after != before {
			f.t.Errorf("before:\n%s\n\nafter:\n%s", before, after)
		}
		if work, err := f.Unsaved(f.t.Context(), f.tree); err != nil || !slices.Equal(work, refused.Work) {
			f.t.Errorf("unsaved after restore: %q, %v; want %q", work, err, refused.Work)
		}
	})
}

func TestWhatIsKeptElsewhereDoesNotHoldUpRemoval(t *testing.T) {
	const origin = `git clone -q --bare "$MAIN" "$ROOT/up"; git remote add origin "$ROOT/up"; `
	each(t, map[string]string{
		"untouched":         "",
		"pushed":            origin + "c a one; git push -qu origin work",
		"merged":            `c a one; git -C "$MAIN" merge -q work`,
		"on another branch": "git switch -qc other; c a one",
		"renamed branch":    "c a one; git branch -m renamed",
		"flag with no edit": "git update-index --skip-worktree README.md",
		"sparse":            "mkdir d; c d/a one; git branch keep; git sparse-checkout set other",
		"clean submodule":   submodule,
		"clean clone":       `git clone -q "$MAIN" node_modules/x; mkdir node_modules/y; touch node_modules/y/.git`,
		"squashed":          "c a one; c b two; git rm -q b README.md; git commit -qm three; " + squash,
		"squashed, and the base moved before and after": `c a one; c README.md two; (cd "$MAIN"; c early x); ` + squash +
			`cd "$MAIN"; c a rewritten; git rm -q README.md; git commit -qm drop`,
		"squashed with a fix-up": `c a one; cd "$MAIN"; git merge -q --squash work; c CHANGES Squash`,
		"squashed, then pulled":  "c a one; " + squash + "git merge -q main",
		"squashed twice":         "c a one; " + squash + "c b two; " + squash,
		"rebase-merged":          `c a one; c b two; c a three; cd "$MAIN"; c early x; git cherry-pick main..work; c a later`,
		"squashed on the remote": origin + `c a one; c a two; git push -qu origin work
			(git clone -q "$ROOT/up" "$ROOT/web"; cd "$ROOT/web"; git merge -q --squash origin/work; git commit -qm Squash; git push -q origin main :work)
			git fetch -qp`,
	}, func(f *fixture, script string) {
		f.spawn("work").sh(script)
		const others = `cd "$MAIN"; git for-each-ref refs/heads refs/remotes | grep -v heads/work`
		before := f.sh(others)
		f.remove(false)
		f.gone()
		if f.sh(others) != before || strings.Contains(f.sh("cat .git/config"), `"work"`) {
			f.t.Error("another branch changed, or the branch's config stayed")
		}
	})
}

func TestWorkThatNoSquashHoldsIsRefused(t *testing.T) {
	const merged = `c a "$(seq 20)"; git -C "$MAIN" merge -q work; c a "$(seq 0 21)"; c b two; `
	each(t, map[string]string{
		"a new file":         merged + squash + "c c Later",
		"a file taken back":  merged + squash + "git rm -q b; git commit -qm Later",
		"a line taken back":  merged + squash + `seq 0 20 > a; git commit -qam Later`,
		"all taken back":     merged + squash + "git rm -q b; seq 20 > a; git commit -qam Later",
		"only a mode":        merged + squash + "chmod +x b; git commit -qam Later",
		"only stashed on":    "c a Later; echo x > a; git stash -q",
		"reset to the base":  `c a Later; (cd "$MAIN"; c b x); git merge -q --no-commit main; git rm -qf a; git commit -qm merge`,
		"half landed":        `c a one; c b Later; cd "$MAIN"; c a one`,
		"a driver drops it":  `git config merge.ours.driver true; echo '* merge=ours' > "$MAIN/.git/info/attributes"; c b one; c README.md Later; cd "$MAIN"; c README.md theirs; c b one`,
		"added then removed": "c a Later; git rm -q a; git commit -qm undo",
	}, func(f *fixture, script string) {
		f.spawn("work").sh(script)
		work, err := f.Unsaved(f.t.Context(), f.tree)
		testkit.Must(f.t, err)
		contains(f.t, work, `"Later"`)
	})
}

func TestAMergedHeadCoversItsAncestorsOnly(t *testing.T) {
	f := spawned(t)
	unsaved := func(merged string) []string {
		f.tree.MergedHead = merged
		work, err := f.Unsaved(t.Context(), f.tree)
		testkit.Must(t, err)
		return work
	}
	first := f.sh("c a First; git rev-parse HEAD")
	ahead := f.sh("c b Second; git commit-tree -p HEAD -m Suggestion HEAD^{tree}")
	if work := unsaved(ahead); len(work) > 0 {
		t.Errorf("got %q", work)
	}
	if work := unsaved(first); len(work) != 1 || strings.Contains(work[0], "First") {
		t.Errorf("got %q", work)
	}
	contains(t, unsaved(strings.Repeat("a", 40)), "First", "Second")
	contains(t, unsaved("work"), "First", "Second")
}

func TestAnyFailureOfGitMeansNotSafe(t *testing.T) {
	f := spawned(t)
	f.sh("c a one")
	for failAt, runs := 1, 0; failAt == 1 || runs >= failAt-1; failAt++ {
		runs = 0
		f.before = func(proc.Cmd) error {
			if runs++; runs == failAt {
				return errors.New("broken")
			}
			return nil
		}
		if _, err := f.Remove(t.Context(), f.tree, worktree.RemoveOptions{}); err == nil || !fspath.Exists(f.tree.Path) {
			t.Fatalf("removed although git number %d failed", failAt)
		}
	}
}
