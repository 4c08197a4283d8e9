package ui

import (
	"fmt"
	"slices"
	"strings"

	tea "charm.land/bubbletea/v2"

	"jig/models/action"
)

// Key is the one definition of what an action does on a screen: dispatch, the
// footer and the help screen all come from it.
type Key struct {
	Actions []action.ID
	// Names are the keys to press, which Resolve fills in. The first is the one shown.
	Names []string
	Help  string
	Run   func() tea.Cmd
	// Off, if set, is why the key does nothing now.
	Off string
	// Quiet keeps it out of the footer.
	Quiet bool
}

// Bind says what an action does here.
func Bind(id action.ID, help string, run func() tea.Cmd) Key {
	return Key{Actions: []action.ID{id}, Help: help, Run: run}
}

// Do is Bind for a key that only changes the model.
func Do(id action.ID, help string, change func()) Key {
	return Bind(id, help, func() tea.Cmd {
		change()
		return nil
	})
}

// Or makes the keys of more actions do the same.
func (k Key) Or(ids ...action.ID) Key {
	k.Actions = slices.Concat(k.Actions, ids)
	return k
}

// Resolve returns each list with the names that the keymap gives its keys. A
// name goes to the first that asks for it, and a key left with none is dropped.
func Resolve(keymap action.Keymap, lists ...[]Key) [][]Key {
	taken, resolved := map[string]bool{}, make([][]Key, len(lists))
	for i, keys := range lists {
		for _, k := range keys {
			wanted := slices.Clone(k.Names)
			for _, id := range k.Actions {
				wanted = append(wanted, keymap.Keys(id)...)
			}
			k.Names = nil
			for _, name := range wanted {
				if !taken[name] {
					taken[name], k.Names = true, append(k.Names, name)
				}
			}
			if k.Names != nil {
				resolved[i] = append(resolved[i], k)
			}
		}
	}
	return resolved
}

// Hint is text in which each %s is the key of an action.
func (e Env) Hint(format string, ids ...action.ID) string {
	keys := make([]any, len(ids))
	for i, id := range ids {
		keys[i] = "(unbound)"
		if names := e.Keymap.Keys(id); len(names) > 0 {
			keys[i] = shown(names[0])
		}
	}
	return fmt.Sprintf(format, keys...)
}

// WayOut is the action that leaves what a pane is doing now.
func WayOut(p Pane) action.ID {
	if p.Typing() {
		return action.Cancel
	}
	return action.Back
}

func shown(name string) string {
	if i := slices.Index([]string{"up", "down", "left", "right", "pgdown"}, name); i >= 0 {
		return []string{"↑", "↓", "←", "→", "pgdn"}[i]
	}
	return name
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

// Press runs the resolved key that matches. One that is off says why.
func Press(keys []Key, msg tea.KeyPressMsg) (cmd tea.Cmd, bound bool) {
	for _, k := range keys {
		if !slices.Contains(k.Names, msg.String()) {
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
	items, always := footerItems(keys), footerItems(last)
	var flowed [][]footerItem
	for n := len(items); ; n-- {
		if flowed = flow(append(items[:n:n], always...), width); len(flowed) <= rows || n == 0 {
			break
		}
	}
	var lines []string
	for _, row := range flowed {
		painted := make([]string, len(row))
		for i, item := range row {
			painted[i] = t.Title.Paint(item.key) + " " + t.Dim.Paint(item.help)
		}
		lines = append(lines, " "+strings.Join(painted, "  "))
	}
	return lines
}

// footerItem is measured once, since each frame tries many layouts.
type footerItem struct {
	key, help string
	width     int
}

func footerItems(keys []Key) (items []footerItem) {
	for _, k := range keys {
		if !k.Quiet && k.Off == "" {
			key := shown(k.Names[0])
			items = append(items, footerItem{key, k.Help, Width(key) + 1 + Width(k.Help)})
		}
	}
	return items
}

func flow(items []footerItem, width int) (rows [][]footerItem) {
	for len(items) > 0 {
		n, used := 1, 1+items[0].width
		for ; n < len(items) && used+2+items[n].width <= width; n++ {
			used += 2 + items[n].width
		}
		rows, items = append(rows, items[:n]), items[n:]
	}
	return rows
}

// Help lists keys with all their names, and for one that is off, the reason.
func (t *Theme) Help(title string, keys []Key, width int) []string {
	column := min(16, width/3)
	lines := []string{t.Bold.Paint(title)}
	for _, k := range keys {
		names := strings.Join(append([]string{shown(k.Names[0])}, k.Names[1:]...), " ")
		if Width(names) >= column {
			names = shown(k.Names[0])
		}
		text := Prose(t.Plain, k.Help, width-column)
		if k.Off != "" {
			text = Prose(t.Dim, k.Help+" ("+k.Off+")", width-column)
		}
		lines = append(lines, Hang(Fit(t.Title.Paint(names), column), text)...)
	}
	return lines
}
