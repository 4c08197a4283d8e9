package bench

import (
	"encoding/json"
	"fmt"
	"strings"
	"testing"
	"time"

	"jig/app/e2e/rig"
	"jig/engine/extend/watch"
	"jig/engine/extend/watch/kinds"
	"jig/engine/sys/testkit"
	"jig/models"
)

// openWatches stores n watches on files that never appear, as `jig watch add` would.
func openWatches(b *testing.B, m *rig.Machine, n int) {
	b.Helper()
	shelf, known := watch.Store{State: m.State()}, watch.Kinds{kinds.File{}}
	for i := range n {
		request := models.NewWatch{Kind: "file", Spec: fmt.Appendf(nil, `{"path":"build/part-%d"}`, i)}
		w, _, err := known.Draft(b.Context(), request, m.Repo, func(text string) (string, error) { return text, nil })
		testkit.Must(b, err)
		_, err = shelf.Add(w)
		testkit.Must(b, err)
	}
}

// cpuOf returns the CPU time that a running process has used.
func cpuOf(b *testing.B, pid int) time.Duration {
	_, stat, _ := strings.Cut(testkit.Read(b, fmt.Sprintf("/proc/%d/stat", pid)), ") ")
	var user, system time.Duration
	_, err := fmt.Sscan(strings.Join(strings.Fields(stat)[11:13], " "), &user, &system)
	testkit.Must(b, err)
	return (user + system) * 10 * time.Millisecond
}

// BenchmarkOpenWatches runs the daemon over 1,000 new watches, which poll at the
// fastest pace. Each round times one more from its start to its result, of
// which two seconds are the wait for any first poll.
func BenchmarkOpenWatches(b *testing.B) {
	const watches = 1000
	m := rig.New(b)
	openWatches(b, m, watches)
	m.Open(200, 50, "jig", "daemon", "start").Await("tick workers=")
	var daemon models.DaemonStatus
	testkit.Must(b, json.Unmarshal([]byte(m.Jig("daemon", "status", "--json")), &daemon))
	peakMegabytes(b, daemon.Pid)
	began, before := time.Now(), cpuOf(b, daemon.Pid)
	var waits []time.Duration
	for b.Loop() {
		added := time.Now()
		id := m.Jig("watch", "add", "file", ".")
		m.AwaitFile(m.State("watches", id+".json"), `"succeeded"`)
		waits = append(waits, time.Since(added))
	}
	used, took := cpuOf(b, daemon.Pid)-before, time.Since(began)
	b.ReportMetric(0, "ns/op")
	b.ReportMetric(peakMegabytes(b, daemon.Pid), "peak-MB")
	b.ReportMetric(100*used.Seconds()/took.Seconds(), "%cpu")
	b.ReportMetric(median(waits).Seconds(), "s-to-result")
	if polled := strings.Count(m.Jig("watch", "list", "--json"), "does not exist"); polled != watches {
		b.Errorf("only %d of %d were polled", polled, watches)
	}
}
