package agents

import (
	"os"
	"testing"

	"jig/app/e2e/rig"
	"jig/app/e2e/scripted"
	"jig/engine/sys/testkit"
)

func TestResumeAllContinuesThoseThatWereCutOff(t *testing.T) {
	t.Parallel()
	m := rig.New(t)
	busy, idle := rig.ClaudeDriver().Start(t, m, scripted.Hang(), scripted.Say("went on")), rig.PiDriver().Start(t, m, scripted.Say("all done"))
	m.Jig("spawn", "busy", "--agent", "claude", "--prompt", "the long task")
	m.Jig("spawn", "idle", "--agent", "pi", "--prompt", "the short task")
	m.Sleeper("server")
	m.Sleeper("stopped")
	lost := m.Sleeper("lost")
	m.Jig("spawn", "finished", "--", "sh", "-c", "exit 3")
	m.Jig("kill", "stopped")
	m.Await("finished", "exited")
	rig.AwaitTold(t, busy, "the long task")
	rig.AwaitTold(t, idle, "the short task")
	m.Await("idle", "idle")

	m.Tmux("kill-server")
	for _, name := range []string{"busy", "idle", "server", "lost"} {
		testkit.Equal(t, "the note of "+name, m.Await(name, "exited").Note, "its terminal is gone")
	}
	testkit.Must(t, os.RemoveAll(lost.Worktree))
	app := m.App(36, 30)
	app.Await("ctrl+r resume 4 cut off")
	app.Press("C-r")
	app.Await("Resume 4 workers?", "busy, in mid-turn")
	app.Close()

	res := m.Run("", "resume", "--all")
	testkit.Equal(t, "the results", rig.SortedLines(res.Text()), "Resumed busy, and told it to go on; Resumed idle; Resumed server")
	testkit.Contains(t, string(res.Stderr), "jig: lost: the worktree", "1 of 4 failed")
	testkit.Equal(t, "the exit code", res.Code, 1)
	rig.AwaitTold(t, busy, "go on with your task")
	testkit.Contains(t, busy.Heard()[1], "the long task")
	for name, state := range map[string]string{"busy": "idle", "idle": "idle", "server": "running", "stopped": "exited", "finished": "exited"} {
		m.Await(name, state)
	}
	testkit.Equal(t, "the idle agent's turns", len(idle.Heard()), 1)

	m.Jig("kill", "lost")
	testkit.Contains(t, string(m.Run("", "resume", "--all").Stderr), "No worker was cut off")
}
