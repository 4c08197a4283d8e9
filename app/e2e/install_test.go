package e2e

import (
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"testing"

	"jig/app/e2e/rig"
	"jig/engine/sys/testkit"
)

func TestJigNeedsNothingOfItsCheckout(t *testing.T) {
	if runtime.GOOS != "linux" {
		t.Skip("only bubblewrap can hide the checkout")
	}
	t.Parallel()
	m := rig.Bare(t)
	bwrap := testkit.Need(t, "bwrap", "install bubblewrap")
	// The tests hold a capability, to raise loopback, and bubblewrap wants a caller with none.
	setpriv := testkit.Need(t, "setpriv", "install util-linux")
	away := func(script string) *rig.Terminal {
		return m.Open(110, 30, setpriv, "--ambient-caps=-all", bwrap, "--dev-bind", "/", "/", "--tmpfs", rig.Module(), "sh", "-c", script, m.Bash("git push"))
	}
	away(`ls "`+rig.Module()+`/go.mod"; jig docs keys | head -1; printf %s "$0" | jig hook claude`).
		Await("No such file", "# Keys", `"deny"`, "[exit 0]")
	m.Configure("keys.app.quit = \"Q\"")
	demo := away("jig demo")
	demo.Await("◆ jwt-auth")
	demo.Press("Q")
	demo.Await("[exit 0]")
}

func TestCompletionOffersWhatACommandCanActOn(t *testing.T) {
	t.Parallel()
	m := rig.New(t)
	blog := m.In(testkit.Repo(t, filepath.Join(m.Root, "blog")))
	for _, name := range []string{"api", "done", "gone"} {
		m.Sleeper(name)
	}
	blog.Jig("spawn", "api", "--", "cat")
	blog.Jig("spawn", "feed", "--", "cat")
	m.Jig("kill", "done")
	m.Jig("rm", "gone")
	m.Jig("ticket", "ENG-7")
	watch := strings.TrimSpace(m.Jig("watch", "add", "file", "ready"))
	testkit.Program(t, m.Bin("codex"), "#!/bin/sh\n")

	for line, want := range map[string]string{
		"attach ":          "api blog/api feed",
		"attach s":         "shop/api",
		"attach api ":      "",
		"kill ":            "api blog/api blog/feed",
		"rm d":             "done",
		"resume ":          "done",
		"restore ":         "gone",
		"spawn ":           "",
		"spawn x --agent ": "codex",
		"ticket E":         "ENG-7",
		"ticket close ":    "ENG-7",
		"watch stop ":      watch,
		"watch resume ":    "",
		"watch add p":      "port pr",
		"docs ke":          "keys",
		"profile ":         "auto none",

		"watch add port 80 --worker f": "feed",
	} {
		words := strings.Fields(m.Jig(append([]string{"__completeNoDesc"}, strings.Split(line, " ")...)...))
		testkit.Equal(t, "the words after "+line, strings.Join(words, " "), strings.TrimSpace(want+" :4")) // 4: no file names
	}
}

func TestBashCompletesAWorkersName(t *testing.T) {
	const library = "/usr/share/bash-completion/bash_completion"
	if _, err := os.Stat(library); err != nil {
		testkit.Need(t, "bash-completion", "install it")
	}
	t.Parallel()
	m := rig.New(t)
	m.Sleeper("fix-login")
	m.In(testkit.Repo(t, filepath.Join(m.Root, "my blog"))).Jig("spawn", "feed", "--", "cat")
	rc := filepath.Join(m.Home, ".bashrc")
	testkit.Write(t, rc, "source "+library+"\nsource <(jig completion bash)\nPS1='ready> '\n")
	shell := m.Open(100, 20, "bash", "--rcfile", rc)
	shell.Await("ready>")
	shell.Press("jig kill fi", "Tab", "Enter")
	shell.Await("Stopped fix-login")
	shell.Press("jig kill m", "Tab", "Enter")
	shell.Await("Stopped feed")
}
