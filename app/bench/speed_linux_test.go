package bench

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"jig/app/e2e/rig"
	"jig/engine/sys/testkit"
)

const (
	// samples is how many times a round measures something short.
	samples = 21
	// idleRound holds two of the daemon's ticks, and a look at every worktree.
	idleRound = 60 * time.Second
	// growth is how many times the cost of 50 workers 500 may have.
	growth = 10
)

// BenchmarkSpeed measures the hook beside a peer, and the app and `jig ps` over
// 50 workers and then 500.
func BenchmarkSpeed(b *testing.B) {
	b.Run("hook beside cc-safety-net", hookBesidePeer)
	b.Run("hook after a long history", hookAfterHistory)

	f := newFleet(b)
	limits := figures{"ps-ms": 50, "frame-ms": 100, "cpu-%": 2, "processes/s": 1, "memory-MB": 45, "event-ms": 150, "key-ms": 50}
	for _, size := range []int{50, 500} {
		measured := figures{}
		b.Run(fmt.Sprint(size, " workers"), func(b *testing.B) {
			f.grow(b, size)
			row := func(name string, measure func(*rig.Machine, *testing.B, int) figures) {
				b.Run(name, func(b *testing.B) {
					got := measure(f.in(b), b, size)
					got.report(b, limits)
					maps.Copy(measured, got)
				})
			}
			row("ps", listing)
			row("first look", firstLook)
			row("first frame", firstFrame)
			row("idle", idling)
			row("event to screen", eventToScreen)
			row("key", keyToScreen)
		})
		for unit := range limits {
			if unit != "key-ms" {
				limits[unit] = growth * cmp.Or(measured[unit], limits[unit])
			}
		}
	}
}

// figures holds measurements, or their budgets, by unit.
type figures map[string]float64

func (f figures) report(b *testing.B, limits figures) {
	b.ReportMetric(0, "ns/op")
	for unit, value := range f {
		b.ReportMetric(value, unit)
		if limit, ok := limits[unit]; ok && value > limit {
			b.Errorf("%s is over its budget of %.2f: %s", unit, limit, f)
		}
	}
}

func (f figures) String() (text string) {
	for _, unit := range slices.Sorted(maps.Keys(f)) {
		text += fmt.Sprintf("  %.2f %s", f[unit], unit)
	}
	return text
}

// rounds takes samples for as long as the benchmark runs, and returns their median in ms.
func rounds(b *testing.B, sample func() time.Duration) float64 {
	var took []time.Duration
	for b.Loop() {
		for range samples {
			took = append(took, sample())
		}
	}
	return ms(median(took))
}

// until asks tmux, with no pause, until it shows text, and returns the time since began.
func until(b *testing.B, app *rig.Terminal, text string, began time.Time) time.Duration {
	for !strings.Contains(app.Text(), text) {
		if time.Since(began) > testkit.Patience {
			b.Fatalf("no %q on\n%s", text, app.Text())
		}
	}
	return time.Since(began)
}

// listing times `jig ps --json`: once with no cache, and then as it usually runs.
func listing(m *rig.Machine, b *testing.B, size int) figures {
	var used []time.Duration
	list := func() time.Duration {
		began := time.Now()
		out, busy := cpu(b, m, "", m.Bin("jig"), "ps", "--json")
		took := time.Since(began)
		var rows []rig.Row
		testkit.Must(b, json.Unmarshal([]byte(out), &rows))
		if len(rows) != size || slices.ContainsFunc(rows, func(r rig.Row) bool { return r.State != "idle" || r.Commits != 1 || r.Dirty }) {
			b.Fatalf("want %d idle workers with a commit each, got %+v", size, rows)
		}
		used = append(used, busy)
		return took
	}
	caches, _ := filepath.Glob(m.State("events", "*", "*.cache"))
	for _, cache := range caches {
		testkit.Must(b, os.Remove(cache))
	}
	return figures{"uncached-ms": ms(list()), "ps-ms": rounds(b, list), "ps-cpu-ms": ms(median(used))}
}

// firstFrame times from the key that starts jig until tmux shows the workers.
func firstFrame(m *rig.Machine, b *testing.B, size int) figures {
	warm(m, b)
	return figures{"frame-ms": rounds(b, func() time.Duration {
		app := m.Open(120, 35, "sh", "-c", "echo ready; read key; exec jig")
		app.Await("ready")
		began := time.Now()
		app.Press("Enter")
		defer quit(app)
		return until(b, app, fmt.Sprint("1 of ", size), began)
	})}
}

// warm fills the caches, so that a row measures the same when it runs alone.
func warm(m *rig.Machine, b *testing.B) { cpu(b, m, "", m.Bin("jig"), "ps") }

