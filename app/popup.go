package app

import (
	tea "charm.land/bubbletea/v2"

	"jig/views/ui"
)

// back leaves the pane in front for the workers. An app that was opened only
// for the requests ends instead.
func (m *Model) back(msg ui.Back) tea.Cmd {
	if msg.Unasked {
		m.repeatsUntil = m.options.Now().Add(repeatDelay)
	}
	switch {
	case msg.Unasked && m.inReview():
		return nil
	case !m.options.Popup || m.front != approvalsTab:
		return m.bring(workersTab)
	case msg.Unasked:
		m.answeredAll = true
		return m.options.After(repeatDelay, ui.Tick{})
	default:
		return tea.Quit
	}
}

// finished reports whether a popup can close. It outlasts the key that gave the
// last answer: one that is held would go on into the terminal underneath.
func (m *Model) finished() bool {
	return m.answeredAll && len(m.snapshot.Requests) == 0 && !m.pane().Typing() && !m.options.Now().Before(m.repeatsUntil)
}
