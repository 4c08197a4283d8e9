package bench

import (
	"encoding/json"
	"fmt"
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
	largeWorkers = 6
	// callEvery is how often each busy worker makes a call.
	callEvery = 3 * time.Second
	// busyRound is long enough to hold the look that every worktree gets each minute.
	busyRound = time.Minute
)

// BenchmarkLargeRepository measures the app and `jig ps` over six workers in a
// repository of 20,000 files. Each has a commit and an uncommitted edit, in a
// file that all of them change, so the radar has work.
func BenchmarkLargeRepository(b *testing.B) {
	machine := rig.New(b)
	growRepository(b, machine)
	var workers []*rig.Machine
	for i := range largeWorkers {
		w := machine.As(machine.Sleeper(fmt.Sprint("w", i)))
		testkit.Commit(b, w.Dir, largeFile(i+1), "package committed\n", "Work")
		testkit.Write(b, filepath.Join(w.Dir, largeFile(0)), fmt.Sprintln("package edited //", i))
		w.EndsTurn()
		workers = append(workers, w)
	}
	row := func(name string, limits figures, measure func(*testing.B, *rig.Machine) figures) {
		b.Run(name, func(b *testing.B) {
			m := machine.In(machine.Dir)
			m.T = b
			measure(b, m).report(b, limits)
		})
	}
	withApp := func(b *testing.B, m *rig.Machine) *rig.Terminal {
		app := openApp(m, b, largeWorkers)
		<-time.After(5 * time.Second) // the first tick, and the first look at each worktree
		return app
	}
	row("ps", figures{"x-status": 1.2}, func(b *testing.B, m *rig.Machine) figures { return listBesideStatus(b, m, workers) })
	row("ps with the app open", figures{"x-status": 0.1}, func(b *testing.B, m *rig.Machine) figures {
		withApp(b, m)
		return listBesideStatus(b, m, workers)
	})
	row("six read", figures{"cpu-%": 3}, func(b *testing.B, m *rig.Machine) figures {
		withApp(b, m)
		return appCPU(b, m, workers, func(w *rig.Machine, _ int) { w.Does("ls p1") })
	})
	row("five edit", figures{"cpu-%": 10}, func(b *testing.B, m *rig.Machine) figures {
		withApp(b, m)
		return appCPU(b, m, workers[:5], func(w *rig.Machine, n int) { w.Does(fmt.Sprintf("echo '// %d' >> %s", n, largeFile(n%3))) })
	})
	row("a diff left open", figures{"cpu-%": 2}, func(b *testing.B, m *rig.Machine) figures {
		for _, w := range workers {
			w.EndsTurn()
		}
		app := withApp(b, m)
		app.Press("d")
		app.Await("package edited")
		return appCPU(b, m, nil, nil)
	})
}

// listBesideStatus compares `jig ps` with a plain `git status` in each worktree, one after the other.
func listBesideStatus(b *testing.B, m *rig.Machine, workers []*rig.Machine) figures {
	// git gets a copy of each index, or what it notes there would speed jig up too.
	workers = slices.Clone(workers)
	for i, w := range workers {
		index := filepath.Join(testkit.Dir(b), "index")
		testkit.Write(b, index, testkit.Read(b, testkit.Git(b, w.Dir, "rev-parse", "--git-path", "index")))
		workers[i] = m.In(w.Dir)
		workers[i].Setenv("GIT_INDEX_FILE", index)
	}
	var lists, statuses, listsCPU, statusesCPU []time.Duration
	for b.Loop() {
		for range samples {
			began := time.Now()
			out, busy := cpu(b, m, "", m.Bin("jig"), "ps", "--json")
			lists, listsCPU = append(lists, time.Since(began)), append(listsCPU, busy)
			testkit.Equal(b, "dirty workers", strings.Count(out, `"dirty": true`), len(workers))
			began, busy = time.Now(), 0
			for _, w := range workers {
				_, used := cpu(b, w, "", m.Bin("git"), "status")
				busy += used
			}
			statuses, statusesCPU = append(statuses, time.Since(began)), append(statusesCPU, busy)
		}
	}
	return figures{
		"ps-ms": ms(median(lists)), "status-ms": ms(median(statuses)),
		"x-status": ms(median(lists)) / ms(median(statuses)), "x-status-cpu": ms(median(listsCPU)) / ms(median(statusesCPU)),
	}
}

// appCPU is that of the app and its children, while each of the workers makes a call every callEvery.
func appCPU(b *testing.B, m *rig.Machine, workers []*rig.Machine, call func(w *rig.Machine, n int)) figures {
	var host struct{ Pid int }
	testkit.Must(b, json.Unmarshal([]byte(m.Jig("daemon", "status", "--json")), &host))
	before, began := spent(strconv.Itoa(host.Pid)), time.Now()
	for b.Loop() {
		pace, end := time.NewTicker(callEvery/time.Duration(max(len(workers), 1))), time.Now().Add(busyRound)
		for n := 0; (<-pace.C).Before(end); n++ {
			if workers != nil {
				call(workers[n%len(workers)], n)
			}
		}
		pace.Stop()
	}
	return figures{"cpu-%": 100 * (spent(strconv.Itoa(host.Pid)) - before).Seconds() / time.Since(began).Seconds()}
}
