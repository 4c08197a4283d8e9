// Package ram says whether the machine, or the cgroup that jig runs in, is short of memory.
package ram

import (
	"fmt"
	"os"
	"sync"
	"time"
)

// StandIn is the variable by which a test names a folder to be read in place of /.
// If the folder has no files, memory is never short.
const StandIn = "JIG_TEST_RAM_ROOT"

// mostReserve caps the reserve, since a tenth of a large machine is room for many agents.
const mostReserve = 2 << 30

// Level is how many bytes can still be had, of how many. The zero Level is unknown.
type Level struct{ Free, Total int64 }

func (l Level) reserve() int64 { return min(l.Total/10, mostReserve) }

// Gauge follows the level. The zero Gauge is ready, and it is safe for concurrent use.
type Gauge struct {
	mu    sync.Mutex
	short bool
	// limits are the cgroups that have one, as found at searched.
	limits   []limit
	searched time.Time
}

// Free returns how many bytes can still be had, or 0 if that is unknown.
func (g *Gauge) Free() (bytes int64) {
	g.mu.Lock()
	defer g.mu.Unlock()
	for i, l := range g.levels(os.Getenv(StandIn)) {
		if i == 0 || l.Total > 0 && l.Free < bytes {
			bytes = l.Free
		}
	}
	return bytes
}

// Shortage says how memory is short, or returns "". It is short from when less than the
// reserve is free until half as much again is, so that the answer does not flap.
// promised is how many bytes are about to be taken. They count for this answer alone.
func (g *Gauge) Shortage(promised int64) (why string) {
	g.mu.Lock()
	defer g.mu.Unlock()
	levels := g.levels(os.Getenv(StandIn))
	was := g.short
	g.short = false
	for _, l := range levels {
		needed := l.reserve()
		if was {
			needed += needed / 2
		}
		if l.Total > 0 && l.Free-promised < needed {
			g.short = g.short || l.Free < needed
			why = fmt.Sprintf("memory is short (%d of %d MB free)", max(l.Free, 0)>>20, l.Total>>20)
		}
	}
	return why
}
