package git_test

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"jig/engine/sys/git"
	"jig/engine/sys/testkit"
	"jig/models"
)

func (f *fixture) lookEverywhere() {
	f.t.Helper()
	_, progress := f.client.Progress(f.t.Context(), f.dir, "main")
	_, push := f.client.PushPreview(f.t.Context(), f.dir, []string{"git", "push", "origin", "HEAD"})
	_, changes := f.changes()
	testkit.Must(f.t, errors.Join(progress, push, changes))
}

// changes compares the worktree's files with its last commit.
func (f *fixture) changes() (p models.Preview, err error) {
	h, err := f.client.Open(f.t.Context(), f.dir)
	if err != nil {
		return p, err
	}
	s, err := h.Snapshot(f.t.Context())
	if err == nil {
		err = h.DiffTrees(f.t.Context(), &p, s.Head, s.Tree)
	}
	return p, err
}

func (f *fixture) checkOut() error {
	h, err := f.client.Open(f.t.Context(), f.dir)
	if err == nil {
		_, err = h.Run(f.t.Context(), git.Cmd{Args: []string{"read-tree", "--reset", "-u", "HEAD"}, Checkout: true})
	}
	return err
}

func TestLookingRunsNothingThatTheRepositoryNames(t *testing.T) {
	f := setUp(t)
	f.commit(".gitattributes", "a filter=one diff=text\nb filter=x=y diff=command\nc filter=long\n", "Attributes")
	for _, file := range []string{"a", "b", "c"} {
		f.commit(file, "old\n", "Add "+file)
		f.write(file, "new\n")
	}
	f.plant("post-index-change")
	f.git("config", "core.hooksPath", filepath.Join(f.root, "planted"))
	f.git("config", "log.showSignature", "true")
	f.git("config", "filter.one.required", "true")
	for _, key := range []string{
		"core.fsmonitor", "core.pager", "pager.log", "diff.external", "diff.text.textconv", "diff.command.command",
		"filter.one.clean", "filter.x=y.clean", "filter.long.process", "gpg.program", "core.sshCommand",
	} {
		f.git("config", key, f.plant(strings.ReplaceAll(key, "=", "")))
	}
	f.lookEverywhere()
	if ran := f.ran(); ran != "" {
		t.Fatalf("ran:\n%s", ran)
	}
	f.git("hash-object", "a")
	testkit.Contains(t, f.ran(), "filter.one.clean") // plain git does run them
}

func TestASubmodulesProgramsDoNotRunEither(t *testing.T) {
	f := setUp(t)
	f.git("-c", "protocol.file.allow=always", "submodule", "add", "-q", f.origin, "lib")
	f.git("commit", "-qm", "Add lib")
	lib := filepath.Join(f.dir, "lib")
	f.write(".git/modules/lib/info/attributes", "* filter=inner diff=inner\n")
	f.write("lib/README.md", "HELLO\n")
	f.git("config", "diff.submodule", "diff")
	f.git("config", "status.submoduleSummary", "true")
	for _, key := range []string{"filter.inner.clean", "diff.inner.textconv", "core.fsmonitor"} {
		testkit.Git(t, lib, "config", key, f.plant(key))
	}
	f.lookEverywhere()
	if p, err := f.client.Progress(t.Context(), f.dir, "main"); err != nil || !p.Dirty || f.ran() != "" {
		t.Fatalf("progress %+v, %v; ran %q", p, err, f.ran())
	}
}

func TestACheckoutWaitsForTrustInTheExactText(t *testing.T) {
	f := setUp(t)
	f.commit(".gitattributes", "README.md filter=crypt\n", "Attributes")
	smudge := f.plant("smudge")
	f.git("config", "filter.crypt.smudge", smudge)
	f.write("README.md", "")
	var refused *git.UntrustedError
	if err := f.checkOut(); !errors.As(err, &refused) || f.ran() != "" {
		t.Fatalf("got %v; ran %q", err, f.ran())
	}
	testkit.Contains(t, refused.Error(), "filter.crypt.smudge", "jig trust")
	programs, err := f.client.Untrusted(t.Context(), f.dir)
	if err != nil || len(programs) != 1 || programs[0].Text != smudge || programs[0].File != f.dir+"/.git/config" {
		t.Fatalf("untrusted: %+v, %v", programs, err)
	}
	loc, _ := git.Locate(f.dir)
	testkit.Must(t, f.dirs.Trust(loc.Repo, programs[0]))
	testkit.Must(t, f.checkOut())
	testkit.Contains(t, f.ran(), "smudge")

	f.git("config", "filter.crypt.smudge", smudge+" --more")
	if err := f.checkOut(); !errors.As(err, &refused) {
		t.Fatalf("a changed text gave %v", err)
	}
}

