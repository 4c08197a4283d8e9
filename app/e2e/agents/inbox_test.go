package agents

import (
	"encoding/json"
	"fmt"
	"path/filepath"
	"strings"
	"testing"

	"jig/app/e2e/rig"
	"jig/app/e2e/scripted"
	"jig/engine/sys/fspath"
	"jig/engine/sys/testkit"
)

func TestTheListTellsHowEachTurnEnded(t *testing.T) {
	t.Parallel()
	m := rig.New(t)
	testkit.Commit(t, m.Repo, "check.sh", "echo 1 test failed; exit 1\n", "Add a check")
	testkit.Git(t, m.Repo, "push", "-q", "origin", "main")
	told := filepath.Join(m.Home, "told")
	m.Configure(fmt.Sprintf("notify.exec = 'cat >> %s'\nnotify.events = ['turn_done']\n", told))
	claude, codex, gemini, pi := rig.ClaudeDriver(), rig.CodexDriver(), rig.GeminiDriver(), rig.PiDriver()
	all := map[string]*scripted.Model{
		"claude": claude.Start(t, m, claude.Bash("(echo; echo; echo) > a.txt"), scripted.Say("I renamed **14** call sites with "+rig.Planted+".\n\nRename the rest too?")),
		"codex":  codex.Start(t, m, codex.Bash("sh check.sh"), scripted.Say("One test still fails.")),
		"gemini": gemini.Start(t, m, scripted.Say("The docs are written.")),
		"pi":     pi.Start(t, m, scripted.Say("The cache is in.")),
	}
	wide, narrow := m.App(150, 42), m.App(36, 40)
	for name := range all {
		m.Jig("spawn", name+"-1", "--agent", name, "--prompt", "go")
	}
	wide.Await("? claude-1 • question", "+3 -0", "✗ codex-1 • failing", "○ gemini-1 • idle", "○ pi-1 • idle")
	narrow.Await("? claude-1 •", "+3 -0 new question", "✗ codex-1 •", "codex failing", "○ gemini-1 •", "○ pi-1 •", "•4")
	for _, app := range []*rig.Terminal{wide, narrow} {
		app.Await("Rename the rest too?", "One test still fails.", "The docs are written.", "The cache is in.")
	}
	testkit.Contains(t, m.Jig("ps", "--summary"), "?1", "✗1", "○2", "•4")
	m.AwaitFile(told, `"worker":"claude-1","text":"has a question"`)
	for name := range all {
		row := rig.AwaitRow(t, m, name+"-1", func(r rig.Row) bool { return r.Usage.Output > 0 })
		testkit.Equal(t, name+" is idle and unread, and names its model", row.State == "idle" && row.Unread && row.Model != "", true)
		testkit.Equal(t, name+" says what its context holds", row.Usage.Window > 0, name != "gemini")
		testkit.Equal(t, name+" says what it cost", row.Usage.Cost > 0, name == "pi")
	}

	wide.Press("/")
	wide.Type("question")
	wide.Press("Enter")
	wide.Await("I renamed 14 call sites with [redacted:", "Press m to reply")
	rig.AwaitRow(t, m, "claude-1", func(r rig.Row) bool { return !r.Unread })
	wide.Press("m")
	wide.Await("Message to claude-1", "Rename the rest too?")
	wide.Type("yes, all of them")
	wide.Press("Enter")
	rig.AwaitTold(t, all["claude"], "yes, all of them")
	wide.Press("Escape")
	wide.Await("gemini-1")

	t.Run("an error of the API shows", func(t *testing.T) {
		for name, model := range all {
			model.Then(scripted.Refuse(400, "Limit reached; it resets at 15:05"))
			m.Await(name+"-1", "idle")
			m.Jig("send", name+"-1", "go on")
		}
		for name := range all {
			rig.AwaitRow(t, m, name+"-1", func(r rig.Row) bool { return r.Ending == "error" && strings.Contains(r.Note, "resets at 15:05") })
			wide.Await("✗ " + name + "-1 • API error")
		}
	})
}

func TestBackgroundWorkIsNotIdle(t *testing.T) {
	const wait = "sh wait.sh"
	for _, c := range []struct {
		rig.Driver
		background scripted.Step
	}{
		{rig.ClaudeDriver(), scripted.Use("Bash", map[string]any{"command": wait, "run_in_background": true})},
		{rig.CodexDriver(), scripted.Use("exec_command", map[string]any{"cmd": wait, "yield_time_ms": 250})},
		{rig.GeminiDriver(), scripted.Use("run_shell_command", map[string]any{"command": wait, "is_background": true})},
	} {
		t.Run(c.Agent, func(t *testing.T) {
			t.Parallel()
			m := rig.New(t)
			testkit.Commit(t, m.Repo, "wait.sh", "touch began; until [ -e over ]; do sleep 0.1; done\n", "Add a script")
			testkit.Git(t, m.Repo, "push", "-q", "origin", "main")
			c.Start(t, m, c.background, scripted.Say("It is running."))
			m.Jig("spawn", "api", "--agent", c.Agent, "--prompt", "go")
			row := rig.AwaitRow(t, m, "api", func(r rig.Row) bool { return r.Said == "It is running." && fspath.Exists(r.Worktree+"/began") })
			m.Await("api", "running")
			testkit.Write(t, row.Worktree+"/over", "")
			m.Await("api", "idle")
		})
	}
}

func TestAHugeMessageIsCutAndStaysText(t *testing.T) {
	t.Parallel()
	m := rig.New(t)
	inside := m.In(m.Sleeper("api").Worktree)
	inside.Setenv("JIG_WORKER_ID", filepath.Base(inside.Dir))
	stop, _ := json.Marshal(map[string]string{
		"hook_event_name": "Stop", "session_id": "s", "cwd": inside.Dir,
		"last_assistant_message": strings.Repeat("\x1b]0;title\a > - ", 70_000) + "\n\nThe very end.",
	})
	testkit.Equal(t, "the hook's exit code", inside.Run(string(stop), "hook", "claude").Code, 0)
	m.App(150, 42).Await("[Message]", `\x1b]0;title\x07`, "The very end.")
	testkit.Equal(t, "the row is short", len([]rune(m.Await("api", "idle").Said)), 300)
}
