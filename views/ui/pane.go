// Package ui is what the panes share: the theme, key bindings, widgets, and the
// cleaning of text that jig did not write.
package ui

import (
	"context"
	"strings"
	"time"

	tea "charm.land/bubbletea/v2"

	"jig/models/action"
)

// NarrowBelow is the width under which jig draws for a side pane: no frames,
// and one thing at a time.
const NarrowBelow = 60

// Pane is one of jig's screens. Update and View do no I/O. Every pane gets
// every message but input, which goes to the one in front.
type Pane interface {
	Update(tea.Msg) tea.Cmd
	// View returns the pane's lines; the root cuts them to the last Size.
	View() []string
	// Keys returns the bindings in force now, most useful first.
	Keys() []Key
	// Typing reports whether the pane takes all keys that Keys does not bind.
	Typing() bool
}

// Guarded is a pane on which a stray key could do harm.
type Guarded interface {
	// Deaf is asked at each key press, and says whether to drop it.
	Deaf(key string) bool
	// Unsettle says that the next keys may not be meant for it: it has just
	// come back into sight, or someone seems to be typing.
	Unsettle()
}

// Env is what the root gives each pane.
type Env struct {
	// Ctx ends when the app quits.
	Ctx    context.Context
	Theme  *Theme
	Keymap action.Keymap
	// Home is the user's home folder.
	Home string
	// Visit opens a web address in the browser.
	Visit func(url string) error
	Clock
}

// Path writes the home folder as ~ where it starts a path.
func (e Env) Path(path string) string {
	if rest, ok := strings.CutPrefix(path, e.Home+"/"); ok && e.Home != "" {
		return "~/" + rest
	}
	return path
}

// Clock is the time, which tests replace.
type Clock interface {
	Now() time.Time
	// After returns a command that delivers msg once d has passed.
	After(d time.Duration, msg tea.Msg) tea.Cmd
}

// WallClock is the real time.
type WallClock struct{}

// Now implements Clock.
func (WallClock) Now() time.Time { return time.Now() }

// After implements Clock.
func (WallClock) After(d time.Duration, msg tea.Msg) tea.Cmd {
	return tea.Tick(d, func(time.Time) tea.Msg { return msg })
}

// Messages from the root to the panes. A models.Snapshot is one too.
type (
	// Size is the room that a pane has. It is sent again when the theme changes.
	Size struct{ Width, Height int }
	// Shown says whether the pane has come to the front, or has left it.
	Shown bool
	// Pressed follows each of the pane's own bindings, which may have changed it.
	Pressed struct{}
	// Tick comes once a second.
	Tick struct{}
)

// Messages from a pane to the root.
type (
	// Review brings a request to the front; with no id, the oldest.
	Review struct{ Request string }
	// ShowChange fills the screen with the review of a worker's change.
	ShowChange struct{ Worker string }
	// Act returns to the workers, and does there to one of them what the action's key does.
	Act struct {
		Worker string
		Action action.ID
	}
	// Back returns to the workers. Unasked is set when no key asked for that.
	Back struct{ Unasked bool }
	// Notice is shown above the footer.
	Notice struct {
		Text string
		Bad  bool
		// Minor keeps it from replacing a bad one.
		Minor bool
	}
)

// Narrow reports whether the size is a side pane's.
func (s Size) Narrow() bool { return s.Width < NarrowBelow }

// Send returns a command that delivers msg.
func Send(msg tea.Msg) tea.Cmd { return func() tea.Msg { return msg } }

// Outcome is the notice for an action that has ended.
func Outcome(success string, err error) Notice {
	if err != nil {
		return Notice{Text: err.Error(), Bad: true}
	}
	return Notice{Text: success}
}

// Wheel returns how many lines a mouse wheel event scrolls down, or up if negative.
func Wheel(msg tea.MouseWheelMsg) int {
	switch msg.Button {
	case tea.MouseWheelDown:
		return 3
	case tea.MouseWheelUp:
		return -3
	default:
		return 0
	}
}