func TestOnlyWhatCannotBeSwitchedOffNeedsTrust(t *testing.T) {
	f := setUp(t)
	testkit.Write(t, f.root+"/home/.config/git/config", "[credential]\nhelper = store\n[filter \"mine\"]\nclean = cat\n")
	f.write(".git/config", testkit.Read(t, f.dir+"/.git/config")+`
[core]
	hooksPath = .husky/_
	editor = vim
	sshCommand = ssh -i key
[filter "lfs"]
	clean = git-lfs clean -- %f
	smudge = git-lfs smudge -- %f
	process = git-lfs filter-process
[lfs "extension.zip"]
	clean = zip
[CREDENTIAL "https://example.com"]
	Helper = !sh
[url "https://example.org/"]
	insteadOf = https://example.com/
[alias]
	go = !sh
`)
	programs, err := f.client.Untrusted(t.Context(), f.dir)
	var keys []string
	for _, p := range programs {
		keys = append(keys, p.Key)
	}
	want := []string{"core.sshcommand", "lfs.extension.zip.clean", "credential.https://example.com.helper", "url.https://example.org/.insteadof"}
	if err != nil || !slices.Equal(keys, want) {
		t.Fatalf("got %q, %v", keys, err)
	}
}

func TestTheAuditNoticesEveryWayThatConfigChanges(t *testing.T) {
	const program = "[core]\nsshCommand = x\n"
	for name, change := range map[string]func(*fixture){
		"an include appears":  func(f *fixture) { f.write("absent.cfg", program) },
		"worktree config":     func(f *fixture) { f.write(".git/config.worktree", program) },
		"the branch switches": func(f *fixture) { f.git("switch", "-q", "main") },
		"same size and time": func(f *fixture) {
			info, err := os.Stat(f.dir + "/present.cfg")
			testkit.Must(f.t, err)
			f.write("present.cfg", program)
			testkit.Must(f.t, os.Chtimes(f.dir+"/present.cfg", info.ModTime(), info.ModTime()))
		},
	} {
		t.Run(name, func(t *testing.T) {
			f := setUp(t)
			f.write("present.cfg", strings.Replace(program, "ssh", "abc", 1))
			f.write("main.cfg", program)
			f.write(".git/config", "[core]\nrepositoryFormatVersion = 1\n[extensions]\nworktreeConfig\n"+
				"[include]\npath = ../absent.cfg\npath = ../present.cfg\n[includeIf \"onbranch:main\"]\npath = ../main.cfg\n")
			for range 3 {
				testkit.Must(t, f.checkOut())
			}
			change(f)
			if programs, err := f.client.Untrusted(t.Context(), f.dir); err != nil || len(programs) != 1 {
				t.Fatalf("got %+v, %v", programs, err)
			}
		})
	}
}

func TestProgramsAreNotTakenFromTheWorktree(t *testing.T) {
	f := setUp(t)
	f.commit(".gitattributes", "README.md filter=lfs\n", "Attributes")
	f.git("config", "filter.lfs.clean", "git-lfs clean -- %f")
	f.write("README.md", "HELLO\n")
	testkit.Must(t, errors.Join(os.Mkdir(f.dir+"/bin", 0o755), os.Rename(f.plant("git-lfs"), f.dir+"/bin/git-lfs")))
	t.Setenv("PATH", f.dir+"/bin:"+os.Getenv("PATH"))
	f.lookEverywhere()
	testkit.Must(t, os.Rename(f.plant("git"), f.dir+"/bin/git"))
	if _, err := f.client.Progress(t.Context(), f.dir, "main"); err == nil || f.ran() != "" {
		t.Fatalf("got %v; ran %q", err, f.ran())
	}
}

func TestMissingGitSaysWhatToInstall(t *testing.T) {
	f := setUp(t)
	t.Setenv("PATH", f.root)
	_, err := f.client.Progress(t.Context(), f.dir, "main")
	if err == nil || !strings.Contains(err.Error(), "install git") {
		t.Fatal(err)
	}
}

func TestAFilterRunsTheMainCheckoutsCopyOfItsScript(t *testing.T) {
	f := setUp(t)
	f.commit("filter.sh", "cat\n", "Add a filter")
	f.commit(".gitattributes", "README.md filter=own\n", "Use it")
	ran := filepath.Join(f.root, "ran")
	f.git("worktree", "add", "-q", "-b", "api", filepath.Join(f.root, "api"))
	f.dir = filepath.Join(f.root, "api")
	f.write("filter.sh", "touch "+ran+"; cat\n")
	for i, command := range []string{"sh filter.sh", `sh \"$(git rev-parse --show-toplevel)/filter.sh\"`} {
		testkit.Write(t, f.root+"/home/.gitconfig", "[filter \"own\"]\nrequired\nclean = "+command+"\n")
		f.write("README.md", fmt.Sprintln("edit", i))
		f.lookEverywhere()
		if _, err := os.Stat(ran); err == nil {
			t.Errorf("%s ran the worktree's copy", command)
		}
	}
}
