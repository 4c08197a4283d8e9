package bench

import (
	"fmt"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"jig/app/e2e/rig"
	"jig/engine/sys/testkit"
)

// BenchmarkRadar measures all that the daemon and its children spend on one
// finished turn among 50 workers of one repository, and on nothing. Each has
// uncommitted work: in a file of its own, in a line of its own of one file, or in the same line.
func BenchmarkRadar(b *testing.B) {
	const workers, apart = 50, 4
	m := rig.New(b)
	m.Dir = project(b, filepath.Join(m.Root, "radar"))
	var shared []string
	for i := range workers * apart {
		shared = append(shared, fmt.Sprintln("line", i))
	}
	testkit.Commit(b, m.Dir, "shared", strings.Join(shared, ""), "Add a file")
	testkit.Git(b, m.Dir, "push", "-q", "origin", "main")
	m.Configure("daemon.interval_seconds = 3600\n")
	for i := range workers {
		m.Jig("spawn", fmt.Sprint("w", i), "--", "cat")
	}
	rows := m.Workers()
	m.Setenv("JIG_LOG", "debug")
	rig.Daemon(m)
	daemon := daemonOf(m)
	turns := 0
	for _, c := range []struct {
		name string
		// line is the one of the shared file that a worker changes, or -1.
		line func(worker int) int
	}{{"own-files", func(int) int { return -1 }}, {"one-file", func(w int) int { return w * apart }}, {"one-line", func(int) int { return 0 }}} {
		turn := func(i int) {
			turns++
			file, lines := fmt.Sprint("own", i), append([]string{}, shared...)
			if c.line(i) >= 0 {
				file = "shared"
			}
			lines[max(c.line(i), 0)] = fmt.Sprintln("turn", turns)
			testkit.Write(b, filepath.Join(rows[i].Worktree, file), strings.Join(lines, ""))
			m.As(rows[i]).EndsTurn()
		}
		for i := range workers {
			turn(i)
		}
		daemon.awaitRest(b)
		b.Run(c.name, func(b *testing.B) { daemon.measureTurns(b, func() { turn(turns % workers) }) })
	}
	if noted, _ := filepath.Glob(m.State("events", "*", "notes", "conflict-*")); len(noted) != workers*(workers-1)/2 {
		b.Errorf("the daemon has noted %d conflicts, and every pair has one", len(noted))
	}
}

// loggedDaemon is a daemon whose log names each program that it runs.
type loggedDaemon struct{ pid, log string }

func daemonOf(m *rig.Machine) loggedDaemon {
	_, pid, _ := strings.Cut(strings.Join(strings.Fields(m.Jig("status", "--json")), ""), `"host":`)
	return loggedDaemon{pid[:strings.IndexAny(pid, ",}")], m.Jig("daemon", "logs", "--path")}
}

func (d loggedDaemon) programs(b *testing.B) int {
	return strings.Count(testkit.Read(b, d.log), " ran ")
}

// The daemon puts a look off for less than radarRest after one turn, and for less than longestRest after many.
const radarRest, longestRest = 4 * time.Second, 12 * time.Second

func (d loggedDaemon) awaitRest(b *testing.B) {
	for before := -1; before != d.programs(b); {
		before = d.programs(b)
		<-time.After(longestRest)
	}
}

func (d loggedDaemon) measureTurns(b *testing.B, turn func()) {
	const limit = 300 * time.Millisecond
	programs, cpu := d.programs(b), spent(d.pid)
	for b.Loop() {
		turn()
		<-time.After(radarRest)
	}
	each := (spent(d.pid) - cpu) / time.Duration(b.N)
	b.ReportMetric(0, "ns/op")
	b.ReportMetric(float64(each.Milliseconds()), "cpu-ms/turn")
	b.ReportMetric(float64(d.programs(b)-programs)/float64(b.N), "programs/turn")
	if each > limit || d.programs(b) == programs {
		b.Errorf("a turn cost %s and %d programs; want some, and under %s", each, d.programs(b)-programs, limit)
	}
	programs, cpu = d.programs(b), spent(d.pid)
	<-time.After(radarRest)
	b.ReportMetric(float64((spent(d.pid) - cpu).Milliseconds()), "cpu-ms/idle")
	if idle := d.programs(b) - programs; idle > 0 {
		b.Errorf("the idle daemon ran %d programs", idle)
	}
}
