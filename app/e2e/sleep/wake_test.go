package sleep

import (
	"os"
	"path/filepath"
	"sync"
	"testing"

	"jig/app/e2e/rig"
	"jig/app/e2e/scripted"
	"jig/engine/sys/testkit"
	"jig/engine/work/worker"
	"jig/models"
)

// sleeper returns a machine whose worker api has had one turn of Pi, the quickest agent to start.
func sleeper(t *testing.T, bare *rig.Machine) (machine, *scripted.Model, *rig.Terminal) {
	m := newMachine(t, bare, "")
	model := rig.PiDriver().Start(t, bare)
	app := m.App(120, 35)
	m.Jig("spawn", "api", "--agent", "pi")
	m.await("api", awake)
	m.turn(model, "api", "opening-words", "opening-answer")
	return m, model, app
}

func (m machine) putToSleep() row {
	m.t.Helper()
	m.short()
	defer m.plenty()
	return m.await("api", asleep)
}

func TestASleeperShowsItsScreenAndWakesOnceForTwoSenders(t *testing.T) {
	t.Parallel()
	m, model, app := sleeper(t, rig.Bare(t))
	attached := m.Open(100, 30, "jig", "attach", "api")
	attached.Await("opening-answer")
	m.short()
	m.logged("someone may be attached")
	attached.Close()
	m.putToSleep()
	app.Await("z api", "asleep", "opening-answer")
	app.Press("s")
	app.Await("opening-words")
	app.Press("6")
	app.Await("MEMORY", "api asleep", "0%")

	var senders sync.WaitGroup
	for _, text := range []string{"from-one", "from-two"} {
		senders.Go(func() {
			if res := m.Run("", "send", "api", text); res.Code != 0 {
				t.Errorf("sending %s: %s", text, res.Stderr)
			}
		})
	}
	senders.Wait()
	rig.AwaitTold(t, model, "from-one")
	rig.AwaitTold(t, model, "from-two")
	heardOnce(t, model, "opening-words", "from-one", "from-two")
	testkit.Equal(t, "the wakes", len(m.events("api", models.EventWoke)), 1)

	m.putToSleep()
	m.Open(100, 30, "jig", "attach", "api").Await("from-two")
	m.Jig("rm", "api")
}

func TestAFailedWakeKeepsTheMessageAndTheSandboxSwitch(t *testing.T) {
	t.Parallel()
	m, model, _ := sleeper(t, rig.New(t))
	m.Jig("sandbox", "off", "api")
	folder := worker.Folder(m.State("events", filepath.Base(m.putToSleep().Worktree)))
	testkit.Must(t, os.Rename(m.Bin("pi"), m.Bin("away")))
	m.Refuses(1, "could not be woken: pi: not found", "send", "api", "kept-words")
	m.Refuses(1, "The message is kept", "send", "api", "kept-words")
	testkit.Contains(t, m.await("api", asleep).Note, "could not be woken")
	testkit.Must(t, os.Rename(m.Bin("away"), m.Bin("pi")))
	m.Tmux("send-keys", "-t", "jig-shop/api", "stray", "Enter")
	rig.AwaitTold(t, model, "kept-words")
	heardOnce(t, model, "opening-words", "kept-words")
	testkit.Contains(t, m.await("api", awake).Unconfined, "you switched it off")
	testkit.Equal(t, "confined", folder.Confined(), false)

	m.putToSleep()
	testkit.Must(t, folder.Post(worker.Letter{Key: "comment", Text: "posted-words"}))
	rig.AwaitTold(t, model, "posted-words")

	m.putToSleep()
	m.Jig("kill", "api")
	m.await("api", func(r row) bool { return r.State == "exited" && !r.Asleep })
	m.Jig("resume", "api")
	m.await("api", awake)
	m.turn(model, "api", "last-words", "last-answer")
	heardOnce(t, model, "opening-words", "kept-words", "posted-words", "last-words")
}

func TestANudgeAndAWatchWakeAnAgent(t *testing.T) {
	t.Parallel()
	m, model, _ := sleeper(t, rig.New(t))
	tree := m.putToSleep().Worktree
	m.Jig("watch", "add", "file", "README.md", "--worker", "api", "--title", "watched-words")
	rig.AwaitTold(t, model, "watched-words")

	m.putToSleep()
	testkit.Write(t, filepath.Join(tree, "new.txt"), "new\n")
	m.Configure("daemon.interval_seconds = 1\nland = { check = 'echo checked-$((6*7)); false', check_on_idle = true }\n")
	rig.AwaitTold(t, model, "checked-42")
	heardOnce(t, model, "opening-words", "watched-words", "checked-42")
	testkit.Equal(t, "the wakes", len(m.events("api", models.EventWoke)), 2)
}

func TestAnAgentWithSomethingToLoseStaysAwake(t *testing.T) {
	t.Parallel()
	m, model, _ := sleeper(t, rig.New(t))
	m.Tmux("send-keys", "-t", "jig-shop/api", "-l", "half a thought")
	m.short()
	m.logged("its input line holds text")
	m.plenty()
	m.Tmux("send-keys", "-t", "jig-shop/api", "C-u")

	attached := m.Open(100, 30, "jig", "attach", "api")
	m.turn(model, "api", "look", "looked-at")
	attached.Await("looked-at")
	m.short()
	m.logged("someone may be attached")
	m.plenty()
	attached.Close()

	m.Jig("sandbox", "off", "api")
	m.Jig("spawn", "plain", "--", "sleep", "600")
	m.turn(model, "api", "serve", "serving", rig.PiDriver().Bash("sleep 600 >/dev/null 2>&1 &"))
	m.short()
	m.logged("it has left process")
	testkit.Equal(t, "the sleeps", len(m.events("api", models.EventAsleep))+len(m.events("plain", models.EventAsleep)), 0)
}

func TestClaudeKeepsItsPlanModeAndItsSchedule(t *testing.T) {
	t.Parallel()
	m := newMachine(t, rig.New(t), "")
	model := rig.WithClaude(t, m.Machine)
	rig.Daemon(m.Machine)
	m.Jig("spawn", "api", "--agent", "claude", "--plan", "--model", "haiku")
	m.await("api", awake)
	m.turn(model, "api", "opening-words", "opening-answer")
	m.putToSleep()
	m.Jig("resume", "api")
	m.await("api", awake)
	attached := m.Open(100, 30, "jig", "attach", "api")
	attached.Await("plan mode on")
	attached.Press("BTab")
	attached.AwaitGone("plan mode on")
	attached.Close()
	m.short()
	m.logged("its plan mode was switched")
	m.plenty()

	m.turn(model, "api", "remind me", "scheduled", scripted.Use("CronCreate", map[string]any{"cron": "7 7 7 7 *", "prompt": "look again"}))
	testkit.Equal(t, "the state with a schedule", m.Workers()[0].State, "running")
	requests := model.Requests()
	testkit.Contains(t, requests[len(requests)-1], `"model":"claude-haiku`)
}
