package ui

import (
	"slices"
	"strconv"
	"strings"
	"unicode/utf8"

	"github.com/charmbracelet/x/ansi"
)

// column is the place in which one line of a row is drawn.
type column struct {
	line int
	// old and new say which numbers it has room for. With neither, it shows the one that the line has.
	old, new bool
	// gutter is the width of the numbers and the sign, and text that of the rest.
	gutter, text int
}

func (h *DiffHunk) columns(row DiffRow, look DiffLook) []column {
	place := func(c column, width int) column {
		if c.gutter = h.file.digits + 2; c.old && c.new {
			c.gutter += h.file.digits + 1
		}
		if look.Width >= NarrowBelow {
			c.gutter++
		}
		c.text = max(width-c.gutter, 2)
		return c
	}
	if h.splits(look) {
		left := (look.Width - 1) / 2
		return []column{place(column{line: row.Left, old: true}, left), place(column{line: row.Right, new: true}, look.Width-1-left)}
	}
	both := look.Width >= NarrowBelow && !h.file.oneSided && h.file.digits > 0
	return []column{place(column{line: row.Left, old: both, new: both}, look.Width)}
}

// Height is how many rows of the screen a row takes once it is wrapped.
func (h *DiffHunk) Height(row DiffRow, look DiffLook) (height int) {
	for _, c := range h.columns(row, look) {
		if c.line != NoLine {
			height = max(height, len(h.shape(c.line).wrap(c.text)))
		}
	}
	return height
}

// Match returns which of those has the first match of look.Find, or 0.
func (h *DiffHunk) Match(row DiffRow, look DiffLook) int {
	for _, c := range h.columns(row, look) {
		if c.line == NoLine {
			continue
		}
		s := h.shape(c.line)
		if at := Index(s.text, look.Find); at >= 0 {
			part, _ := slices.BinarySearch(s.wrap(c.text), at+1)
			return part
		}
	}
	return 0
}

// Draw returns some of a row's rows on the screen, each as wide as look says.
func (h *DiffHunk) Draw(t *Theme, row DiffRow, look DiffLook, from, to int) []string {
	lines := make([]string, to-from)
	for n, c := range h.columns(row, look) {
		for part := from; part < to; part++ {
			if n > 0 {
				lines[part-from] += t.Frame.Paint("│")
			}
			lines[part-from] += h.cell(t, c, part, look.Find)
		}
	}
	return lines
}

func (h *DiffHunk) cell(t *Theme, c column, part int, search string) string {
	if c.line == NoLine {
		return spaces(c.gutter + c.text)
	}
	l, s := h.Lines[c.line], h.colour(c.line, search)
	inks, sign := changeInks{}, t.Dim
	switch l.Text[0] {
	case '+':
		inks, sign = t.code.added, t.Good
	case '-':
		inks, sign = t.code.removed, t.Bad
	}
	ends := s.wrap(c.text)
	if part >= len(ends) {
		return inks.line.Paint(spaces(c.gutter + c.text))
	}
	start, gutter := 0, h.numbers(l, c)+" "+l.Text[:1]
	if part > 0 {
		start, gutter = ends[part-1], spaces(len(gutter)-3)+"↪ "+l.Text[:1]
		if h.file.digits == 0 {
			gutter = "↪" + l.Text[:1]
		}
	}
	gap := spaces(c.gutter - utf8.RuneCountInString(gutter))
	code, width := s.paint(t, inks, start, ends[part]), ends[part]-start
	if strings.TrimLeftFunc(s.text[start:ends[part]], isASCII) != "" {
		width = Width(code)
	}
	// The sign and numbers get the stronger tint, which keeps its hue in 256 colours.
	if !inks.solid {
		sign.on += inks.word.on
	}
	return sign.Paint(gutter) + inks.line.Paint(gap) + code + inks.line.Paint(spaces(c.text-width))
}

func (h *DiffHunk) numbers(l DiffLine, c column) string {
	number := func(n int, lacking byte) string {
		if l.Text[0] == lacking || h.file.digits == 0 {
			return spaces(h.file.digits)
		}
		text := strconv.Itoa(n)
		return spaces(h.file.digits-len(text)) + text
	}
	switch {
	case c.old && c.new:
		return number(l.Old, '+') + " " + number(l.New, '-')
	case c.old, !c.new && l.Text[0] == '-':
		return number(l.Old, '+')
	default:
		return number(l.New, '-')
	}
}

// paint colours a part of the text. A colour changes only between whole characters.
func (s *shape) paint(t *Theme, inks changeInks, from, to int) string {
	var out strings.Builder
	for from < to {
		mark, end := s.marks[from], from
		for end < to && s.marks[end] == mark {
			cluster := s.text[end : end+1]
			if s.text[end] >= utf8.RuneSelf || end+1 < to && s.text[end+1] >= utf8.RuneSelf {
				cluster, _ = ansi.FirstGraphemeCluster(s.text[end:to], ansi.GraphemeWidth)
			}
			end += len(cluster)
		}
		colour := inks.line
		if kind := mark & tokenBits; !inks.solid || kind == spelled {
			colour.on += t.code.syntax[kind].on
		}
		switch {
		case mark&foundFlag != 0:
			colour = t.Badge
		case mark&changedFlag != 0 && mark&tokenBits == remark && !inks.solid: // grey is too faint on the stronger tint
			colour = inks.word
		case mark&changedFlag != 0:
			colour.on += inks.word.on
		}
		out.WriteString(colour.Paint(s.text[from:end]))
		from = end
	}
	return out.String()
}
