package approvals

import (
	"time"

	tea "charm.land/bubbletea/v2"

	"jig/models"
)

const (
	// settleTime is how long keys are ignored after the request on screen
	// changes, and after each key that was ignored or meant nothing.
	settleTime = 350 * time.Millisecond
	// A key that is held starts to repeat within repeatDelay, and then comes
	// again within repeatGap.
	repeatDelay = time.Second
	repeatGap   = 120 * time.Millisecond
)

// guard keeps keys that were meant for something else from answering.
type guard struct {
	deafUntil time.Time
	// last is the latest answer that a key gave, and lastAt its time.
	last   models.Choice
	lastAt time.Time
	// disturbed counts the times that the guard has been raised.
	disturbed int
}

// Unsettle implements ui.Guarded.
func (p *Pane) Unsettle() {
	p.guard.deafUntil = p.Now().Add(settleTime)
	p.guard.disturbed++
}

// Deaf implements ui.Guarded. N is let through: it answers nothing, and if it
// were dropped, the letters of the reason after it would be taken for keys.
func (p *Pane) Deaf(key string) bool {
	if p.open == nil || p.Typing() || key == "esc" || !p.Now().Before(p.guard.deafUntil) {
		return false
	}
	p.Unsettle()
	return key != "N"
}

// choose answers with one key. The same key as a moment ago may be a held one
// that has begun to repeat, so it counts only if no other follows at once.
func (p *Pane) choose(choice models.Choice) func() tea.Cmd {
	return func() tea.Cmd {
		g, r, now := &p.guard, p.open, p.Now()
		suspect := choice == g.last && now.Sub(g.lastAt) < repeatDelay
		if g.last, g.lastAt = choice, now; !suspect {
			return p.answer(models.Answer{Choice: choice})
		}
		p.Unsettle()
		disturbed := g.disturbed
		return p.After(repeatGap, done(func(p *Pane) tea.Cmd {
			if p.open != r || g.disturbed != disturbed {
				return nil
			}
			return p.answer(models.Answer{Choice: choice})
		}))
	}
}
