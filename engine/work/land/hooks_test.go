package land_test

import (
	"errors"
	"path/filepath"
	"strings"
	"testing"

	"jig/engine/sys/fspath"
	"jig/engine/sys/proc"
	"jig/engine/sys/testkit"
	"jig/models"
)

func TestHooksRunInTheSandboxAndCanOnlyRefuse(t *testing.T) {
	for _, folder := range []string{".git/hooks", ".husky/_"} {
		t.Run(folder, func(t *testing.T) {
			s := open(t, "")
			a, b, c := s.worker("a", "a", "a\n"), s.worker("b", "b", "TODO\n"), s.worker("c", "c", "c\n")
			if folder != ".git/hooks" {
				s.git("config", "core.hooksPath", folder)
				s.write(s.root, folder+"/.gitignore", "*\n")
			}
			trace := filepath.Join(s.root, "ran-outside")
			hook := func(name, script string) {
				testkit.Program(t, filepath.Join(s.root, folder, name), "#!/bin/sh\ntouch "+proc.Quote(trace)+" 2>/dev/null\n"+script+"\n")
			}
			hook("pre-commit", "git diff --cached | grep TODO && exit 1; echo edited > a; git add a")
			hook("commit-msg", `grep -q 'Add c' "$1" && { echo no c; exit 1; }; echo edited > "$1"`)
			for _, name := range []string{"post-commit", "post-merge", "post-checkout", "reference-transaction"} {
				hook(name, "")
			}
			outcomes := s.expect(s.plan("", a, b, c), "Landed a", "refused by the pre-commit hook. Its agent is told", "refused by the commit-msg hook")
			testkit.Contains(t, s.letter(b), "+TODO")
			testkit.Contains(t, outcomes[2].Output, "no c")
			s.hasSubjects("Start", "Add a")
			testkit.Equal(t, "a", s.git("show", "main:a"), "a")
			testkit.Equal(t, "a hook wrote outside the sandbox", fspath.Exists(trace), false)
		})
	}
}

func TestUncommittedChangesAreCommittedAsTheyWereSeen(t *testing.T) {
	s := open(t, "")
	a := s.worker("a", "a", "a\n")
	testkit.Program(t, filepath.Join(s.root, ".git/hooks/pre-commit"), "#!/bin/sh\n! git diff --cached | grep TODO\n")
	commit := func(c models.Candidate) error { return s.Landings.Commit(t.Context(), c, "Finish a", nil) }
	s.write(a.Worktree, "a", "TODO\n", "new", "n\n", "README.md", "")
	seen := s.plan("", a).Candidates[0]
	testkit.Refused(t, commit(seen), "the pre-commit hook refuses")
	s.write(a.Worktree, "a", "done\n")
	testkit.Refused(t, commit(seen), "has changed since you looked")
	testkit.Must(t, commit(s.plan("", a).Candidates[0]))
	testkit.Equal(t, "its status", s.gitIn(a.Worktree, "status", "--porcelain", "--branch"), "## a")
	s.lands(a)
	testkit.Equal(t, "files", s.git("ls-files"), "a\nnew")
}

func TestEveryCommitThatLandsIsSigned(t *testing.T) {
	s := open(t, noneBroken)
	keygen, key := testkit.Need(t, "ssh-keygen", "install openssh-client"), filepath.Join(s.Dirs.Home, "key")
	_, err := proc.Run(t.Context(), proc.Cmd{Argv: []string{keygen, "-q", "-t", "ed25519", "-N", "", "-f", key}})
	testkit.Must(t, err)
	testkit.Write(t, key+".allowed", "* "+testkit.Read(t, key+".pub"))
	a, b, c, d := s.worker("a", "a", "a\n"), s.worker("b", "b", "b\n"), s.worker("c", "c", "c\n"), s.worker("d", "d", "d\n")
	s.commit(a.Worktree, "Mend a", "a", "aa\n")
	for name, value := range map[string]string{"commit.gpgsign": "true", "gpg.format": "ssh", "user.signingkey": key + ".none", "gpg.ssh.allowedSignersFile": key + ".allowed"} {
		s.git("config", name, value)
	}
	s.stops(s.plan("", a), "git could not sign")
	s.git("config", "user.signingkey", key)
	s.expect(s.plan(models.Rebase, a), "Landed")
	s.expect(s.plan(models.Merge, b), "Landed")

	s.git("config", "gpg.ssh.program", keygen)
	_, err = s.Landings.Plan(t.Context(), []string{c.ID}, "")
	if !errors.As(err, new(*models.UntrustedError)) {
		t.Fatalf("got %v", err)
	}
	programs, err := s.Workers.Untrusted(t.Context())
	testkit.Must(t, errors.Join(err, s.Repos.Trust(s.Repos.Here(), programs)))
	s.lands(c, d)
	testkit.Equal(t, "signatures", strings.Fields(s.git("log", "--first-parent", "--format=%G?")), strings.Fields("G G G G G N"))
	s.hasStatus("")
}

func TestASetUpThatFailsBeforeTheHooksShowsItsOutput(t *testing.T) {
	s := open(t, "")
	a := s.worker("a", "a", "a\n")
	s.configure("", "worktree.on_create = 'echo no packages; false'\n")
	testkit.Program(t, filepath.Join(s.root, ".git/hooks/pre-commit"), "#!/bin/sh\n")
	s.stops(s.plan("", a), "no packages")
}

func TestAChangeToAFiltersScriptAlwaysAsks(t *testing.T) {
	s := open(t, "")
	s.commit(s.root, "Add a filter", "tools/decode.sh", "cat\n")
	a := s.worker("a", "tools/decode.sh", "tac\n")
	s.git("config", "filter.x.smudge", "sh tools/decode.sh")
	programs, err := s.Workers.Untrusted(t.Context())
	testkit.Must(t, errors.Join(err, s.Repos.Trust(s.Repos.Here(), programs)))
	s.expect(s.plan("", a), "changes the guarded tools/decode.sh")
}