func openApp(m *rig.Machine, b *testing.B, size int) *rig.Terminal {
	warm(m, b)
	app := m.App(120, 35)
	b.Cleanup(func() { quit(app) })
	app.Await(fmt.Sprint("1 of ", size))
	return app
}

func quit(app *rig.Terminal) {
	app.Press("C-c")
	app.Await("[exit 0]")
	app.Close()
}

// metered opens the app, and returns its pid and a function that says what it has cost so far.
// CPU is that of both tmux servers and all below them: the app, what it starts, and the workers' keepers.
// Processes are those that jig's debug log names, and those that git's trace says it started in turn.
func metered(m *rig.Machine, b *testing.B, size int) (pid string, cost func() (cpu time.Duration, processes int)) {
	trace := gitTrace(m)
	testkit.Write(b, trace, "")
	b.Cleanup(func() { _ = os.RemoveAll(filepath.Dir(trace)) })
	m.Setenv("JIG_LOG", "debug")
	openApp(m, b, size)
	var host struct {
		Pid int
		Log string
	}
	testkit.Must(b, json.Unmarshal([]byte(m.Jig("daemon", "status", "--json")), &host))
	servers := []string{m.Tmux("display", "-p", "#{pid}"), m.Tmux("-L", "person", "display", "-p", "#{pid}")}
	if pid = strconv.Itoa(host.Pid); !slices.Contains(family(servers[1]), pid) {
		b.Fatal("/proc does not list the app below its tmux")
	}
	return pid, func() (time.Duration, int) {
		return spent(servers...), strings.Count(testkit.Read(b, host.Log), " ran ") + strings.Count(testkit.Read(b, trace), " child_start[")
	}
}

// firstLook counts from the first frame until the app has the size of every change, none of which it has seen before.
// Later rows find those in a cache, as a person does who opens the app again.
func firstLook(m *rig.Machine, b *testing.B, size int) figures {
	_, cost := metered(m, b, size)
	cpuBefore, startedBefore := cost()
	for began := time.Now(); ; <-time.After(500 * time.Millisecond) {
		if sized, _ := filepath.Glob(m.State("events", "*", "review*.cache")); len(sized) == size {
			break
		} else if time.Since(began) > 5*time.Minute {
			b.Fatalf("only %d changes have a size", len(sized))
		}
	}
	cpu, started := cost()
	return figures{"look-cpu-s": (cpu - cpuBefore).Seconds(), "look-processes": float64(started - startedBefore)}
}

// idling leaves the app alone.
func idling(m *rig.Machine, b *testing.B, size int) figures {
	pid, cost := metered(m, b, size)
	<-time.After(5 * time.Second) // the first tick, and the checks at start
	cpuBefore, startedBefore := cost()
	began := time.Now()
	for b.Loop() {
		<-time.After(idleRound)
	}
	seconds := time.Since(began).Seconds()
	cpu, started := cost()
	return figures{"cpu-%": 100 * (cpu - cpuBefore).Seconds() / seconds, "processes/s": float64(started-startedBefore) / seconds, "memory-MB": residentMB(pid)}
}

// eventToScreen times from starting a worker's hook until the list shows that
// worker asking. That takes the way through its log.
func eventToScreen(m *rig.Machine, b *testing.B, size int) figures {
	app := openApp(m, b, size)
	inside := m.In(m.Workers()[size-1].Worktree)
	inside.Setenv("JIG_WORKER_ID", filepath.Base(inside.Dir))
	return figures{"event-ms": requestShows(b, app, inside)}
}

func requestShows(b *testing.B, app *rig.Terminal, inside *rig.Machine) (ms float64) {
	return rounds(b, func() time.Duration {
		ctx, withdraw := context.WithCancel(b.Context())
		began := time.Now()
		ended := inside.Ask(ctx, inside.Bash("git push origin HEAD"))
		took := until(b, app, " asking ", began)
		withdraw()
		ended()
		inside.Hook(inside.Payload("Stop", "", nil))
		app.AwaitGone(" asking ", " running ")
		return took
	})
}

// keyToScreen times from asking tmux to press a key until it shows the cursor moved.
func keyToScreen(m *rig.Machine, b *testing.B, size int) figures {
	return cursorMoves(b, openApp(m, b, size), size)
}

func cursorMoves(b *testing.B, app *rig.Terminal, size int) figures {
	presses := 0
	return figures{"key-ms": rounds(b, func() time.Duration {
		// Without a varied pause, each key would come at the same point between two frames.
		presses++
		<-time.After(time.Duration(50+presses*7%34) * time.Millisecond)
		began := time.Now()
		app.Press([]string{"Up", "Down"}[presses%2])
		return until(b, app, fmt.Sprint(1+presses%2, " of ", size), began)
	})}
}
