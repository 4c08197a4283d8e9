package check_test

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"jig/engine/sys/testkit"
)

func TestAResultBelongsToItsTree(t *testing.T) {
	s := open(t, "cat answer; grep -q yes answer")
	bad, good := s.commit("answer", "no\n"), s.commit("answer", "yes\n")
	if res := s.check(bad); res.Passed || res.Cached || res.Why != "exited with 1" || res.Tail != "no\n" {
		t.Errorf("got %+v", res)
	}
	if s.passes(good).Cached || !s.passes(s.commit()).Cached || !s.check(bad).Cached {
		t.Error("each tree should be checked once, whatever its commit")
	}
	s.configure("true", "")
	if s.passes(bad).Cached {
		t.Error("another command's result was reused")
	}
}

func TestGitAndItsHooksWorkInTheScratchFolderAndChangeNothingElse(t *testing.T) {
	s := open(t, "")
	hook := filepath.Join(s.repo.GitDir, "hooks/pre-commit")
	job := s.commit("a", "a\n")
	testkit.Git(t, s.repo.Checkout, "tag", "v1")
	testkit.Write(t, hook, "#!/bin/sh\necho hooked in $(git describe --tags)\n")
	testkit.Must(t, os.Chmod(hook, 0o755))
	var out strings.Builder
	job.Output = &out
	before := testkit.Git(t, s.repo.Checkout, "for-each-ref") + testkit.Git(t, s.repo.Checkout, "worktree", "list")
	testkit.Must(t, s.Checks.Confined(t.Context(), job, func(_ string, run func([]string) (int, error)) error {
		code, err := run([]string{"sh", "-ec", `test -z "$(git status --porcelain)"; git fsck; git switch -qc other; git commit --allow-empty -qm x`})
		if code != 0 {
			t.Errorf("exit code %d", code)
		}
		return err
	}))
	testkit.Contains(t, out.String(), "hooked in v1-1-g")
	if after := testkit.Git(t, s.repo.Checkout, "for-each-ref") + testkit.Git(t, s.repo.Checkout, "worktree", "list"); after != before {
		t.Errorf("the repository has changed:\n%s", after)
	}
}
