package app

import (
	"time"

	tea "charm.land/bubbletea/v2"

	"jig/views/ui"
)

// repeatDelay is about how long a held key takes to start repeating.
const repeatDelay = 700 * time.Millisecond

// press gives a key to the help screen, or to the pane and then the app. What
// someone types into a field reaches no binding but that field's own.
func (m *Model) press(msg tea.KeyPressMsg) tea.Cmd {
	if msg.String() == "ctrl+c" {
		return tea.Quit
	}
	if now := m.options.Now(); msg.String() == m.lastKey && now.Before(m.repeatsUntil) {
		m.repeatsUntil = now.Add(repeatDelay / 4)
		return nil
	}
	m.notice, m.lastKey, m.repeatsUntil = ui.Notice{}, msg.String(), time.Time{}
	if m.help != nil {
		cmd, _ := ui.Press(m.helpKeys(), msg)
		return cmd
	}
	pane := m.pane()
	// A pane that is too small to draw shows nothing that could be answered.
	if guarded, ok := pane.(ui.Guarded); m.tooSmall() || ok && guarded.Deaf(msg.String()) {
		return nil
	}
	cmd, bound := ui.Press(pane.Keys(), msg)
	switch {
	case bound:
		return tea.Batch(cmd, pane.Update(ui.Pressed{}))
	case pane.Typing():
		return pane.Update(msg)
	}
	if cmd, bound = ui.Press(append(m.tabKeys(), m.appKeys()...), msg); !bound {
		m.unsettle()
	}
	return cmd
}

func (m *Model) unsettle() {
	if guarded, ok := m.pane().(ui.Guarded); ok {
		guarded.Unsettle()
	}
}

func (m *Model) tabKeys() []ui.Key {
	keys := make([]ui.Key, len(m.tabs))
	for i, t := range m.tabs {
		keys[i] = ui.Bind(t.key, t.name, func() tea.Cmd { return m.bring(i) })
	}
	return keys
}

func (m *Model) appKeys() []ui.Key {
	quit := ui.Bind("q ctrl+c", "quit", func() tea.Cmd { return tea.Quit })
	quit.Quiet = m.window.Narrow()
	return []ui.Key{ui.Do("?", "help", func() { m.help = &ui.Scroll{} }), quit}
}

func (m *Model) helpKeys() []ui.Key {
	return append([]ui.Key{ui.Do("esc ? q", "close", func() {
		m.help = nil
		m.unsettle()
	})}, m.help.Keys()...)
}
