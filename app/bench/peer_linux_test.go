package bench

import (
	"path/filepath"
	"strings"
	"testing"
	"time"

	"jig/app/e2e/rig"
	"jig/engine/sys/testkit"
)

const (
	peerVersion = "2.4.5"
	peerInstall = "run `npm install --ignore-scripts --prefix /tmp/peer cc-safety-net@" + peerVersion + "`, and add /tmp/peer/node_modules/.bin to PATH"
)

// inTurn runs two things alternately, so that both meet the same load, and
// returns their medians in ms.
func inTurn(b *testing.B, first, second func() time.Duration) (float64, float64) {
	var firsts []time.Duration
	other := rounds(b, func() time.Duration {
		firsts = append(firsts, first())
		return second()
	})
	b.ReportMetric(0, "ns/op")
	return ms(median(firsts)), other
}

// replying returns a function that runs a hook, checks its reply and returns its CPU time.
func replying(b *testing.B, m *rig.Machine, payload func() string, want string, argv ...string) func() time.Duration {
	return func() time.Duration {
		reply, used := cpu(b, m, payload(), argv...)
		if !strings.Contains(reply, want) || want == "" && reply != "" {
			b.Fatalf("%s replied %q, want %q", argv[0], reply, want)
		}
		return used
	}
}

// hookBesidePeer gives the same allowed call to jig and to cc-safety-net, a
// guard for Claude Code that runs on Node.
func hookBesidePeer(b *testing.B) {
	peer := []string{testkit.Need(b, "cc-safety-net", peerInstall), "hook", "--coding-cli"}
	m := asWorker(b, rig.Bare(b), "api")
	m.Link(testkit.Need(b, "node", "install Node.js"))
	if version := m.Program(peer[0], "--version"); version != peerVersion {
		testkit.Skip(b, "cc-safety-net is at "+version+": "+peerInstall)
	}
	// It allows by saying nothing, so first see that it reads these payloads at all.
	replying(b, m, func() string { return m.Bash("git reset --hard") }, `"deny"`, peer...)()

	call := func() string { return m.Bash(allowedCall) }
	ours, theirs := inTurn(b, replying(b, m, call, `"allow"`, m.Bin("jig"), "hook", "claude"), replying(b, m, call, "", peer...))
	b.ReportMetric(ours, "jig-ms")
	b.ReportMetric(theirs, "peer-ms")
	b.ReportMetric(theirs/ours, "x-less")
	if theirs < 10*ours {
		b.Errorf("the hook takes %.1f times less CPU than the peer's; it must be 10", theirs/ours)
	}
}

// hookAfterHistory compares the hooks of a new worker with those of one that
// has a long log.
func hookAfterHistory(b *testing.B) {
	const noise = 1.15
	m := rig.Bare(b)
	young, old := asWorker(b, m, "young"), asWorker(b, m, "old")
	extend(b, m.State("events", filepath.Base(old.Dir), "events.jsonl"), history(b))
	for _, event := range []struct {
		name, reply string
		payload     func(*rig.Machine) string
	}{
		{"call", `"allow"`, func(m *rig.Machine) string { return m.Bash(allowedCall) }},
		{"prompt", "", func(m *rig.Machine) string {
			// A ticket's key makes the hook ask the log whether this is the first prompt.
			return strings.Replace(m.Payload("UserPromptSubmit", "", nil), "{", `{"prompt":"Compare ENG-1 with ENG-2",`, 1)
		}},
		{"stop", "", func(m *rig.Machine) string { return m.Payload("Stop", "", nil) }},
	} {
		b.Run(event.name, func(b *testing.B) {
			hook := func(m *rig.Machine) func() time.Duration {
				return replying(b, m, func() string { return event.payload(m) }, event.reply, m.Bin("jig"), "hook", "claude")
			}
			short, long := inTurn(b, hook(young), hook(old))
			b.ReportMetric(short, "new-ms")
			b.ReportMetric(long, "old-ms")
			if long > noise*short {
				b.Errorf("after %d events the hook takes %.2f times the CPU; the budget is %.2f", eventsPerLog, long/short, noise)
			}
		})
	}
}
