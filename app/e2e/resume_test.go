package e2e

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"jig/app/e2e/rig"
	"jig/app/e2e/scripted"
	"jig/engine/sys/testkit"
)

func sortedLines(text string) string {
	return strings.Join(slices.Sorted(strings.SplitSeq(strings.TrimSpace(text), "\n")), "; ")
}

func TestResumeAllContinuesThoseThatWereCutOff(t *testing.T) {
	t.Parallel()
	m := rig.New(t)
	busy, idle := claudeDriver().start(t, m, scripted.Hang(), scripted.Say("went on")), piDriver().start(t, m, scripted.Say("all done"))
	m.Jig("spawn", "busy", "--agent", "claude", "--prompt", "the long task")
	m.Jig("spawn", "idle", "--agent", "pi", "--prompt", "the short task")
	m.Sleeper("server")
	m.Sleeper("stopped")
	lost := m.Sleeper("lost")
	m.Jig("spawn", "finished", "--", "sh", "-c", "exit 3")
	m.Jig("kill", "stopped")
	m.Await("finished", "exited")
	awaitTold(t, busy, "the long task")
	awaitTold(t, idle, "the short task")
	m.Await("idle", "idle")

	m.Tmux("kill-server")
	for _, name := range []string{"busy", "idle", "server", "lost"} {
		equal(t, "the note of "+name, m.Await(name, "exited").Note, "its terminal is gone")
	}
	testkit.Must(t, os.RemoveAll(lost.Worktree))
	app := m.App(36, 30)
	app.Await("ctrl+r resume 4 cut off")
	app.Press("C-r")
	app.Await("Resume 4 workers?", "busy, in mid-turn")
	app.Close()

	res := m.Run("", "resume", "--all")
	equal(t, "the results", sortedLines(res.Text()), "Resumed busy, and told it to go on; Resumed idle; Resumed server")
	contains(t, string(res.Stderr), "jig: lost: the worktree", "1 of 4 failed")
	equal(t, "the exit code", res.Code, 1)
	awaitTold(t, busy, "go on with your task")
	contains(t, busy.Heard()[1], "the long task")
	for name, state := range map[string]string{"busy": "idle", "idle": "idle", "server": "running", "stopped": "exited", "finished": "exited"} {
		m.Await(name, state)
	}
	equal(t, "the idle agent's turns", len(idle.Heard()), 1)

	m.Jig("kill", "lost")
	contains(t, string(m.Run("", "resume", "--all").Stderr), "No worker was cut off")
}

// staysCleared ends with the worker stopped.
func (s *session) staysCleared() {
	s.turn()()
	command := map[bool]string{true: "/new", false: "/clear"}[s.name == "pi"]
	screen := func() string { return s.m.Tmux("capture-pane", "-p", "-t", "jig-shop/api") }
	shows := func(text string, want bool) {
		s.Helper()
		testkit.Eventually(s, func() error {
			if got := screen(); strings.Contains(got, text) != want {
				return fmt.Errorf("want %q shown: %t, on\n%s", text, want, got)
			}
			return nil
		})
	}
	s.m.Tmux("send-keys", "-t", "jig-shop/api", "-l", command)
	shows(command, true)
	<-time.After(300 * time.Millisecond) // a sooner Enter is part of a paste
	s.m.Tmux("send-keys", "-t", "jig-shop/api", "Enter")
	shows("begin turn", false)
	if s.name == "codex" {
		shows("Ask Codex", true)
	} else {
		s.m.AwaitFile(s.m.State("events", filepath.Base(s.tree), "events.jsonl"), `"cleared":true`)
	}
	s.m.Jig("kill", "api")
	s.m.Jig("resume", "api")
	s.m.Await("api", "idle")
	s.turn()()
	heard := s.model.Heard()
	equal(s.T, "the prompts in the conversation", strings.Count(heard[len(heard)-1], "begin turn"), 1)
	s.m.Jig("kill", "api")
}
