package soak

import (
	"path/filepath"
	"strings"
	"testing"

	"jig/engine/sys/testkit"
)

// The soak meets this only by chance: a disk that stays full.
func TestOnAFullDiskTheAppOpensCallsAreAnsweredAndEventsAreKept(t *testing.T) {
	m := machine(t)
	row := m.Sleeper("api")
	inside, id := m.In(row.Worktree), filepath.Base(row.Worktree)
	inside.Setenv("JIG_WORKER_ID", id)
	testkit.Write(t, filepath.Join(row.Worktree, "notes.txt"), "mine")
	m.Jig("daemon", "start", "--once")
	_, free := fillDisk(m)
	defer free()

	const calls = 100 // several blocks of events
	for range calls {
		if reply := inside.Hook(inside.Bash("ls")); reply.Decision != "allow" {
			t.Fatalf("got %+v", reply)
		}
	}
	if logged := strings.Count(testkit.Read(t, m.State("events", id, "events.jsonl")), `"type":"call"`); logged != calls {
		t.Errorf("%d calls of %d are in the log", logged, calls)
	}

	app := m.App(100, 30)
	reply := inside.Ask(t.Context(), inside.Bash("git push origin HEAD"))
	app.Press("2")
	app.Await("git push origin HEAD")
	app.Answer("y")
	if got := reply(); got.Decision != "allow" {
		t.Errorf("got %+v", got)
	}

	m.Refuses(1, "no space left", "rm", "--force", "api")
	if text := testkit.Read(t, filepath.Join(row.Worktree, "notes.txt")); text != "mine" {
		t.Errorf("the work is now %q", text)
	}
}
