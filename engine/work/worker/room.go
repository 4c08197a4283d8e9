package worker

import (
	"context"
	"fmt"
	"path/filepath"
	"time"

	"jig/engine/sys/store"
	"jig/models"
)

// agentMemory is about what an agent takes once it has started.
const agentMemory = 300 << 20

// HeldError says why an automatic spawn has to wait.
type HeldError struct{ Why string }

func (e *HeldError) Error() string { return "it is held back: " + e.Why }

// Shortage says how memory is short, or returns "".
func (m *Manager) Shortage() string { return m.memory.Shortage(0) }

// Crowded says why the machine has no room for more workers now, or returns "".
func (m *Manager) Crowded(more int) string {
	logs, _ := NewLogs(m.Dirs).Refresh() // one that cannot be read is not counted
	var running, starting int
	for _, l := range logs {
		switch w := l.Worker(time.Now(), time.Hour); {
		case w.AgentState == models.Starting && l.Stage == launched && time.Since(w.Since) > settleTime:
			// It has no task, or no hooks, and will not say when it is idle.
		case w.AgentState == models.Starting:
			running, starting = running+1, starting+1
		case w.AgentState.Live() && w.AgentState != models.Idle:
			running++
		}
	}
	if most := m.Config("").Workers.MaxRunning; most > 0 && running+more > most {
		return fmt.Sprintf("workers.max_running is %d, with %d running", most, running)
	}
	return m.memory.Shortage(int64(starting) * agentMemory)
}

// takeRoom returns a *HeldError unless there is room for more workers. Until release
// is called, which must be after they are logged, nobody else can take that room.
func (m *Manager) takeRoom(ctx context.Context, more int) (release func(), err error) {
	if release, err = store.Lock(ctx, filepath.Join(m.Dirs.State, "room.lock")); err != nil {
		return nil, err
	}
	if why := m.Crowded(more); why != "" {
		release()
		return nil, &HeldError{why}
	}
	return release, nil
}

// admitSpawn holds an automatic spawn back while there is no room, and only warns a person.
func (m *Manager) admitSpawn(ctx context.Context, s models.Spawn, workers int) (release func(), err error) {
	switch {
	case s.After != "": // its waiter asks when the time comes
	case s.Auto:
		return m.takeRoom(ctx, workers)
	default:
		if why := m.Crowded(workers); why != "" {
			s.Report.Tell(models.StepWarning, "%s; starting anyway", why)
		}
	}
	return func() {}, nil
}
