package bench

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"jig/app/e2e/rig"
	"jig/engine/sys/testkit"
)

// BenchmarkRequestOnScreen measures from starting a hook until tmux shows its
// request. The time that tmux takes to be asked is included.
func BenchmarkRequestOnScreen(b *testing.B) {
	m := rig.New(b)
	inside := asWorker(b, m, "api")
	app := m.App(120, 35)
	app.Press("2")
	var took []time.Duration
	for i := 0; b.Loop(); i++ {
		app.Await("Nothing is waiting")
		ctx, withdraw := context.WithCancel(b.Context())
		command, began := fmt.Sprint("git push origin HEAD:try-", i), time.Now()
		ended := inside.Ask(ctx, inside.Bash(command))
		for !strings.Contains(app.Text(), command) {
			if time.Since(began) > testkit.Patience {
				b.Fatalf("no request on\n%s", app.Text())
			}
		}
		took = append(took, time.Since(began))
		withdraw()
		ended()
	}
	b.ReportMetric(0, "ns/op")
	b.ReportMetric(ms(median(took)), "median-ms")
	b.ReportMetric(ms(slices.Max(took)), "worst-ms")
	if median(took) > 150*time.Millisecond {
		b.Errorf("a request takes %s to show; the budget is 150ms", median(took))
	}
}
