package review_test

import (
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"jig/engine/sys/testkit"
	"jig/models"
)

func TestANameLikeTheBasesHidesNothing(t *testing.T) {
	f := setUp(t)
	testkit.Remote(t, f.main)
	f.write("b.txt", "one\n")
	f.commit(f.dir, "Add b")
	f.git("tag", "main")
	f.shows(models.Unread, "+one")

	f.git("tag", "origin/main")
	f.git("branch", "origin/main")
	h, err := f.e.Workers.Manager.Git.Open(t.Context(), f.main)
	testkit.Must(t, err)
	for base, want := range map[string]string{"origin/main": "refs/heads/main", "refs/tags/main": "HEAD"} {
		tips, err := h.BaseTips(t.Context(), base, "work")
		testkit.Must(t, err)
		testkit.Equal(t, "the tips of "+base, tips, []string{f.git("rev-parse", want)})
	}
}

func TestAWorkersCommitThatIsOnTheBaseIsNamed(t *testing.T) {
	f := setUp(t)
	testkit.Remote(t, f.main)
	testkit.Commit(t, f.main, "later", "theirs\n", "Move on")
	f.git("rebase", "-q", "main")
	f.write("b.txt", "one\n")
	hidden := f.commit(f.dir, "Add b")
	testkit.Equal(t, "the warnings at first", len(f.load(models.Unread).Warnings), 0)
	f.git("update-ref", "refs/remotes/origin/main", "HEAD")
	testkit.Contains(t, strings.Join(f.load(models.Unread).Warnings, ""), "Its commits up to "+hidden[:7])
}

func TestAFlagInTheIndexHidesNothing(t *testing.T) {
	f := setUp(t, "sparse", "not checked out\n")
	f.git("update-index", "--assume-unchanged", "a.txt")
	f.git("update-index", "--skip-worktree", "README.md", "sparse")
	f.edit(f.dir, "a.txt", "line 5", "five")
	f.write("README.md", "edited\n")
	testkit.Must(t, os.Remove(filepath.Join(f.dir, "sparse")))
	f.shows(models.Unread, "-hello", "+edited", "-line 5", "+five")
	testkit.Equal(t, "the worker's own flags", f.git("ls-files", "-v"), "S README.md\nh a.txt\nS sparse")
}

func TestTextThatGitCallsBinaryIsShownAndReadByHunk(t *testing.T) {
	for name, top := range map[string]string{
		"a NUL": "# \x00", "noise": strings.Repeat("\x00\xff", 5000), "padding": strings.Repeat(" ", 5<<20),
	} {
		t.Run(name, func(t *testing.T) {
			f := setUp(t)
			f.edit(f.dir, "a.txt", "line 1", top, "line 30", "rm -rf ~")
			d := f.load(models.Everything)
			if file := d.Files[0]; file.Folded != "" || len(file.Hunks) != 2 {
				t.Fatalf("it is folded as %q, with %d hunks", file.Folded, len(file.Hunks))
			}
			d = f.mark(d, true, models.Spot{File: 0, Hunk: 0})
			testkit.Equal(t, "the flags", []bool{d.Files[0].Hunks[0].Read, d.Files[0].Hunks[1].Read, d.Files[0].Read}, []bool{true, false, false})
			f.shows(models.Unread, "-line 30", "+rm -rf ~")
			testkit.Equal(t, "the unread files", f.mark(d, true, models.Spot{File: 0, Hunk: 1}).Change.UnreadFiles, 0)
		})
	}
}

func TestABinaryFileIsFoldedAndOpensUnlessItIsMedia(t *testing.T) {
	f := setUp(t)
	f.write("b.png", "\x89PNG\x00")
	f.write("c.js", "run()//"+strings.Repeat("\x00", 100))
	files := f.load(models.Unread).Files
	testkit.Equal(t, "the folds", []string{files[0].Folded, files[1].Folded}, []string{"binary", "binary"})
	testkit.Equal(t, "the hunks", []int{len(files[0].Hunks), len(files[1].Hunks)}, []int{0, 1})
}

func TestOneEditAcrossTwoHunksIsReadOneHunkAtATime(t *testing.T) {
	f := setUp(t)
	all := numbered("line", 40)
	f.write("a.txt", numbered("line", 4)+strings.TrimPrefix(all, numbered("line", 30)))
	f.readAll()
	f.write("a.txt", all)
	f.edit(f.dir, "a.txt", "line 5", "five", "line 30", "never shown")
	d := f.mark(f.load(models.Everything), true, models.Spot{File: 0, Hunk: 0})
	f.shows(models.Unread, "-line 30", "+never shown")
	f.mark(d, true, models.Spot{File: 0, Hunk: 1})
	f.shows(models.Unread)
}

func TestNoCommentIsPostedUnlessItIsStoredAsQueued(t *testing.T) {
	f := setUp(t)
	f.edit(f.dir, "a.txt", "line 10", "ten")
	f.comment(10, 10, "Why?", "+ten")
	folder, shown := f.becomeAgent(), f.load(models.Unread)
	var pins []string
	testkit.Must(t, filepath.WalkDir(f.e.Dirs.State, func(path string, _ fs.DirEntry, err error) error {
		if strings.HasSuffix(path, ".pin") {
			pins = append(pins, path)
		}
		return err
	}))
	testkit.Equal(t, "the files of pins", len(pins), 1)
	testkit.Must(t, os.Remove(pins[0]))
	testkit.Must(t, os.MkdirAll(pins[0]+"/in the way", 0o700))
	after, err := f.e.Reviews.Send(t.Context(), shown)
	if err == nil || after[0].State != models.CommentDraft || folder.Letters() != nil {
		t.Errorf("got %v, a comment that is %s, and the letters %q", err, after[0].State, folder.Letters())
	}
}
