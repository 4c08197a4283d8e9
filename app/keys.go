package app

import (
	"time"

	tea "charm.land/bubbletea/v2"

	"jig/models/action"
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
	own, tabs, app := m.keys()
	cmd, bound := ui.Press(own, msg)
	switch {
	case bound:
		return tea.Batch(cmd, pane.Update(ui.Pressed{}))
	case pane.Typing():
		return pane.Update(msg)
	}
	if cmd, bound = ui.Press(append(tabs, app...), msg); !bound {
		m.unsettle()
	}
	return cmd
}

func (m *Model) unsettle() {
	if guarded, ok := m.pane().(ui.Guarded); ok {
		guarded.Unsettle()
	}
}

// keys returns what is bound now, apart from on the help screen.
func (m *Model) keys() (pane, tabs, app []ui.Key) {
	for i, t := range m.tabs {
		tabs = append(tabs, ui.Bind(t.key, t.name, func() tea.Cmd { return m.bring(i) }))
	}
	quit := ui.Bind(action.Quit, "quit", func() tea.Cmd { return tea.Quit })
	quit.Quiet = m.window.Narrow()
	all := ui.Resolve(m.options.Keymap, m.pane().Keys(), tabs, []ui.Key{ui.Do(action.Help, "help", func() { m.help = &ui.Scroll{} }), quit})
	return all[0], all[1], all[2]
}

func (m *Model) helpKeys() []ui.Key {
	leave := ui.Do(action.Back, "close", func() {
		m.help = nil
		m.unsettle()
	}).Or(action.Help, action.Quit)
	return ui.Resolve(m.options.Keymap, append([]ui.Key{leave}, m.help.Keys()...))[0]
}
