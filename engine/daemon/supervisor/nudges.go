package supervisor

import (
	"errors"
	"fmt"
	"time"

	"jig/engine/work/nudge"
	"jig/engine/work/worker"
	"jig/models"
)

// nudgesPerTick spreads out the nudges that fall due together, as they do when
// the daemon has been off.
const nudgesPerTick = 3

func (t *tick) nudge(at *site, l *worker.Log, fresh bool) error {
	now := time.Now()
	w := l.Worker(now, at.cfg.Health.Silence())
	if kind, _ := l.Nudges.Unfinished(); kind != "" {
		return t.closeNudge(w, l)
	}
	s := nudge.Situation{Worker: w, History: l.Nudges, Fresh: fresh, Prompted: l.Prompts > 0, Awake: t.awake, Watching: t.Awaits != nil && t.Awaits(w.ID)}
	s.Check, s.Checking = t.checkOnIdle(at, l, w)
	step, due := nudge.Next(now, s, at.cfg.Health)
	who, key := w.Repo.Name+"/"+w.Name, fmt.Sprint("nudge ", w.ID, l.Reports)
	switch {
	case !due || !t.due(key):
		return nil
	case step.Escalate:
		if err := l.Folder.Append(models.Event{Type: models.EventEscalated, Nudge: step.Type}); err != nil {
			return err
		}
		t.actions.Add(1)
		t.Log.Warn("nudge limit reached", "worker", who, "type", step.Type)
		t.notify(models.NotifyNudgeLimit, w, fmt.Sprintf("needs you: nudging has not mended %q (%d sent)", step.Type, step.Number-1))
		return nil
	case t.typed.Add(1) > nudgesPerTick:
		return nil
	}
	if step.Type == models.NudgeIdle {
		w.Progress = t.Workers.Progress(t.ctx, w)
	}
	message, broken := nudge.Word(step, w, at.cfg.Commits)
	if broken != nil {
		t.Log.Warn("using the built-in template", "error", broken)
	}
	switch err := t.Workers.Nudge(t.ctx, w.ID, message); {
	case errors.Is(err, worker.ErrNotNow):
		t.typed.Add(-1)
		// Each look at a screen starts a process, and a line can stay half typed for hours.
		if t.postpone(key, time.Second, 2*time.Minute) {
			t.Log.Info("nudge waits", "worker", who, "type", step.Type, "reason", err)
		}
		return nil
	case err != nil:
		t.unheard(w, step.Type)
		return err
	}
	t.nudges.Add(1)
	t.Log.Info("nudged", "worker", who, "type", step.Type, "count", step.Number, "max", step.Max)
	return nil
}

// closeNudge settles a nudge that a killed daemon was typing. One that a cleanup
// is typing now looks the same in the log, so it waits for a tick without any.
func (t *tick) closeNudge(w models.Worker, l *worker.Log) error {
	if !t.askingForCard.TryLock() {
		return nil
	}
	defer t.askingForCard.Unlock()
	err := l.Refresh()
	kind, taken := l.Nudges.Unfinished()
	switch {
	case err != nil || kind == "":
		return err
	case taken:
		return l.Folder.Append(models.Event{Type: models.EventNudged, Nudge: kind})
	}
	t.unheard(w, kind)
	return l.Folder.Append(models.Event{Type: models.EventUnheard, Nudge: kind, Text: "jig was stopped while typing it"})
}

func (t *tick) unheard(w models.Worker, kind models.NudgeType) {
	if t.postpone("unheard "+w.ID, time.Hour, time.Hour) {
		t.notify(models.NotifyNudgeLimit, w, fmt.Sprintf("needs you: the %q nudge did not arrive, and may be in its input line", kind))
	}
}
