package bench

import (
	"encoding/json"
	"fmt"
	"syscall"
	"testing"
	"time"

	"jig/app/e2e/rig"
	"jig/engine/testkit"
	"jig/models"
)

func reapedCPU(b *testing.B) time.Duration {
	var usage syscall.Rusage
	testkit.Must(b, syscall.Getrusage(syscall.RUSAGE_CHILDREN, &usage))
	return time.Duration(usage.Utime.Nano() + usage.Stime.Nano())
}

// BenchmarkRecallProcess is BenchmarkWarmRecall as a whole `jig ticket recall`.
func BenchmarkRecallProcess(b *testing.B) {
	m, folder, tickets := rig.Bare(b), testkit.Dir(b), inventedTickets(10_000)
	m.Configure(fmt.Sprintf("[memory]\nfolder = %q\n", folder))
	for _, t := range tickets {
		t.write(b, folder)
	}
	sought := tickets[5000]
	m.Jig("ticket", "recall", "warm")
	var times, cpus []time.Duration
	for b.Loop() {
		start, used := time.Now(), reapedCPU(b)
		out := m.Jig("ticket", "recall", "--json", sought.text())
		times, cpus = append(times, time.Since(start)), append(cpus, reapedCPU(b)-used)
		var hits []models.Hit
		if json.Unmarshal([]byte(out), &hits) != nil || len(hits) == 0 || hits[0].Key != sought.Key {
			b.Fatalf("found %s", out)
		}
	}
	b.ReportMetric(0, "ns/op")
	b.ReportMetric(ms(median(cpus)), "cpu-ms")
	if b.ReportMetric(ms(median(times)), "ms"); median(times) > recallBudget {
		b.Errorf("took %s (%s of CPU), and the budget is %s", median(times), median(cpus), recallBudget)
	}
}
