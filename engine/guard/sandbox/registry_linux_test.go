package sandbox

import (
	"fmt"
	"slices"
	"testing"

	"jig/engine/sys/testkit"
)

func TestLoginsAreHiddenWhereverAVariableOrTheCheckoutKeepsThem(t *testing.T) {
	w := newWorld(t)
	w.env = append(w.env, "CARGO_HOME="+w.home(".moved/cargo"), "GRADLE_USER_HOME="+w.home(".moved/gradle"), "npm_config_userconfig="+w.home(".moved/npmrc"))
	for name, text := range map[string]string{
		".moved/cargo/credentials.toml": "[registry]\ntoken = '%s'\n", ".moved/gradle/gradle.properties": "kept=1\nrepoPassword=%s\n",
		".moved/npmrc": "kept=2\n_auth=%s\n", "src/app/.npmrc": "kept=3\n//r.test/:_authToken=%s\n", ".config/go/env": "kept=https://me:%s@4\n",
		".config/pnpm/auth.ini": "//r.test/:_authToken=%s\n", ".local/share/uv/credentials/credentials.toml": "password = '%s'\n",
	} {
		testkit.Write(t, w.home(name), fmt.Sprintf(text, planted))
	}
	same(t, w.ok(`grep -rhe kept= -e planted ~/.moved ~/.config/go ~/.config/pnpm ~/.local/share/uv ~/src/app/.npmrc | sort`), "kept=1\nkept=2\nkept=3\nkept=https://4")
	if texts, _ := w.SecretFiles(t.Context(), w.env); !slices.Contains(texts, "kept=3\n//r.test/:_authToken="+planted+"\n") {
		t.Error("the checkout's login would not be redacted")
	}
	testkit.Commit(t, w.Checkout, ".yarnrc.yml", "# Ours\n", "Yarn")
	same(t, w.ok(`git -C ~/src/app status --porcelain -uno`), "")
	w.Lent = []string{"cargo"}
	testkit.Contains(t, w.exec(t.Context(), Command{}, `cat $CARGO_HOME/credentials.toml`).out, planted)
}
