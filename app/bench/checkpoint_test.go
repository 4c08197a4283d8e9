package bench

import (
	"crypto/rand"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"jig/app/e2e/rig"
	"jig/engine/sys/testkit"
)

// checkpointBudget is the most that a checkpoint may take, in runs of git status.
const checkpointBudget = 1.5

func countCheckpoints(m *rig.Machine) int { return strings.Count(m.Jig("checkpoints", "api"), "\n") }

// BenchmarkCheckpoint changes a worktree of 20,000 files, and then times in turn
// the hook of a read, the hook of a script, and git status. The first two differ by the checkpoint.
func BenchmarkCheckpoint(b *testing.B) {
	m := rig.Bare(b)
	growRepository(b, m)
	worker := asWorker(b, m, "api")
	write := func(name string) {
		testkit.Must(b, os.WriteFile(filepath.Join(worker.Dir, name), []byte(rand.Text()), 0o644))
	}
	for _, c := range []struct {
		name   string
		change func()
	}{
		{"after an edit", func() { write("p7/d3/f1460.go") }},
		{"after a new file", func() { write("p7/" + rand.Text()) }},
		{"after a commit", func() { write("p7/d3/f1460.go"); testkit.Git(b, worker.Dir, "commit", "-qam", "Edit") }},
		{"the first", func() { testkit.Must(b, os.RemoveAll(m.State("checkpoints"))) }},
	} {
		b.Run(c.name, func(b *testing.B) {
			ratio := measureCheckpoint(b, m, worker, c.change)
			if c.name != "the first" && ratio > checkpointBudget {
				b.Errorf("a checkpoint takes %.2f times git status; the budget is %.1f", ratio, checkpointBudget)
			}
		})
	}
}

func measureCheckpoint(b *testing.B, m, worker *rig.Machine, change func()) (ratio float64) {
	timed := func(stdin string, argv ...string) time.Duration {
		began := time.Now()
		cpu(b, worker, stdin, argv...)
		return time.Since(began)
	}
	var reads, scripts, statuses []time.Duration
	for b.Loop() {
		change()
		// An agent takes longer than this to make its next call. Until then, a file's times prove nothing to git or to jig.
		<-time.After(1100 * time.Millisecond)
		before := countCheckpoints(m)
		reads = append(reads, timed(worker.Bash("git log -1 && grep -r x p7"), m.Bin("jig"), "hook", "claude"))
		testkit.Equal(b, "checkpoints after a read", countCheckpoints(m), before)
		scripts = append(scripts, timed(worker.Bash("./script.sh"), m.Bin("jig"), "hook", "claude"))
		testkit.Equal(b, "checkpoints after a script", countCheckpoints(m), before+1)
		statuses = append(statuses, timed("", m.Bin("git"), "status"))
	}
	checkpoint := median(scripts) - median(reads)
	b.ReportMetric(0, "ns/op")
	b.ReportMetric(ms(median(reads)), "read-ms")
	b.ReportMetric(ms(checkpoint), "checkpoint-ms")
	b.ReportMetric(ms(median(statuses)), "status-ms")
	b.ReportMetric(ms(checkpoint)/ms(median(statuses)), "x-status")
	return ms(checkpoint) / ms(median(statuses))
}

const largeFiles = 20_000

// growRepository gives the machine's repository largeFiles small files, in 1,000 folders.
func growRepository(b *testing.B, m *rig.Machine) {
	for i := range largeFiles {
		testkit.Write(b, filepath.Join(m.Repo, largeFile(i)), fmt.Sprintf("package p // %d\n", i))
	}
	testkit.Git(b, m.Repo, "add", "-A")
	testkit.Git(b, m.Repo, "-c", "gc.auto=0", "commit", "-qm", "Grow")
	testkit.Git(b, m.Repo, "push", "-q", "origin", "main")
	testkit.Git(b, m.Repo, "gc", "-q")
}

func largeFile(i int) string { return fmt.Sprintf("p%d/d%d/f%d.go", i/200, i/20%10, i) }
