package e2e

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"jig/app/e2e/rig"
	"jig/assets"
	"jig/engine/sys/testkit"
)

// manualsTmuxConf is the block that the manual says to put in ~/.tmux.conf.
func manualsTmuxConf(t *testing.T) string {
	page, err := assets.Docs.ReadFile("docs/app.md")
	testkit.Must(t, err)
	_, block, found := strings.Cut(string(page), "```tmux\n")
	if !found {
		t.Fatal("app.md has no lines for tmux")
	}
	block, _, _ = strings.Cut(block, "```")
	return block
}

// asker spawns a worker that asks to push once it is sent a line, and prints the reply.
func asker(m *rig.Machine, name string) {
	m.Jig("spawn", name, "--", "sh", "-c", `read go; printf %s "$0" | jig hook claude > "$1"; exec cat`,
		m.Bash("git push origin "+name), filepath.Join(m.Root, name+".reply"))
}

func TestTheManualsStatusLineAndPopupWork(t *testing.T) {
	t.Parallel()
	m := rig.New(t)
	m.Configure("[keys.approvals]\nallow = \"enter\"\n")
	testkit.Write(t, filepath.Join(m.Home, ".tmux.conf"), manualsTmuxConf(t))
	screen := m.In(m.Home).Open(100, 30, "tmux", "-u", "new-session", "-s", "work", "sh")
	screen.Await("[work]")
	m.Tmux("set", "-g", "status-interval", "1")
	m.Open(80, 24, "jig", "daemon", "start").Await("started")

	asker(m, "api")
	asker(m.In(testkit.Repo(t, filepath.Join(m.Root, "blog"))), "feed")
	screen.Await("●2")
	m.Jig("send", "feed", "go")
	screen.Await("◆1 ●1")
	m.Jig("send", "api", "go")
	screen.Await("◆2")

	screen.Press("C-b", "A")
	screen.Await("feed · blog", "git push origin feed", "enter allow")
	screen.Answer("Enter")
	m.AwaitFile(filepath.Join(m.Root, "feed.reply"), `"allow"`)
	screen.Await("api · shop")
	screen.Answer("n")
	m.AwaitFile(filepath.Join(m.Root, "api.reply"), `"deny"`)
	screen.AwaitGone("Approvals", "◆")

	screen.Press("C-b", "A")
	screen.Await("Nothing is waiting")
	screen.Press("Escape")
	screen.AwaitGone("Approvals")
}

func TestTheSummaryNeedsNoProgramAndNamesNoWorker(t *testing.T) {
	t.Parallel()
	m := rig.New(t)
	testkit.Equal(t, "the summary of nothing", string(m.Run("", "ps", "--summary").Stdout), "")
	if _, err := os.Stat(m.State()); err == nil {
		t.Error("it made the state folder")
	}
	m.Sleeper("api")
	m.Sleeper("done")
	m.Jig("kill", "done")

	alone := m.In(testkit.Repo(t, filepath.Join(m.Root, "blog")))
	alone.Env = append([]string(nil), m.Env...)
	spies, ran := filepath.Join(m.Root, "spies"), filepath.Join(m.Root, "ran")
	for _, program := range []string{"git", "tmux"} {
		testkit.Program(t, filepath.Join(spies, program), "#!/bin/sh\n: > "+ran+"\n")
	}
	alone.Setenv("PATH", spies)
	res := alone.Run("", "ps", "--summary")
	testkit.Equal(t, "the summary", string(res.Stdout)+string(res.Stderr), "●1\n")
	if _, err := os.Stat(ran); err == nil {
		t.Error("it started git or tmux")
	}
}
