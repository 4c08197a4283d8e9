package bench

import (
	"encoding/json"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"jig/app/e2e/rig"
	"jig/engine/sys/proc"
	"jig/engine/sys/testkit"
	"jig/models"
)

const floodBytes = 1_000_000_000

// peakMegabytes returns the most memory that a process has held.
func peakMegabytes(b *testing.B, pid int) float64 {
	status, err := os.ReadFile(fmt.Sprintf("/proc/%d/status", pid))
	if err != nil {
		b.Skip("this needs Linux's /proc")
	}
	var kilobytes float64
	_, peak, _ := strings.Cut(string(status), "VmHWM:")
	_, err = fmt.Sscan(peak, &kilobytes)
	testkit.Must(b, err)
	return kilobytes * 1024 / 1e6
}

// flood reads all of a job's events, and fails on a gap or a lost byte.
func flood(b *testing.B, m *rig.Machine, folder string) error {
	run, err := proc.Pipe(proc.Cmd{Argv: []string{m.Bin("jig"), "panel", "run", folder, "flood"}, Dir: m.Dir, Env: m.Env})
	if err != nil {
		return err
	}
	defer run.Stop(b.Context(), time.Second)
	events, total := json.NewDecoder(run.Out), 0
	for seq := 1; ; seq++ {
		var event models.JobEvent
		if err := events.Decode(&event); err != nil || event.Seq != seq {
			said, _ := io.ReadAll(run.Err)
			return fmt.Errorf("event %d came as %d: %w: %s", seq, event.Seq, err, said)
		}
		if total += len(event.Data); event.Type == models.JobExit && total != floodBytes {
			return fmt.Errorf("got %d bytes", total)
		} else if event.Type == models.JobExit {
			return nil
		}
	}
}

// BenchmarkFloodingJob has a job print 1 GB in an app that hosts the engine,
// with 1,000 watches open. The pane shows the output while `jig panel run` reads
// all of it, and the help screen is opened and closed throughout.
func BenchmarkFloodingJob(b *testing.B) {
	m := rig.New(b)
	m.Link(testkit.Need(b, "yes", "install coreutils"))
	openWatches(b, m, 1000)
	folder := filepath.Join(m.Root, "flood")
	script := fmt.Sprint("yes 'a line of a build log, of about the usual length for one of those' | head -c ", floodBytes)
	testkit.Write(b, filepath.Join(folder, "panel.json"), fmt.Sprintf(`{"tools": {"flood": {"command": ["sh", "-c", %q]}}}`, script))
	app := m.Open(120, 35, "jig", "panel", "open", folder)
	app.Await("y allow")
	app.Answer("y")
	app.Await("enter run")
	var status models.DaemonStatus
	testkit.Must(b, json.Unmarshal(m.Run("", "daemon", "status", "--json").Stdout, &status))

	var took []time.Duration
	for b.Loop() {
		ended := make(chan error, 1)
		go func() { ended <- flood(b, m, folder) }()
		app.Await("running")
		app.Press("Tab", "g", "Enter")
		app.Await("a line of a build log")
		for len(ended) == 0 {
			for _, open := range []bool{true, false} {
				began := time.Now()
				for app.Press("?"); strings.Contains(app.Text(), "Everywhere") != open; {
					if time.Since(began) > testkit.Patience {
						b.Fatalf("no answer on\n%s", app.Text())
					}
				}
				took = append(took, time.Since(began))
			}
			<-time.After(time.Second / 2) // so that the job is on screen most of the time
		}
		testkit.Must(b, <-ended)
		app.Press("Escape")
		app.Await("enter output")
		app.Press("Tab")
	}
	peak := peakMegabytes(b, status.Pid)
	b.ReportMetric(peak, "peak-MB")
	b.ReportMetric(ms(median(took)), "key-median-ms")
	b.ReportMetric(ms(slices.Max(took)), "key-worst-ms")
	if peak > 100 || median(took) > 150*time.Millisecond {
		b.Errorf("the engine took %.0f MB and a key %s; the budgets are 100 MB and 150ms", peak, median(took))
	}
}
