package workers

import (
	"time"

	tea "charm.land/bubbletea/v2"

	"jig/views/ui"
)

const (
	// settleTime is how long a question must have been there, and the keys quiet, before it is answered.
	settleTime = 350 * time.Millisecond
	// repeatGap is more than passes between the repeats of a held key, or the letters of a word.
	repeatGap = 150 * time.Millisecond
)

// consent tells an answer from a key that was held, typed ahead, or meant for something else.
type consent struct {
	deafUntil time.Time
	// presses counts all keys.
	presses int
}

func (c *consent) unsettle(now time.Time) { c.deafUntil = now.Add(settleTime) }

// to returns a key's action, which runs only if the dialog has settled and no other key follows at once.
func (c *consent) to(p *Pane, asking dialog, run func() tea.Cmd) func() tea.Cmd {
	return func() tea.Cmd {
		early, presses := p.Now().Before(c.deafUntil), c.presses
		c.unsettle(p.Now())
		if early {
			return ui.Send(ui.Notice{Text: "That came too soon to be an answer. Press it again."})
		}
		return p.After(repeatGap, done(func(p *Pane) tea.Cmd {
			if p.dialog != asking || c.presses != presses {
				return nil
			}
			return run()
		}))
	}
}

// consent returns that of the open dialog, if it has one.
func (p *Pane) consent() *consent {
	switch d := p.dialog.(type) {
	case *landDialog:
		return &d.consent
	case *commitForm:
		return &d.consent
	case *landRun:
		return &d.consent
	}
	return &consent{}
}

// Deaf implements ui.Guarded. It drops no key, and only counts them.
func (p *Pane) Deaf(string) bool {
	p.consent().presses++
	return false
}

// Unsettle implements ui.Guarded.
func (p *Pane) Unsettle() { p.consent().unsettle(p.Now()) }
