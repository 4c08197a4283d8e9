package e2e

import (
	"os"
	"testing"
	"time"

	"jig/app/e2e/rig"
	"jig/engine/sys/testkit"
)

func TestHooksAloneApplyTheRetentionsOnceADay(t *testing.T) {
	t.Parallel()
	m := rig.Bare(t)
	age := func(name string, days int) {
		then := time.Now().AddDate(0, 0, -days)
		testkit.Must(t, os.Chtimes(m.State(name), then, then))
	}
	stale := []string{"records/2020-01-01.jsonl", "sessions/claude-1/grants.jsonl", "spill/1/call.txt", "permits/1.1", "mask/2020-01-01.key"}
	litter := func() {
		for _, name := range append(stale, "sandbox/quarantine/1/notes.txt") {
			testkit.Write(t, m.State(name), "{}\n")
			age(name, 400)
		}
		age("sessions/claude-1", 400)
	}
	left := func(after string, want bool) {
		t.Helper()
		for _, name := range stale {
			_, err := os.Stat(m.State(name))
			testkit.Equal(t, name+" left after "+after, err == nil, want)
		}
		testkit.Read(t, m.State("sandbox/quarantine/1/notes.txt")) // which may be someone's work
	}
	endTurn := func() { m.Hook(m.Payload("Stop", "", nil)) }

	litter()
	m.Hook(m.Bash("ls"))
	left("a call", true)
	endTurn()
	left("a turn", false)
	litter()
	endTurn()
	left("another turn that day", true)
	age("tidied", 2)
	m.Configure("records.retention_days = 'for ever'\n")
	endTurn()
	testkit.Read(t, m.State(stale[0])) // the default is no stand-in for what the user meant
}
