package sleep

import (
	"runtime"
	"strings"
	"testing"

	"jig/app/e2e/rig"
	"jig/engine/sys/testkit"
)

func held(why string) func(row) bool {
	return func(r row) bool { return r.State == "queued" && strings.Contains(r.Note, "held: "+why) }
}

func running(r row) bool { return r.State == "running" }

func TestQueuedWorkersWaitForRoomAndAPersonIsOnlyWarned(t *testing.T) {
	t.Parallel()
	m := newMachine(t, rig.New(t), "workers.max_running = 1\n")
	first := m.Sleeper("first")
	for _, name := range []string{"a", "b", "c"} {
		m.Jig("spawn", name, "--after", "first", "--", "sleep", "600")
	}
	testkit.Commit(t, first.Worktree, "new.txt", "new\n", "Add a file")
	testkit.Git(t, m.Repo, "merge", "-q", "first")
	testkit.Git(t, m.Repo, "push", "-q", "origin", "main")
	for _, name := range []string{"a", "b", "c"} {
		m.await(name, held("workers.max_running is 1"))
	}
	testkit.Contains(t, string(m.Run("", "spawn", "mine", "--", "sleep", "600").Stderr), "warning: workers.max_running is 1, with 1 running; starting anyway")
	m.await("mine", running)
	m.Jig("resume", "c")
	testkit.Equal(t, "the merged work", testkit.Read(t, m.await("c", running).Worktree+"/new.txt"), "new\n")

	m.short()
	for _, name := range []string{"first", "mine", "c"} {
		m.Jig("kill", name)
	}
	m.await("a", held("memory is short"))
	m.await("b", held("memory is short"))
	m.plenty()
	m.await("a", func(r row) bool { return running(r) || held("workers.max_running")(r) })
	m.await("b", func(r row) bool { return running(r) || held("workers.max_running")(r) })
	testkit.Equal(t, "the workers still held", strings.Count(m.Jig("ps"), "held:"), 1)
}

func TestAutoSpawnWaitsWhileMemoryIsShort(t *testing.T) {
	t.Parallel()
	m := newMachine(t, rig.New(t), "issues.auto_spawn_labels = []\n")
	rig.PiDriver().Start(t, m.Machine)
	m.Sleeper("first")
	testkit.Commit(t, m.Repo, "issues/one.md", "# One\n\n**Status:** Planned\n", "Add an issue")
	testkit.Git(t, m.Repo, "push", "-q", "origin", "main")
	m.short()
	rig.Daemon(m.Machine).Await("auto-spawn is held", "memory is short")
	testkit.Equal(t, "the workers", len(m.Workers()), 1)
	m.plenty()
	m.logged("spawned")
}

func TestCommandsAndChecksYield(t *testing.T) {
	if runtime.GOOS != "linux" {
		t.Skip("this reads /proc")
	}
	t.Parallel()
	const niceness = "echo niceness=$(cut -d' ' -f19 /proc/self/stat)"
	m, model, _ := sleeper(t, rig.New(t))
	m.Configure("land.check = \"" + niceness + "; false\"\n")
	m.turn(model, "api", "measure", "measured", rig.PiDriver().Bash(niceness+"; touch new"))
	heardOnce(t, model, "niceness=5")
	res := m.Run("", "check", "api")
	testkit.Contains(t, string(res.Stdout)+string(res.Stderr), "niceness=5")
}
