package worker

import (
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"time"

	"jig/engine/sys/fspath"
	"jig/engine/sys/store"
	"jig/engine/work/mux"
	"jig/models"
)

// settleTime is the longest that an agent takes to start the processes that it always has, such as MCP servers.
const settleTime = time.Minute

// Sleep is the part of a Fold that says whether the agent is asleep, and whether it may be.
type Sleep struct {
	Asleep bool
	// Woken is set from a wake until the next prompt.
	Woken bool
	// Problem says why the wake at Tried failed. Told is set once a person has been notified.
	Problem string
	Tried   time.Time
	Told    bool
	// Settled is when the agent had started its own processes. Any later one is work in progress.
	Settled time.Time
	// Model is the first that answered in this run, and Switched is set while another does.
	Model    string
	Switched bool
}

func (s *Sleep) apply(e models.Event) {
	switch e.Type {
	case models.EventLaunched, models.EventWoke:
		*s = Sleep{Woken: e.Type == models.EventWoke, Settled: e.Time.Add(settleTime)}
	case models.EventExited, models.EventRestored:
		*s = Sleep{}
	case models.EventAsleep:
		s.Asleep = true
	case models.EventWakeFailed:
		s.Asleep, s.Problem, s.Tried = true, e.Text, e.Time
	case models.EventEscalated:
		s.Told = s.Told || e.Nudge == "" && s.Problem != ""
	case models.EventPrompt:
		s.Woken = false
	case models.EventCall, models.EventAsked, models.EventIdle:
		if e.Time.Before(s.Settled) {
			s.Settled = e.Time
		}
	case models.EventUsage:
		s.answeredBy(e.Spend)
	}
}

func (s *Sleep) answeredBy(spend *models.Spend) {
	if spend == nil || spend.Model == "" || spend.Output == 0 {
		return
	}
	if s.Model == "" {
		s.Model = spend.Model
	}
	s.Switched = spend.Model != s.Model
}

// MaySleep reports whether the log has nothing against putting the agent to sleep.
// After a turn that was interrupted or failed, an agent does not say what work it has left.
func (l *Log) MaySleep() bool {
	w := l.Worker(time.Now(), time.Hour)
	finished := l.Turn.Ending != "" && l.Turn.Ending != models.EndedInError
	// A wake would bring back the model that the worker was spawned with.
	switched := l.Sleep.Switched && l.Origin.Model != ""
	return w.AgentState == models.Idle && !w.Asleep && w.Agent != "" && l.Session != "" && finished && !switched && l.Folder.Letters() == nil
}

// ErrStaysAwake is wrapped by the error for an agent that could lose something by sleeping.
var ErrStaysAwake = errors.New("it stays awake")

// attachLock is shared by those who attach, from before a multiplexer can tell of them.
func (f Folder) attachLock() string { return f.path("attach.lock") }

var errAttached = errors.New("someone may be attached")

// PutToSleep stops an idle agent, and leaves its keeper to start it again in its conversation.
func (m *Manager) PutToSleep(ctx context.Context, id, why string) error {
	l, x, err := m.running(id)
	if err != nil {
		return fmt.Errorf("%w: %w", ErrStaysAwake, err)
	}
	for _, lock := range []string{l.Folder.busyLock(), l.Folder.typingLock()} {
		unlock, err := store.TryLock(lock)
		if err != nil {
			return fmt.Errorf("%w: another jig is using it", ErrStaysAwake)
		}
		defer unlock()
	}
	unlock, err := store.TryLock(l.Folder.attachLock())
	if err != nil {
		return fmt.Errorf("%w: %w", ErrStaysAwake, errAttached)
	}
	defer unlock()
	screen, err := m.screenAtRest(ctx, l, x)
	if err != nil {
		return fmt.Errorf("%w: %w", ErrStaysAwake, err)
	}
	if err := m.saveLastScreen(l, screen); err != nil {
		return err
	}
	// The locks must be held until the keeper has answered.
	if err := l.Folder.askKeeper(context.WithoutCancel(ctx), sleepRequest, sleepOrder{Why: why, Reports: l.Reports}); err != nil {
		l.Folder.dropLastScreen()
		return fmt.Errorf("%w: %w", ErrStaysAwake, err)
	}
	return nil
}

// screenAtRest returns the agent's screen, or says why it must not be stopped.
func (m *Manager) screenAtRest(ctx context.Context, l *Log, x mux.Mux) (none models.Screen, err error) {
	m.noteCleared(ctx, l)
	if l.Refresh() != nil || l.Origin == nil || !l.MaySleep() {
		return none, errors.New("it is not at rest in a conversation")
	}
	a, err := m.agent(l.Origin.Agent)
	if err != nil {
		return none, err
	}
	if file := a.Traits().ScheduleFile; file != "" && fspath.Exists(filepath.Join(l.Origin.Worktree, file)) {
		return none, fmt.Errorf("%s may hold scheduled work", file)
	}
	screen, err := m.Screen(ctx, l)
	switch shown := a.Read(screen); {
	case err != nil:
		return none, err
	case screen.Dead || shown.Activity != models.Waiting:
		return none, errors.New("it is not waiting at its input line")
	case shown.Typed:
		return none, errors.New("its input line holds text")
	case shown.Planning != l.choices().Plan:
		return none, errors.New("its plan mode was switched in its terminal")
	}
	audience, tells := x.(mux.Audience)
	if !tells {
		return none, fmt.Errorf("%s does not say who is attached", x.Name())
	}
	if attached, err := audience.Attached(ctx, l.Terminal.Handle); attached || err != nil {
		return none, errAttached
	}
	return screen, nil
}
