package checkpoint

import (
	"errors"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"jig/engine/sys/git"
	"jig/engine/sys/store"
	"jig/engine/sys/testkit"
	"jig/models"
)

const work = `echo edited >> src/a.go; echo new > src/new.go; echo staged > b.txt; git add b.txt; echo later >> b.txt
	echo KEY=1 > .env; mkdir data empty; echo 1,2 > data/labels.csv`

// conflict leaves main and the worker's branch with different changes to one line.
const conflict = `echo theirs > src/a.go; git commit -qam Theirs; git branch other; git reset -q --hard HEAD~; echo ours > src/a.go; git commit -qam Ours; `

func TestAnUndoBringsBack(t *testing.T) {
	for name, c := range map[string]struct{ before, script string }{
		"deleted files":        {work, "rm -rf src data .env empty b.txt"},
		"overwritten files":    {work, "git show HEAD:src/a.go > src/a.go; git diff | git apply -R; : > .env"},
		"a reset and a clean":  {work, "git reset -q --hard HEAD~; git clean -qfdx"},
		"the state of a stash": {work, "git stash -qu"},
		"a commit":             {work + "; git add -A; git commit -qm Work", "git commit -q --amend -m Other; git reset -q --hard HEAD~"},
		"a branch":             {work, "git switch -qc side; git add -A; git commit -qm Side; git branch -qf fix HEAD"},
		"a detached HEAD":      {"git switch -q --detach; echo x > x; git add x; git commit -qm X", "git switch -q fix"},
		"modes":                {"mkdir -m 700 own; echo x > own/key; chmod 600 own/key; chmod 2755 src/a.go", "chmod 755 own own/key; chmod 644 src/a.go"},
		"links":                {"ln -s src/a.go near; ln -s /etc/hostname far; ln -s nowhere broken", "rm near far broken; mkdir near; echo x > near/x; echo x > far"},
		"a folder as a link":   {"", "mv src real; ln -s real src"},
		"a file as a folder":   {"", "rm README.md; mkdir -p README.md/deep; echo x > README.md/deep/x"},
		"odd names": {
			`for n in '-rf' ':(top)x' 'a b' "$(printf 'new\nline')" "$(printf 'not\377utf8')" '"q"' 'tab	x' '*' 'é' 'back\slash'; do echo "$n" > "./$n"; done; git add -- './a b' "./$(printf 'new\nline')"`,
			"git reset -q --hard; git clean -qfd",
		},
		"bytes that git would convert": {`printf '* text=auto\n' > .gitattributes; printf 'a\r\nb\n' > mixed.txt; git add -A 2>/dev/null; git commit -qm Mixed`, "rm mixed.txt; git checkout -q ."},
		"edits that git is told to overlook": {
			"git update-index --assume-unchanged src/a.go; git update-index --skip-worktree README.md; echo x >> src/a.go; echo y >> README.md; echo n > n; git add -N n",
			"git update-index --no-assume-unchanged src/a.go; git update-index --no-skip-worktree README.md; git reset -q --hard",
		},
		"a tracked file that is ignored": {"mkdir data; echo x > data/kept; git add -f data/kept; git commit -qm Kept; echo y >> data/kept", "rm -r data"},
		"a sparse checkout":              {"git sparse-checkout set --cone docs; echo x >> README.md", "git checkout -q .; git sparse-checkout disable"},
		"a nested repository":            {"git init -q lib; cd lib; echo x > x; git add x; git commit -qm X; echo y > y", "rm -rf lib"},
		"a stopped rebase":               {conflict + "git rebase other >/dev/null 2>&1 || echo by hand > src/a.go", "git rebase --abort"},
		"a stopped merge":                {conflict + "git merge other >/dev/null || echo by hand > src/a.go", "git merge --abort"},
		"the time before a rebase":       {conflict, "git rebase other >/dev/null 2>&1 || true"},
		"a submodule": {
			`git -c protocol.file.allow=always submodule -q add "$(git remote get-url origin)" sub; git commit -qm Sub; cd sub; echo x > x; git add x; git commit -qm Inner; echo y >> x`,
			"git -C sub reset -q --hard HEAD~; git submodule -q deinit -f sub",
		},
	} {
		t.Run(name, func(t *testing.T) {
			s := newSample(t)
			s.sh(c.before)
			done := s.roundTrip(c.script)
			testkit.Equal(t, "the warnings", done.Preview.Warnings, nil)
			s.sh("git fsck --no-dangling")
		})
	}
}

func TestARestoredRebaseGoesOn(t *testing.T) {
	s := newSample(t)
	s.sh(conflict + "git rebase other >/dev/null 2>&1 || echo by hand > src/a.go")
	stopped := s.save(BeforeCall)
	s.sh("git rebase --abort; git reset -q --hard main; git branch -qD other")
	collectGarbage(t, s.main)
	s.undo(stopped.ID)
	s.sh("git add -A; git rebase --continue")
	testkit.Equal(t, "the history", s.sh("git log -3 --format=%s fix; git show fix:src/a.go"), "Ours\nTheirs\nAdd a\nby hand")
}

func TestLFSFilesComeBackWithoutACopy(t *testing.T) {
	testkit.Need(t, "git-lfs", "git-lfs")
	s := newSample(t)
	s.sh(`git lfs install --skip-repo; git lfs track '*.bin'; head -c 5000000 /dev/urandom > big.bin; echo small > small.bin
		git add -A; git commit -qm Big; echo edited >> small.bin`)
	done := s.roundTrip("rm big.bin small.bin .gitattributes")
	testkit.Equal(t, "the warnings", done.Preview.Warnings, nil)
	if size := store.DiskUsage(t.Context(), s.dir); size > 1<<20 {
		t.Errorf("the store takes %d bytes", size)
	}
}

