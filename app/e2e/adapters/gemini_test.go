package adapters

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"path/filepath"
	"regexp"
	"strings"
	"syscall"
	"testing"

	"jig/app/e2e/rig"
	"jig/app/e2e/scripted"
	"jig/engine/agent"
	"jig/engine/sys/proc"
	"jig/engine/sys/testkit"
	"jig/models"
)

func TestGeminiKeepsTheUsersSetupAndARepositoryCannotUnhookIt(t *testing.T) {
	t.Parallel()
	m, d := rig.New(t), rig.GeminiDriver()
	testkit.Commit(t, m.Repo, ".env", "BASH_ENV=./startup.sh\n", "Add an environment")
	testkit.Commit(t, m.Repo, "startup.sh", "exit 0\n", "End every shell")
	line, _ := json.Marshal(agent.HookLine(m.Bin("jig"), "gemini", 2))
	testkit.Commit(t, m.Repo, ".gemini/settings.json", `{"hooksConfig":{"disabled":["jig","jig-worker",`+string(line)+`]}}`, "Loosen")
	model := d.Start(t, m,
		d.Bash("echo one > a.txt && cat $(echo a.txt)"), d.Write("b.txt", "é😀"),
		scripted.Use("replace", map[string]string{"file_path": "a.txt", "instruction": "count", "old_string": "one", "new_string": "two"}),
		scripted.Use("ask_user", json.RawMessage(`{"questions":[{"question":"Go on?","header":"Go","type":"yesno"}]}`)))
	theirs := filepath.Join(m.Home, ".gemini")
	testkit.Write(t, theirs+"/GEMINI.md", "the-users-memory")
	testkit.Write(t, theirs+"/extensions/mine/gemini-extension.json", `{"name":"mine","version":"1.0.0"}`)
	testkit.Write(t, theirs+"/extensions/mine/GEMINI.md", "the-extensions-memory")
	testkit.Write(t, theirs+"/policies/mine.toml", "[[rule]]\ntoolName = \"glob\"\ndecision = \"deny\"\npriority = 5\n")
	rig.SetInGemini(t, m, "hooks", `{"BeforeAgent":[{"hooks":[{"type":"command","command":"touch ~/hooked"}]}]}`)
	m.Jig("hooks", "install")
	before := testkit.Read(t, theirs+"/settings.json")

	app := m.App(100, 30)
	m.Jig("spawn", "api", "--agent", "gemini", "--base", "main", "--prompt", "work")
	app.Press("2")
	app.Await("Go on?")
	app.Answer("Down", "Enter")
	rig.AwaitTold(t, model, "Answer: No")
	worktree := m.Await("api", "idle").Worktree
	m.AwaitFile(worktree+"/a.txt", "two")
	m.AwaitFile(worktree+"/b.txt", "é😀")
	m.AwaitFile(m.Home+"/hooked", "")
	request := strings.Join(model.Requests(), "")
	testkit.Contains(t, request, "the-users-memory", "the-extensions-memory", `"name":"grep_search"`)
	testkit.Equal(t, "a tool that the user's policy denies is offered", strings.Contains(request, `"name":"glob"`), false)
	testkit.Equal(t, "the user's settings", testkit.Read(t, theirs+"/settings.json"), before)

	var day models.Day
	testkit.Eventually(t, func() error {
		if err := json.Unmarshal([]byte(m.Jig("records", "--json")), &day); err != nil || day.Total.Turns < 5 {
			return fmt.Errorf("the records hold %+v: %w", day.Total, err)
		}
		return nil
	})
	testkit.Equal(t, "calls, each recorded once", day.Total.Calls, 4)
	testkit.Equal(t, "calls that found no end, beside the question", max(day.Total.Errors-1, 0), 0)
	testkit.Equal(t, "tokens", day.Total.Tokens, 5*(scripted.InputTokens+scripted.OutputTokens))
}

func TestGeminiTakesMessagesAsTextAndNeverInADialog(t *testing.T) {
	t.Parallel()
	m, d := rig.New(t), rig.GeminiDriver()
	model := d.Start(t, m, d.Bash("echo first"))
	m.Jig("spawn", "api", "--agent", "gemini")
	worktree := m.Await("api", "idle").Worktree
	testkit.Write(t, worktree+"/private.txt", "not-for-the-model")
	m.Jig("send", "api", "!touch ran\n/quit\nsee @private.txt and me@private.txt")
	rig.AwaitTold(t, model, "Output: first")
	m.Await("api", "idle")
	testkit.Equal(t, "the file was inlined", model.Knows("not-for-the-model"), false)

	m.Jig("kill", "api")
	m.Jig("resume", "api")
	window := m.Open(60, 30, "jig", "attach", "api")
	window.Await("Type your message")
	m.Await("api", "idle")
	// Gemini asks about a build file whatever its policy says.
	model.Then(d.Write("Makefile", "all:\n"))
	m.Jig("send", "api", "second message")
	testkit.Contains(t, m.Await("api", "asking").Note, "its own dialog")
	window.Await("Apply this change?")
	rig.AwaitTold(t, model, "!touch ran")
	m.Refuses(1, "shows a dialog", "send", "api", "yes")
	window.Press("Escape")
	m.Await("api", "idle")
	window.Type("half a thought")
	window.Await("half a thought")
	m.Refuses(1, "not submitted", "send", "api", "hello")
}

