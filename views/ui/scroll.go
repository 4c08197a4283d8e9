package ui

import (
	"fmt"
	"slices"

	"jig/models/action"
)

// Scroll is a window on lines. It always says when some are out of sight.
type Scroll struct {
	lines       []string
	height, top int
	revealed    [2]int
}

// Set changes the content and the window's height, and keeps the position.
func (s *Scroll) Set(lines []string, height int) {
	s.lines, s.height = lines, max(height, 1)
	s.By(0)
}

// Resize changes the window's height.
func (s *Scroll) Resize(height int) { s.Set(s.lines, height) }

// Reveal brings a range of lines into sight, if it is not the one last revealed.
func (s *Scroll) Reveal(from, to int) {
	if span := [2]int{from, to}; span != s.revealed {
		s.revealed, s.top = span, min(max(s.top, to-s.room()), from)
		s.By(0)
	}
}

// By moves the window down by n lines, or up if n is negative.
func (s *Scroll) By(n int) {
	if s.top += n; s.Fits() {
		s.top = 0
	}
	s.top = max(0, min(s.top, len(s.lines)-s.room()))
}

// Reset returns to the first line.
func (s *Scroll) Reset() { s.top = 0 }

// Fits reports whether every line is in sight.
func (s *Scroll) Fits() bool { return len(s.lines) <= s.height }

// room leaves a line to say what is hidden.
func (s *Scroll) room() int { return max(s.height-1, 1) }

// View returns the lines in sight.
func (s *Scroll) View(t *Theme) []string {
	if s.Fits() {
		return s.lines
	}
	end := s.top + s.room()
	more := t.Dim.Paint(fmt.Sprintf("↑ %s above", Count(s.top, "line")))
	if below := len(s.lines) - end; below > 0 {
		more = t.Warn.Paint("↓ " + Count(below, "more line"))
	}
	return append(slices.Clone(s.lines[s.top:end]), more)
}

// PageKeys scroll by the page.
func (s *Scroll) PageKeys() []Key {
	return []Key{
		Do(action.PageDown, "scroll down a page", func() { s.By(s.room()) }).HelpOnly(),
		Do(action.PageUp, "scroll up a page", func() { s.By(-s.room()) }).HelpOnly(),
	}
}

// Keys scroll by line, by page and to either end.
func (s *Scroll) Keys() []Key {
	return append([]Key{
		Do(action.Down, "scroll down", func() { s.By(1) }).HelpOnly(),
		Do(action.Up, "scroll up", func() { s.By(-1) }).HelpOnly(),
		Do(action.Top, "go to the top", s.Reset).HelpOnly(),
		Do(action.End, "go to the end", func() { s.By(len(s.lines)) }).HelpOnly(),
	}, s.PageKeys()...)
}

// Window returns the range of a list to show so that the cursor is in sight,
// moving as little as it can from the range that started at top.
func Window(top, cursor, length, height int) (from, to int) {
	height = max(height, 1)
	from = max(0, min(max(min(top, cursor), cursor-height+1), length-height))
	return from, min(from+height, length)
}
