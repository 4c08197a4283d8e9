package app

import (
	tea "charm.land/bubbletea/v2"

	"jig/views/ui"
)

// press gives a key to the help screen, or to the pane and then the app. What
// someone types into a field reaches no binding but that field's own.
func (m *Model) press(msg tea.KeyPressMsg) tea.Cmd {
	if msg.String() == "ctrl+c" {
		return tea.Quit
	}
	m.notice = ui.Notice{}
	if m.help != nil {
		cmd, _ := ui.Press(m.helpKeys(), msg)
		return cmd
	}
	pane := m.pane()
	// A pane that is too small to draw shows nothing that could be answered.
	if guarded, ok := pane.(ui.Guarded); m.tooSmall() || ok && msg.String() != "esc" && guarded.Deaf() {
		return nil
	}
	cmd, bound := ui.Press(pane.Keys(), msg)
	switch {
	case bound:
		return tea.Batch(cmd, pane.Update(ui.Pressed{}))
	case pane.Typing():
		return pane.Update(msg)
	default:
		cmd, _ = ui.Press(append(m.tabKeys(), m.appKeys()...), msg)
		return cmd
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
		if guarded, ok := m.pane().(ui.Guarded); ok {
			guarded.Uncovered()
		}
	})}, m.help.Keys()...)
}
