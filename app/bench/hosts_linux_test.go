package bench

import (
	"fmt"
	"path/filepath"
	"slices"
	"testing"
	"time"

	"jig/app/e2e/rig"
	"jig/engine/sys/testkit"
)

const (
	hostCount, workersPerHost = 5, 20
	roundTrip                 = 50 * time.Millisecond
)

// BenchmarkHosts measures the app over five hosts of twenty workers, each behind a
// real sshd and a slow wire. All six machines share this one's cores.
func BenchmarkHosts(b *testing.B) {
	m := rig.New(b)
	var hosts []*rig.Host
	for i := range hostCount {
		hosts = append(hosts, m.AddHost(fmt.Sprint("h", i)))
	}
	app := m.App(120, 35)
	b.Cleanup(func() { quit(app) })
	for _, h := range hosts {
		testkit.Write(b, filepath.Join(h.Home, "stop"), h.Payload("Stop", "", nil))
		for i := range workersPerHost {
			m.Jig("spawn", fmt.Sprint(h.Name, "w", i), "--host", h.Name, "--", "sh", "-c", `echo "$PWD" > "${PWD##*/}"; jig hook claude < ~/stop; cat ~/stop ~/stop ~/stop ~/stop ~/stop ~/stop ~/stop ~/stop; exec cat`)
		}
		h.Delay.Store(int64(roundTrip / 2))
	}
	const size = hostCount * workersPerHost
	app.Await(fmt.Sprint("1 of ", size))
	<-time.After(10 * time.Second) // the first look at each worktree
	b.Run("idle", func(b *testing.B) { idleTraffic(b, hosts).report(b, figures{"busiest-B/s": 1000}) })
	b.Run("key", func(b *testing.B) { cursorMoves(b, app, size).report(b, figures{"key-ms": 50}) })
	b.Run("request", func(b *testing.B) {
		inside := hosts[hostCount-1].Worker(fmt.Sprint("h", hostCount-1, "w0"))
		// A request crosses the link once.
		figures{"beyond-link-ms": requestShows(b, app, inside) - ms(roundTrip/2)}.report(b, figures{"beyond-link-ms": 150})
	})
}

// idleTraffic counts the bytes of ssh's stream both ways. The busiest host is the one whose worker is on screen.
func idleTraffic(b *testing.B, hosts []*rig.Host) figures {
	for _, h := range hosts {
		h.Bytes.Store(0)
	}
	began := time.Now()
	for b.Loop() {
		<-time.After(2 * idleRound)
	}
	var rates []float64
	for _, h := range hosts {
		rates = append(rates, float64(h.Bytes.Load())/time.Since(began).Seconds())
	}
	return figures{"busiest-B/s": slices.Max(rates), "quietest-B/s": slices.Min(rates)}
}
