package land_test

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"testing"

	"jig/engine/sys/fspath"
	"jig/engine/sys/testkit"
)

// contents returns all that a checkout holds, and what is staged there.
func (s *shop) contents() map[string]string {
	all := map[string]string{"the index": s.git("ls-files", "-v", "--stage")}
	testkit.Must(s.t, filepath.WalkDir(s.root, func(path string, entry fs.DirEntry, err error) error {
		if entry.Name() == ".git" {
			return fs.SkipDir
		}
		if !entry.IsDir() {
			text, _ := os.ReadFile(path)
			all[path] = string(text)
		}
		return err
	}))
	return all
}

func TestNothingMovesWhileSomethingOfThePersonsIsInTheWay(t *testing.T) {
	s := open(t, "")
	s.commit(s.root, "Grow", "edited", "1\n", "deleted", "1\n", "folder/old", "1\n")
	a := s.worker("a", "edited", "2\n", "deleted", "", "added", "2\n", "deep/er/file", "2\n", "folder", "", "folder", "a file now\n")
	plan := s.plan("", a)
	for name, obstruct := range map[string]func(){
		"an edit":                   func() { s.write(s.root, "edited", "mine\n") },
		"an edit of a deleted file": func() { s.write(s.root, "deleted", "mine\n") },
		"a deletion":                func() { s.write(s.root, "edited", "") },
		"an untracked file":         func() { s.write(s.root, "added", "2\n") },
		"an ignored file":           func() { s.write(s.root, "added", "mine\n", ".gitignore", "added\n") },
		"a file for a folder":       func() { s.write(s.root, "deep", "mine\n") },
		"a link for a folder":       func() { testkit.Must(t, os.Symlink(t.TempDir(), filepath.Join(s.root, "deep"))) },
		"a file in a lost folder":   func() { s.write(s.root, "folder/mine", "mine\n") },
		"a staged edit":             func() { s.write(s.root, "edited", "mine\n"); s.git("add", "edited"); s.write(s.root, "edited", "1\n") },
		"a file only in the index":  func() { s.write(s.root, "deep", "mine\n"); s.git("add", "deep"); s.write(s.root, "deep", "") },
		"a hidden edit":             func() { s.git("update-index", "--assume-unchanged", "edited"); s.write(s.root, "edited", "3\n") },
		"a skipped edit":            func() { s.git("update-index", "--skip-worktree", "edited"); s.write(s.root, "edited", "3\n") },
	} {
		obstruct()
		before := s.contents()
		s.stops(plan, "are in the way")
		testkit.Equal(t, "the checkout with "+name, s.contents(), before)
		s.write(s.root, ".git/index", "")
		s.git("reset", "-q", "--hard")
		s.git("clean", "-qfdx")
	}
	testkit.Equal(t, "the message", s.letter(a), "")
	s.expect(plan, "Landed")
	s.hasStatus("")
}

func TestFilesFollowAndThePersonsOtherWorkStays(t *testing.T) {
	s := open(t, "")
	s.commit(s.root, "Grow", "mine", "1\n", "staged", "1\n", "file", "1\n", "run", "1\n", "gone/away", "1\n")
	odd := "-odd \"name\"\n\x1b[31m*\xff"
	a := s.worker("a", "file", "", "file/inside", "2\n", "gone", "", odd, "2\n", ".gitattributes", "*.bat eol=crlf\n", "x.bat", "a\r\nb\r\n")
	testkit.Must(t, errors.Join(os.Chmod(filepath.Join(a.Worktree, "run"), 0o755), os.Symlink("run", filepath.Join(a.Worktree, "link")), os.Mkdir(filepath.Join(a.Worktree, "sub"), 0o755)))
	s.gitIn(a.Worktree, "update-index", "--add", "--cacheinfo", "160000,"+s.git("rev-parse", "HEAD")+",sub")
	s.commit(a.Worktree, "More")
	s.write(s.root, "mine", "edited\n", "staged", "staged\n", "untracked", "u\n")
	s.git("add", "staged")
	s.lands(a)
	s.hasStatus("M mine\nM  staged\n?? untracked")
	testkit.Equal(t, "x.bat", testkit.Read(t, filepath.Join(s.root, "x.bat")), "a\r\nb\r\n")
	testkit.Equal(t, "the emptied folder is there", fspath.Exists(filepath.Join(s.root, "gone")), false)
	testkit.Equal(t, "the stash", s.git("stash", "list"), "")
	testkit.Contains(t, s.git("reflog", "-1"), "jig land: a")
}

func TestFilesFollowInAnyWorktreeAndASparseOneStaysSparse(t *testing.T) {
	s := open(t, "")
	s.commit(s.root, "Grow", "in/a", "1\n", "out/a", "1\n")
	a := s.worker("a", "in/a", "2\n", "out/a", "2\n")
	s.git("switch", "-qc", "elsewhere")
	other := s.root + "-other"
	s.git("worktree", "add", "-q", other, "main")
	s.gitIn(other, "sparse-checkout", "set", "in")
	s.lands(a)
	testkit.Equal(t, "files", testkit.Read(t, filepath.Join(other, "in/a"))+testkit.Read(t, filepath.Join(s.root, "in/a")), "2\n1\n")
	testkit.Equal(t, "out is there", fspath.Exists(filepath.Join(other, "out")), false)
	testkit.Equal(t, "its status", s.gitIn(other, "status", "--porcelain"), "")
}

func TestAStoppedRebaseOrMergeOfTheBranchStopsALanding(t *testing.T) {
	s := open(t, "")
	a, b := s.worker("a", "a", "a\n"), s.worker("b", "b", "b\n")
	s.commit(s.root, "Mine", "mine", "m\n")
	s.git("merge", "--no-commit", "b")
	s.stops(s.plan("", a), "a stopped merge")
	s.git("merge", "--abort")
	s.git("-c", "sequence.editor=echo break >", "rebase", "-i", "HEAD~")
	s.stops(s.plan("", a, b), "a stopped rebase")
}

func TestIfTheBranchCannotMoveTheFilesGoBack(t *testing.T) {
	s := open(t, "")
	a := s.worker("a", "README.md", "", "README.md/inside", "2\n", "new", "2\n")
	before := s.contents()
	s.write(s.root, ".git/refs/heads/main.lock", "someone else's\n")
	s.stops(s.plan("", a), "main.lock")
	testkit.Equal(t, "the checkout", s.contents(), before)
}

func TestALockedIndexLeavesNothingToFinish(t *testing.T) {
	s := open(t, "")
	a := s.worker("a", "README.md", "2\n", "new", "2\n")
	s.write(s.root, ".git/index.lock", "someone else's\n")
	s.stops(s.plan("", a), "index.lock")
	s.hasStatus("")
	journals, _ := filepath.Glob(filepath.Join(s.Dirs.State, "landings/*.json"))
	testkit.Equal(t, "journals", len(journals), 0)
}
