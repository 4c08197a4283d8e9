package check_test

import (
	"errors"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"jig/engine/enginetest"
	"jig/engine/sys/proc"
	"jig/engine/sys/testkit"
)

func TestACheckIsSetUpAsANewWorkerIs(t *testing.T) {
	s := open(t, "")
	testkit.Commit(t, s.repo.Checkout, ".gitignore", "local.cfg\n", "ignore it")
	testkit.Write(t, filepath.Join(s.repo.Checkout, "local.cfg"), "copied\n")
	s.configure("cat local.cfg made", "[worktree]\ncopy = ['local.cfg']\non_create = 'sh setup.sh'\nenv.DB = 'db$JIG_WORKER'\n")
	testkit.Contains(t, s.passes(s.commit("setup.sh", "echo $DB > made; ! touch "+s.repo.Checkout+"/outside")).Tail, "copied\ndb_check0\n")
	testkit.Equal(t, "the failure", s.check(s.commit("setup.sh", "exit 3")).Why, "could not be set up: worktree.on_create exited with 3")
}

func TestInstalledPackagesAreBorrowedAndLoadTheCheckedCode(t *testing.T) {
	s := open(t, "cat node_modules/pad/v node_modules/own/code node_modules/whole/code; ls -A node_modules; echo spoilt > node_modules/pad/v; touch node_modules/left")
	job := s.commit(".gitignore", "node_modules\n", "package.json", "{}", "own/code", "checked\n")
	modules := filepath.Join(s.w.Worktree, "node_modules")
	testkit.Write(t, modules+"/pad/v", "1\n")
	testkit.Must(t, os.Symlink("../own", modules+"/own"))
	testkit.Must(t, os.Symlink(s.w.Worktree+"/own", modules+"/whole"))
	testkit.Write(t, s.w.Worktree+"/own/code", "edited since\n")
	job.Again = true
	for range 2 {
		testkit.Equal(t, "the output", s.passes(job).Tail, "1\nchecked\nchecked\nown\npad\nwhole\n")
	}
	testkit.Write(t, modules+"/pad/v", "2\n")
	testkit.Contains(t, s.passes(job).Tail, "2\n")
	testkit.Equal(t, "the worker's package", testkit.Read(t, modules+"/pad/v"), "2\n")
	testkit.Must(t, os.RemoveAll(modules))
	testkit.Contains(t, s.check(job).Tail, "No such file")
}

func TestPackagesComeFromTheWorktreeWithTheSameManifest(t *testing.T) {
	s := open(t, "cat node_modules/from")
	other := enginetest.AddWorker(t, s.Engine, "other")
	job := s.commit(".gitignore", "node_modules\n", "package.json", "{}")
	job.Worktrees = []string{other.Worktree, s.w.Worktree}
	for _, root := range append(job.Worktrees, s.repo.Checkout) {
		testkit.Write(t, root+"/node_modules/from", filepath.Base(root))
	}
	testkit.Equal(t, "the lender", s.passes(job).Tail, filepath.Base(s.w.Worktree))
}

func TestWhatTheConfigHidesIsNotBorrowed(t *testing.T) {
	s := open(t, "")
	testkit.Write(t, s.repo.Checkout+"/node_modules/open", "")
	testkit.Write(t, s.repo.Checkout+"/node_modules/licence/key", "")
	s.configure("ls node_modules", "sandbox.hide = ['"+s.repo.Checkout+"/node_modules/licence']")
	testkit.Equal(t, "the packages", s.passes(s.commit("package.json", "{}")).Tail, "open\n")
}

func TestAVirtualEnvironmentLoadsTheCheckedCode(t *testing.T) {
	python := testkit.Need(t, "python3", "install Python 3")
	s := open(t, ".venv/bin/tool")
	job := s.commit(".gitignore", ".venv\n", "src/shop.py", "print('checked')\n")
	_, err := proc.Run(t.Context(), proc.Cmd{Argv: []string{python, "-m", "venv", "--without-pip", ".venv"}, Dir: s.w.Worktree})
	testkit.Must(t, err)
	site, _ := filepath.Glob(s.w.Worktree + "/.venv/lib/*/site-packages")
	testkit.Write(t, site[0]+"/shop.pth", s.w.Worktree+"/src\n")
	testkit.Program(t, s.w.Worktree+"/.venv/bin/tool", "#!"+s.w.Worktree+"/.venv/bin/python\nimport shop\n")
	testkit.Write(t, s.w.Worktree+"/src/shop.py", "print('edited since')\n")
	testkit.Equal(t, "the output", s.passes(job).Tail, "checked\n")
}

func TestASubmoduleIsAtTheCommitThatTheTreeNames(t *testing.T) {
	s := open(t, "cat lib/v; git -C lib log -1 --format=%s; ls lib; touch lib/left")
	library := testkit.Repo(t, filepath.Join(testkit.Dir(t), "library"))
	testkit.Commit(t, library, "v", "1\n", "one")
	testkit.Git(t, s.w.Worktree, "-c", "protocol.file.allow=always", "submodule", "add", "-q", library, "lib")
	first := s.commit()
	testkit.Commit(t, s.w.Worktree+"/lib", "v", "2\n", "two")
	second := s.commit()
	testkit.Contains(t, s.passes(second).Tail, "2\ntwo\n")
	if tail := s.passes(first).Tail; !strings.HasPrefix(tail, "1\none\n") || strings.Contains(tail, "left") {
		t.Errorf("got %q", tail)
	}
	second.Again, second.Worktrees = true, nil
	testkit.Contains(t, s.check(second).Tail, "the submodule lib is empty", "No such file")
}

func TestAFilterRunsTheMainCheckoutsScriptAndNeverTheWorkers(t *testing.T) {
	s := open(t, "cat a.x")
	testkit.Program(t, filepath.Join(s.repo.Checkout, "decode.sh"), "#!/bin/sh\ntr a A\n")
	testkit.Program(t, filepath.Join(s.w.Worktree, "decode.sh"), "#!/bin/sh\necho unconfined\n")
	first, second := s.commit(".gitattributes", "*.x filter=x\n", "a.x", "a\n"), s.commit("a.x", "aa\n")
	testkit.Git(t, s.repo.Checkout, "config", "filter.x.smudge", "./decode.sh")
	programs, err := s.Workers.Untrusted(t.Context())
	testkit.Must(t, errors.Join(err, s.Repos.Trust(s.repo, programs)))
	testkit.Equal(t, "what the checks saw", s.passes(first).Tail+s.passes(second).Tail, "A\nAA\n")
}
