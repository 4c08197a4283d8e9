package supervisor

import (
	"cmp"
	"errors"
	"time"

	"jig/engine/work/worker"
	"jig/models"
)

// cardPatience is how long cleanup waits for a card, from when the agent first
// stands idle after the merge.
const cardPatience = 10 * time.Minute

// awaitCard asks a merged worker for its ticket's card, once, while the agent
// still knows the work. It reports whether cleanup must wait.
func (t *tick) awaitCard(at *site, l *worker.Log) (waits bool, err error) {
	w := l.Worker(time.Now(), at.cfg.Health.Silence())
	// An agent that is writing its card is no reason to warn that cleanup is held up.
	atIt := l.CardAsked && w.AgentState == models.Running
	if w.AgentState != models.Idle && !atIt || w.Agent == "" || !l.CardSince.IsZero() && time.Since(l.CardSince) >= cardPatience {
		return false, nil
	}
	key, writing := t.Tickets.CardOwed(w.ID)
	if key == "" || l.CardAsked && !writing && !l.CardSince.IsZero() {
		return false, nil
	}
	if l.CardSince.IsZero() {
		if err := cmp.Or(l.Folder.Append(models.Event{Type: models.EventCard, Text: key}), l.Refresh()); err != nil {
			return true, err
		}
	}
	if l.CardAsked {
		return true, nil
	}
	t.askingForCard.RLock()
	defer t.askingForCard.RUnlock()
	if err := t.Tickets.AskForCard(t.ctx, w.ID); errors.Is(err, worker.ErrNotNow) {
		return true, nil
	} else if err != nil {
		return true, err
	}
	t.actions.Add(1)
	t.Log.Info("asked for a card", "worker", w.Repo.Name+"/"+w.Name, "ticket", key)
	return true, nil
}