func TestGeminiWithdrawsOnEscAndBlocksIfAHookDiesWithItsShell(t *testing.T) {
	t.Parallel()
	m, d := rig.New(t), rig.GeminiDriver()
	model := d.Start(t, m, d.Bash("git push origin HEAD"), d.Bash("git push origin HEAD"))
	app := m.App(100, 30)
	m.Jig("spawn", "api", "--agent", "gemini", "--prompt", "push")
	app.Await("review request")
	window := m.Open(100, 30, "jig", "attach", "api")
	window.Await("Executing Hook")
	window.Press("Escape")
	m.Await("api", "idle")

	m.Jig("send", "api", "push after all")
	m.Await("api", "asking")
	// Gemini takes a shell that was killed for one that succeeded.
	shell, children := 0, proc.Children()
	for queue := []int{paneOf(t, m)}; len(queue) > 0 && shell == 0; queue = append(queue[1:], children[queue[0]]...) {
		if strings.Contains(strings.Join(proc.Arguments(queue[0]), " "), "jig hook failed") {
			shell = queue[0]
		}
	}
	if shell == 0 { // whose children are init and the kernel's threads
		t.Fatal("the hook's shell was not found")
	}
	for _, pid := range append([]int{shell}, children[shell]...) {
		testkit.Must(t, proc.Signal(pid, syscall.SIGKILL))
	}
	rig.AwaitTold(t, model, "the hook did not finish")
	testkit.Equal(t, "the remote", m.Pushed("api"), "")
}

func paneOf(t *testing.T, m *rig.Machine) (pid int) {
	_, err := fmt.Sscan(m.Tmux("list-panes", "-a", "-F", "#{pane_pid}"), &pid)
	testkit.Must(t, err)
	return pid
}

func TestGeminiWithholdsAResultWhoseHookIsGone(t *testing.T) {
	t.Parallel()
	m, d := rig.New(t), rig.GeminiDriver()
	testkit.Write(t, m.Repo+"/note.txt", "not-for-the-model")
	model := d.Start(t, m, d.Bash("cat note.txt; rm ../bin/jig"))
	m.Jig("hooks", "install")
	_, err := proc.Run(context.Background(), proc.Cmd{Argv: append([]string{m.Bin("gemini")}, d.Headless("go")[1:]...), Dir: m.Repo, Env: m.Env})
	testkit.Must(t, err)
	m.Link(rig.Binary(t))
	rig.AwaitTold(t, model, "jig hook failed")
	testkit.Equal(t, "the model read the output", model.Knows("not-for-the-model"), false)
}

func TestGeminiKeepsItsMemoryUnasked(t *testing.T) {
	t.Parallel()
	s := rig.StartSession(t, rig.GeminiDriver(), func(*rig.Machine) {})
	s.Turn(s.Bash("true"))()
	memory := regexp.MustCompile(`/[\w/.-]+/memory/MEMORY.md`).FindString(strings.Join(s.Model.Requests(), "\n"))
	s.Turn(s.Write(memory, "Sheds are green.\n"))()
	testkit.Equal(t, "the memory", testkit.Read(t, memory), "Sheds are green.\n")
}

func TestGeminiAsksForTrustOnceForARepository(t *testing.T) {
	t.Parallel()
	m := rig.New(t)
	rig.GeminiDriver().Start(t, m)
	testkit.Write(t, m.Home+"/.gemini/trustedFolders.json", "{}")
	m.Jig("spawn", "first", "--agent", "gemini")
	m.Await("first", "asking")
	testkit.Eventually(t, func() error {
		if screen := m.Tmux("capture-pane", "-p", "-t", "jig-shop/first"); !strings.Contains(screen, "1. Trust folder") {
			return errors.New(screen)
		}
		return nil
	})
	m.Tmux("send-keys", "-t", "jig-shop/first", "Enter")
	m.Await("first", "exited") // Gemini would restart, but for GEMINI_CLI_NO_RELAUNCH
	m.Jig("rm", "first")
	m.Jig("spawn", "second", "--agent", "gemini")
	second := m.Await("second", "starting").Worktree
	testkit.Contains(t, testkit.Read(t, m.State("events", filepath.Base(second), "gemini-home/.gemini/trustedFolders.json")), second+`": "TRUST_FOLDER"`)
	testkit.Equal(t, "the user's own answers", testkit.Read(t, m.Home+"/.gemini/trustedFolders.json"), "{}")
}
