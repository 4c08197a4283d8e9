package bench

import (
	"encoding/json"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"jig/app/e2e/rig"
	"jig/engine/sys/testkit"
)

// BenchmarkHookWithATicket runs each hook for a worker with no ticket and for one
// with a ticket among 10,000, in turn. After activation, the index's caches are
// deleted: a hook that opened the index would take seconds, and write them again.
func BenchmarkHookWithATicket(b *testing.B) {
	m := rig.Bare(b)
	folder := filepath.Join(m.Root, "tickets")
	m.Configure("[memory]\nticket_pattern = 'ENG-[0-9]+'\nrecall.notes = true\nfolder = '" + folder + "'\n")
	tickets := inventedTickets(10_000)
	for _, t := range tickets {
		t.write(b, folder)
	}
	m.Jig("ticket", "recall", "anything")
	without, with := asWorker(b, m, "without"), asWorker(b, m, "with")
	hook := func(b *testing.B, m *rig.Machine, fields map[string]any) (string, time.Duration) {
		fields["session_id"], fields["cwd"] = m.Dir, m.Dir
		payload, _ := json.Marshal(fields)
		return cpu(b, m, string(payload), m.Bin("jig"), "hook", "claude")
	}
	prompt := func(text string) map[string]any {
		return map[string]any{"hook_event_name": "UserPromptSubmit", "prompt": text}
	}
	call := func(event string) map[string]any {
		return map[string]any{
			"hook_event_name": event, "tool_name": "Bash", "tool_use_id": "call-1", "tool_input": map[string]string{"command": "go test ./... > log.txt"},
			"tool_response": map[string]string{"stdout": strings.Repeat("ok  \tshop/orders\t0.012s\n", 80)},
		}
	}

	reply, used := hook(b, with, prompt("ENG-10000 "+tickets[5000].text()))
	if !strings.Contains(reply, tickets[5000].Key) {
		b.Fatalf("activation recalled nothing: %s", reply)
	}
	b.Logf("activation, with its recall: %s of CPU", used)
	hook(b, without, prompt("begin")) // a task is searched by, once
	caches := func() []string { found, _ := filepath.Glob(filepath.Join(folder, ".*.json")); return found }
	if len(caches()) == 0 {
		b.Fatal("recall left no cache")
	}
	for _, cache := range caches() {
		testkit.Must(b, os.Remove(cache))
	}

	for _, fields := range []map[string]any{call("PreToolUse"), call("PostToolUse"), prompt("go on"), {"hook_event_name": "Stop"}} {
		b.Run(fields["hook_event_name"].(string), func(b *testing.B) {
			var none, active []time.Duration
			for b.Loop() {
				_, plain := hook(b, without, fields)
				_, more := hook(b, with, fields)
				none, active = append(none, plain), append(active, more)
			}
			b.ReportMetric(0, "ns/op")
			b.ReportMetric(ms(median(none)), "no-ticket-ms")
			b.ReportMetric(ms(median(active)), "ticket-ms")
			if found := caches(); len(found) > 0 {
				b.Errorf("a hook opened the index, and wrote %s", found)
			}
		})
	}
}
