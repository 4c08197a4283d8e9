package approvals

import (
	"time"

	tea "charm.land/bubbletea/v2"

	"jig/models"
	"jig/models/action"
)

const (
	// settleTime is how long keys are ignored after the request on screen
	// changes, and after each key that was ignored or meant nothing.
	settleTime = 350 * time.Millisecond
	// drawTime is more than a frame.
	drawTime = 50 * time.Millisecond
	// A key that is held starts to repeat within repeatDelay, and then comes
	// again within repeatGap.
	repeatDelay = time.Second
	repeatGap   = 120 * time.Millisecond
)

// guard keeps keys that were meant for something else from answering.
type guard struct {
	deafUntil time.Time
	receipt   receipt
	// pressed is the latest key; last is the latest that answered, at lastAt.
	pressed, last string
	lastAt        time.Time
	// disturbed counts the times that the guard has been raised.
	disturbed int
}

// Unsettle implements ui.Guarded.
func (p *Pane) Unsettle() {
	p.guard.deafUntil = p.Now().Add(settleTime)
	p.guard.disturbed++
}

// present raises the guard for a request that is about to be drawn. The clock
// alone would not do: an app that is stalled now still shows the request before,
// and wakes to keys that were meant for that one.
func (p *Pane) present(r *review) tea.Cmd {
	p.Unsettle()
	return tea.Batch(p.guard.receipt.request(), p.After(drawTime, done(func(p *Pane) tea.Cmd {
		r.drawn = true
		if until := p.Now().Add(settleTime - drawTime); p.open == r && until.After(p.guard.deafUntil) {
			p.guard.deafUntil = until
		}
		return nil
	})))
}

// settled reports whether the open request has been on the terminal for long enough.
func (p *Pane) settled() bool {
	return p.open.drawn && !p.guard.receipt.awaited() && !p.Now().Before(p.guard.deafUntil)
}

// Deaf implements ui.Guarded. The key that asks for a reason is let through: it
// answers nothing, and if it were dropped, the reason would be taken for keys.
func (p *Pane) Deaf(key string) bool {
	p.guard.pressed = key
	if p.open == nil || p.Typing() || p.Keymap.Is(action.Back, key) || p.settled() {
		return false
	}
	p.Unsettle()
	return !p.Keymap.Is(action.Explain, key)
}

// choose answers with one key. The same key as a moment ago may be a held one
// that has begun to repeat, so it counts only if no other follows at once.
func (p *Pane) choose(choice models.Choice) func() tea.Cmd {
	return func() tea.Cmd {
		g, r, now := &p.guard, p.open, p.Now()
		suspect := g.pressed == g.last && now.Sub(g.lastAt) < repeatDelay
		if g.last, g.lastAt = g.pressed, now; !suspect {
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
