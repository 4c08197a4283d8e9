package ui

import (
	"strings"

	"charm.land/bubbles/v2/key"
	tea "charm.land/bubbletea/v2"
)

// Key is the one definition of a key: dispatch, the footer and the help screen
// all come from it.
type Key struct {
	key.Binding
	Run func() tea.Cmd
	// Off, if set, is why the key does nothing now.
	Off string
	// Quiet keeps it out of the footer.
	Quiet bool
}

// Bind makes a key from its space-separated names. The first is the one shown.
func Bind(names, help string, run func() tea.Cmd) Key {
	keys := strings.Fields(names)
	shown := strings.NewReplacer("pgup", "pgup", "pgdown", "pgdn", "up", "↑", "down", "↓", "left", "←", "right", "→").Replace(keys[0])
	return Key{Binding: key.NewBinding(key.WithKeys(keys...), key.WithHelp(shown, help)), Run: run}
}

// Do is Bind for a key that only changes the model.
func Do(names, help string, change func()) Key {
	return Bind(names, help, func() tea.Cmd {
		change()
		return nil
	})
}

// Unless switches the key off while off is true. The first reason given stays.
func (k Key) Unless(off bool, why string) Key {
	if off && k.Off == "" {
		k.Off = why
	}
	return k
}

// HelpOnly lists the key on the help screen, but not in the footer.
func (k Key) HelpOnly() Key {
	k.Quiet = true
	return k
}

// Press runs the first of keys that matches. One that is off says why.
func Press(keys []Key, msg tea.KeyPressMsg) (cmd tea.Cmd, bound bool) {
	for _, k := range keys {
		if !key.Matches(msg, k.Binding) {
			continue
		}
		if k.Off != "" {
			return Send(Notice{Text: k.Off}), true
		}
		return k.Run(), true
	}
	return nil, false
}

// Footer lays out as many of keys as fit in the rows, and always those of last.
func (t *Theme) Footer(keys, last []Key, width, rows int) []string {
	for n := len(keys); ; n-- {
		lines := t.flow(append(keys[:n:n], last...), width)
		if len(lines) <= rows || n == 0 {
			return lines
		}
	}
}

func (t *Theme) flow(keys []Key, width int) []string {
	var lines []string
	for _, k := range keys {
		if k.Quiet || k.Off != "" {
			continue
		}
		item, last := t.Title.Paint(k.Help().Key)+" "+t.Dim.Paint(k.Help().Desc), len(lines)-1
		if last < 0 || Width(lines[last])+2+Width(item) > width {
			lines = append(lines, " "+item)
		} else {
			lines[last] += "  " + item
		}
	}
	return lines
}

// Help lists keys with all their names, and for one that is off, the reason.
func (t *Theme) Help(title string, keys []Key, width int) []string {
	column := min(16, width/3)
	lines := []string{t.Bold.Paint(title)}
	for _, k := range keys {
		names := strings.Join(append([]string{k.Help().Key}, k.Keys()[1:]...), " ")
		if Width(names) >= column {
			names = k.Help().Key
		}
		text := Prose(t.Plain, k.Help().Desc, width-column)
		if k.Off != "" {
			text = Prose(t.Dim, k.Help().Desc+" ("+k.Off+")", width-column)
		}
		lines = append(lines, Hang(Fit(t.Title.Paint(names), column), text)...)
	}
	return lines
}
