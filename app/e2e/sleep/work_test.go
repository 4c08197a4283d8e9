package sleep

import (
	"context"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"jig/app/e2e/rig"
	"jig/engine/sys/fspath"
	"jig/engine/sys/store"
	"jig/engine/sys/testkit"
	"jig/engine/work/worker"
	"jig/models"
)

func TestASleeperIsUndoneLandedAndCleanedUp(t *testing.T) {
	t.Parallel()
	m, model, app := sleeper(t, rig.New(t))
	m.turn(model, "api", "write", "written", rig.PiDriver().Bash("touch unwanted"))
	tree := m.putToSleep().Worktree
	m.Jig("undo", "api")
	testkit.Equal(t, "the file after the undo", fspath.Exists(filepath.Join(tree, "unwanted")), false)
	testkit.Equal(t, "the wakes", len(m.events("api", models.EventWoke)), 0)
	m.turn(model, "api", "go on", "went-on")
	heardOnce(t, model, "opening-words", "The user ran an undo")

	m.putToSleep()
	keeper := m.events("api", models.EventLaunched)[0].Pid
	testkit.Commit(t, tree, "wanted", "wanted\n", "Add a file")
	m.Jig("land", "--yes", "api")
	testkit.Equal(t, "what landed", testkit.Read(t, filepath.Join(m.Repo, "wanted")), "wanted\n")
	app.Await("No workers yet")
	rig.AwaitEnd(t, keeper)
	testkit.Equal(t, "the worktree", fspath.Exists(tree), false)
}

func TestSleepLeaksNothingAndAWakeRunsNothingOfTheWorkers(t *testing.T) {
	t.Parallel()
	const token = "ghp_" + "Zq8Lm3Vx7Tb2Nc9Rk4Wd6Hs1Jf5Gy0PaEuXo"
	m := newMachine(t, rig.New(t), "worktree.env.PATH = '$PWD/bin:$PATH'\n")
	model := rig.PiDriver().Start(t, m.Machine)
	rig.Daemon(m.Machine)
	m.Jig("spawn", "api", "--agent", "pi")
	tree := m.await("api", awake).Worktree
	folder := m.State("events", filepath.Base(tree))
	m.turn(model, "api", "use "+token, "opening-answer")

	// This is how it looks between the start of an attach and the multiplexer's client.
	unlock, err := store.LockShared(context.Background(), filepath.Join(folder, "attach.lock"))
	testkit.Must(t, err)
	m.short()
	m.logged("someone may be attached")
	unlock()
	m.putToSleep()
	screen := testkit.Read(t, filepath.Join(folder, "screen.json"))
	testkit.Contains(t, screen, "opening-answer")
	testkit.Equal(t, "the token on disk", strings.Contains(screen, token), false)

	m.Refuses(1, "only the keeper", worker.WakeCommand, filepath.Base(tree), "true")
	planted := filepath.Join(tree, "bin", "pi")
	testkit.Write(t, planted, "#!/bin/sh\nexit 9\n")
	testkit.Must(t, os.Chmod(planted, 0o755))
	m.turn(model, "api", "look", "looked", rig.PiDriver().Bash("echo found-$(command -v pi)"))
	heardOnce(t, model, "found-"+planted)
}
