package supervisor

import (
	"errors"
	"fmt"
	"slices"
	"time"

	"jig/engine/work/worker"
)

// leastIdle gives an agent the time to write its conversation down, however short the ticks are.
const leastIdle = 3 * time.Second

// sleepyOf returns copies of the logs of the agents that could sleep, the longest idle first.
func sleepyOf(sites map[string]*site) (idle []*worker.Log) {
	for _, at := range sites {
		for _, l := range at.logs {
			if l.MaySleep() {
				idle = append(idle, l.Copy())
			}
		}
	}
	slices.SortFunc(idle, func(a, b *worker.Log) int { return a.Since.Compare(b.Since) })
	return idle
}

// putToSleep stops the agents that have been idle for workers.sleep_after_minutes, and
// then more, one by one, for as long as memory is short. Each has been idle for a whole tick.
func (t *tick) putToSleep(idle []*worker.Log) {
	machine, ok := t.Workers.(Machine)
	if !ok || len(idle) == 0 || !t.sleeping.TryLock() {
		return
	}
	defer t.sleeping.Unlock()
	cfg := t.Config("")
	least, after := max(time.Duration(cfg.Daemon.IntervalSeconds)*time.Second, leastIdle), cfg.Workers.SleepAfter()
	for _, l := range idle {
		// Each stop can take seconds, in which a later agent may have had a turn.
		if since := l.Since; l.Refresh() != nil || !l.Since.Equal(since) {
			continue
		}
		why := fmt.Sprintf("idle for over %d min", cfg.Workers.SleepAfterMinutes)
		if after == 0 || time.Since(l.Since) < after {
			why = machine.Shortage()
		}
		if why == "" || time.Since(l.Since) < least || t.ctx.Err() != nil {
			return
		}
		who, key := l.Origin.Repo.Name+"/"+l.Origin.Name, fmt.Sprint("sleep ", l.Folder.ID(), l.Reports)
		if !t.due(key) {
			continue
		}
		// Each try starts a process, and what keeps an agent awake can last for hours.
		switch err := machine.PutToSleep(t.ctx, l.Folder.ID(), why); {
		case err == nil:
			t.actions.Add(1)
			t.Log.Info("put to sleep", "worker", who, "reason", why)
		case !t.postpone(key, least, 10*least):
		case errors.Is(err, worker.ErrStaysAwake):
			t.Log.Info("not put to sleep", "worker", who, "reason", err)
		default:
			t.Log.Error("sleep failed", "worker", who, "error", err)
		}
	}
}