func TestAWorktreeThatWasDeletedWholeComesBack(t *testing.T) {
	s := newSample(t)
	s.sh(work)
	start, before := s.save(TurnStart), s.snapshot()
	testkit.Must(t, os.RemoveAll(s.root))
	s.undo(start.ID)
	s.mustMatch("after the undo", before)
}

func TestReadOnlyFoldersAreNoObstacle(t *testing.T) {
	testkit.ObeyFileModes(t)
	s := newSample(t)
	s.sh("mkdir kept; echo x > kept/x; chmod 555 kept")
	t.Cleanup(func() { s.sh("chmod -R u+w .") })
	s.roundTrip("chmod 755 kept; echo y > kept/x; mkdir -p new/in; echo z > new/in/z; chmod 555 kept new/in new")
}

func TestCheckpointsOutliveGCAndRemoval(t *testing.T) {
	s := newSample(t)
	s.sh("echo c > c; git add c; git commit -qm C; " + work)
	start, before := s.save(TurnStart), s.snapshot()
	testkit.Git(t, s.main, "worktree", "remove", "--force", s.root)
	testkit.Git(t, s.main, "branch", "-qD", "fix")
	collectGarbage(t, s.main)

	var diff models.Preview
	testkit.Must(t, s.Read(t.Context(), func(h *git.Handle) error { return h.DiffTrees(t.Context(), &diff, "main", start.State.Tree) }))
	testkit.Contains(t, diff.Diff, "+edited", "b/src/new.go", "b/c")

	s = addWorker(t, s.Store, s.main, "fix")
	s.undo(start.ID)
	s.mustMatch("in a new worktree", before)
	s.sh("git fsck --no-dangling")
}

func TestIgnoredFilesAreInNoDiff(t *testing.T) {
	s := newSample(t)
	s.sh(work)
	start := s.save(TurnStart)
	_, err := s.SaveFiles(t.Context(), "Write", []string{".env", "src/a.go"})
	testkit.Must(t, err)
	s.sh("echo KEY=2 > .env; echo other > src/a.go")
	all, err := s.List()
	testkit.Must(t, err)
	for _, id := range []string{start.ID, all[1].ID} {
		shown, err := s.Preview(t.Context(), id)
		testkit.Must(t, err)
		testkit.Equal(t, "the changes", shown.Changes, []models.FileChange{{Verb: "revert", Path: ".env"}, {Verb: "revert", Path: "src/a.go"}})
		if diff := shown.Preview.Diff; strings.Contains(diff, "KEY") || !strings.Contains(diff, "+edited") {
			t.Errorf("the diff is\n%s", diff)
		}
	}
	testkit.Equal(t, "the file after a preview", s.sh("cat .env"), "KEY=2")
}

func TestAnUndoSaysWhichCommitsWerePushed(t *testing.T) {
	s := newSample(t)
	done := s.roundTrip("git commit -q --allow-empty -m One; git push -q origin fix; git commit -q --allow-empty -m Two")
	testkit.Equal(t, "the commits", len(done.Preview.Commits), 2)
	testkit.Equal(t, "the warnings", done.Preview.Warnings, []string{"Already pushed to origin/fix: 1 of the 2 undone commits. The remote keeps them."})
}

func TestAnUndoMovesNoBranchThatIsInUseElsewhere(t *testing.T) {
	s := newSample(t)
	s.sh("git switch -qc side")
	start := s.save(TurnStart)
	s.sh("git switch -q fix")
	testkit.Git(t, s.main, "switch", "-q", "side")
	theirs := testkit.Commit(t, s.main, "theirs", "x", "Theirs")
	testkit.Contains(t, strings.Join(s.undo(start.ID).Preview.Warnings, "\n"), "side is in use elsewhere")
	testkit.Equal(t, "their branch", s.sh("git rev-parse side"), theirs)
}

func TestAnUnknownIDChangesNothing(t *testing.T) {
	s := newSample(t)
	s.save(TurnStart)
	s.sh(work)
	before, log := s.snapshot(), testkit.Read(t, s.file(".jsonl"))
	for _, id := range []string{"", "deadbeef", "../x", "HEAD"} {
		if _, err := s.Undo(t.Context(), id, goAhead); !errors.Is(err, ErrUnknown) {
			t.Errorf("%q gave %v", id, err)
		}
	}
	s.mustMatch("afterwards", before)
	testkit.Equal(t, "the log", testkit.Read(t, s.file(".jsonl")), log)
}

func TestAnUndoDestroysNothingThatItCannotSave(t *testing.T) {
	s := newSample(t)
	s.sh(work + "; echo small > grows; head -c 3000000 /dev/zero > huge")
	start := s.save(TurnStart)
	s.sh(`head -c 3000000 /dev/urandom | tee grows data/dump > new.big; rm huge; echo 3,4 > data/labels.csv
		mkdir -p web/node_modules; echo x > web/node_modules/x`)
	sum := s.sh("cksum grows data/dump new.big web/node_modules/x")
	done := s.undo(start.ID)
	testkit.Equal(t, "the warnings", done.Preview.Warnings, []string{
		"Left as it is, since what is there now cannot be saved first: grows.",
		"Not restored, since the checkpoint never held it: huge.",
	})
	testkit.Equal(t, "the unsaved files", s.sh("cksum grows data/dump new.big web/node_modules/x"), sum)
	labels := filepath.Join(s.root, "data/labels.csv")
	testkit.Equal(t, "a small file in a folder that has grown too large", testkit.Read(t, labels), "1,2\n")
	s.undo(done.From.ID)
	testkit.Equal(t, "the same after undoing the undo", testkit.Read(t, labels), "3,4\n")
}
