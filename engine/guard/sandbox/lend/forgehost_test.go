package lend

import (
	"testing"

	"jig/engine/sys/testkit"
)

func TestATokenThatIsTiedToNoHostGoesOnlyToTheUsers(t *testing.T) {
	w := newWorld(t)
	w.install("gh", `echo "token: ${GH_ENTERPRISE_TOKEN:+set}."`)
	testkit.Git(t, w.repo, "config", "remote.origin.url", "git@forge.test:shop/app.git")
	w.env, w.seen = append(w.env, "GH_ENTERPRISE_TOKEN="+password), false
	w.run("gh api repos/a/b/contents/a.go && gh pr view https://forge.test/a/b/pull/1 && gh pr list -R github.com/a/b").succeeds().prints("token: set.\ntoken: set.\ntoken: set.")
	for _, line := range []string{
		"gh api --hostname other.test user", "gh api https://forge.test@other.test/a", "gh pr list -Rother.test/a/b", "GH_REPO=other.test/a/b gh pr list",
	} {
		w.run(line).refused("would go to other.test").prints("token: .")
	}
}
