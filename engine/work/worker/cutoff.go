package worker

import (
	"context"
	"errors"
	"fmt"
	"syscall"
	"time"

	"jig/models"
)

const (
	goOn = "Your terminal was closed in the middle of your turn, by a reboot or a crash, and the commands that you had started have ended. " +
		"Check how far your last step got, then go on with your task."
	// startPatience is how long a resumed agent has to show its input line, on a machine that is starting many.
	startPatience = time.Minute
	startPolled   = 250 * time.Millisecond
)

// RunEnd says how a worker's latest run ended.
type RunEnd struct {
	// Stopped is set once jig has been told to end it. Lost is set if its terminal closed, or it crashed.
	Stopped, Lost bool
	// MidTurn is set if the agent was at work when it was lost.
	MidTurn bool
}

// applyRunEnd must see an event before the fold does, which forgets the activity at an exit.
func (f *Fold) applyRunEnd(e models.Event) {
	switch e.Type {
	case models.EventLaunched, models.EventRestored:
		f.End = RunEnd{}
	case models.EventStopping:
		f.End.Stopped = true
	case models.EventHungUp, models.EventExited:
		if f.Stage == launched && !f.End.Lost && (e.Type == models.EventHungUp || f.isCrash(e)) {
			f.End.Lost, f.End.MidTurn = true, f.midTurn()
		}
	}
}

// isCrash leaves out ctrl+c, and a command's own exit code: running a failed
// command again is no way to continue it.
func (f *Fold) isCrash(exit models.Event) bool {
	const bySignal = 128
	if exit.Text != "" || exit.Code == 0 || exit.Code == bySignal+int(syscall.SIGINT) {
		return false
	}
	return exit.Code > bySignal || f.Origin != nil && f.Origin.Agent != ""
}

// midTurn is false before the first prompt, since the agent then gets its task again.
func (f *Fold) midTurn() bool {
	return f.Session != "" && (f.inTurn() || f.Turn.Background)
}

// cutOff says whether a run that nobody meant to end is over. After a power cut
// its log simply breaks off.
func (f *Fold) cutOff(alive bool) models.CutOff {
	switch silent := (f.Stage == launched || f.waitsInQueue()) && !f.End.Lost; {
	case alive || f.End.Stopped || !silent && !f.End.Lost:
		return ""
	case f.End.MidTurn || silent && f.midTurn():
		return models.CutMidTurn
	default:
		return models.CutAtRest
	}
}

// Revive resumes a worker that was cut off, and tells it to go on if it was in
// mid-turn. It returns once the agent has started, so that a caller can pace many.
func (m *Manager) Revive(ctx context.Context, id, muxName string) error {
	before, err := m.Load(id)
	if err != nil {
		return err
	}
	was, name := before.cutOff(before.alive()), before.Origin.Name
	if was == "" {
		return fmt.Errorf("%s has been resumed or stopped meanwhile", name)
	}
	if err := m.Resume(ctx, id, muxName); err != nil || before.Origin.Agent == "" || before.Stage == queued {
		return err
	}
	if err := m.awaitStart(ctx, id); err != nil {
		return fmt.Errorf("%s was resumed, but %w", name, err)
	}
	if was != models.CutMidTurn {
		return nil
	}
	if err := m.deliver(ctx, id, delivery{start: OwnStart, patient: true, done: models.Event{Type: models.EventSent}}, goOn); err != nil {
		return fmt.Errorf("%w. It is running, and has not been told to go on", err)
	}
	return nil
}

// awaitStart returns once an agent shows its input line or a dialog.
func (m *Manager) awaitStart(ctx context.Context, id string) error {
	errEnded := errors.New("its agent ended at once; the app shows its last screen")
	var d delivery
	var err error
	if d.log, d.mux, err = m.running(id); err != nil {
		return errEnded
	}
	if d.agent, err = m.agent(d.log.Origin.Agent); err != nil {
		return err
	}
	for deadline := time.Now().Add(startPatience); time.Now().Before(deadline); {
		switch shown := d.look(ctx).Activity; {
		case !d.log.alive():
			return errEnded
		case shown == models.InDialog || shown != models.Unclear && d.governed():
			return nil
		}
		if err := pause(ctx, startPolled); err != nil {
			return err
		}
	}
	return errors.New("it has yet to show its input line; attach and look")
}
