package retention

import (
	"os"
	"path/filepath"
	"slices"
	"time"

	"jig/engine/sys/store"
	"jig/engine/work/checkpoint"
)

const (
	clockVersion = 1
	// longestStep is the most that the time between two readings counts for. A clock
	// that has jumped looks just like a machine that was switched off.
	longestStep = 2 * 24 * time.Hour
	// shortestStep keeps the readings few.
	shortestStep = 12 * time.Hour
)

// clock is clock.json: what the clock said at the latest prunings, in their order. It is a released format.
type clock struct {
	V        int         `json:"v"`
	Readings []time.Time `json:"readings"`
}

// readClock adds now to the readings. It returns the time that they support, and the one as of
// which saved work expires. That is zero until they cover all of its life, and allows for one jump.
func readClock(dirs store.Dirs, now time.Time) (believed, forWork time.Time) {
	file := filepath.Join(dirs.State, "clock.json")
	var c clock
	if store.ReadJSON(file, clockVersion, &c) != nil {
		c.Readings = nil
	}
	now = now.Round(0).UTC()
	believed, later, passed := now, now, time.Duration(0)
	for i, reading := range slices.Backward(c.Readings) {
		passed, later = passed+min(max(later.Sub(reading), -longestStep), longestStep), reading
		if then := reading.Add(passed); then.Before(believed) {
			believed = then
		}
		// All that was saved before this reading has had its days, whatever the clock has done.
		if passed >= checkpoint.Retention+longestStep {
			c.Readings, forWork = c.Readings[i:], believed.Add(-longestStep)
			break
		}
	}
	if n := len(c.Readings); n == 0 || now.Sub(c.Readings[n-1]).Abs() >= shortestStep {
		_ = store.WriteJSON(file, clock{clockVersion, append(c.Readings, now)}) // with a reading missing, less time counts
		_ = os.Remove(filepath.Join(dirs.State, "clock"))                       // the single reading of earlier releases
	}
	return believed, forWork
}
