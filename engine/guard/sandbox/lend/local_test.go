package lend

import (
	"path/filepath"
	"testing"

	"jig/engine/sys/testkit"
)

func TestGitUpdatesAGuardedFileHoweverItIsReached(t *testing.T) {
	w := newWorld(t).withCLIs()
	w.overSSH()
	w.spec.GuardedNames = []string{".envrc"}
	w.global("gpg.format", "ssh")
	w.global("user.signingKey", w.home+"/.ssh/id_ed25519")
	testkit.Commit(t, w.repo, ".envrc", "one\n", "Direnv")
	w.upstream(".envrc", "two\n")
	w.run("git pull -q --ff-only origin main && cat .envrc").succeeds().prints("two")

	w.git("branch", "theirs", "HEAD~")
	w.env = append(w.env, "GH_TOKEN="+password)
	w.install("gh", "git checkout -q theirs")
	w.script(w.repo+"/.git/hooks/post-checkout", pry)
	w.run("gh pr checkout 1 && cat .envrc").succeeds().prints("pried\none").leaksNothing()

	testkit.Commit(t, w.repo, "mine", "", "Mine")
	w.run(`GIT_SEQUENCE_EDITOR='echo edited' git rebase -q -i -S main && cat .envrc && git cat-file commit HEAD`).
		succeeds().prints("edited").prints("two").prints("SSH SIGNATURE").leaksNothing()
}

func TestASubmoduleComesFromAFolderIfTheUserAllowsThat(t *testing.T) {
	w := newWorld(t)
	w.global("protocol.file.allow", "always")
	w.git("-c", "protocol.file.allow=always", "submodule", "add", "-q", testkit.Repo(t, filepath.Join(w.home, "library")), "library")
	w.git("commit", "-qm", "Library")
	w.git("clone", "-q", w.repo, w.home+"/.cache/copy")
	w.run("git -C ~/.cache/copy submodule update -q --init && ls ~/.cache/copy/library").succeeds().prints("README.md")
}
