package ui

import (
	"strings"

	"charm.land/lipgloss/v2"
)

// Box is a titled area. In a side pane it has no frame, to save the room.
type Box struct {
	Size
	Bare bool
	// Title and Corner, both styled, go at the two ends of the top edge.
	Title, Corner string
}

// Inner is the room for content.
func (b Box) Inner() Size {
	switch {
	case !b.Bare:
		return Size{max(b.Width-4, 1), max(b.Height-2, 1)}
	case b.Title != "":
		return Size{max(b.Width-2, 1), max(b.Height-1, 1)}
	default:
		return Size{max(b.Width-2, 1), max(b.Height, 1)}
	}
}

// Draw returns the box around content, exactly as large as its Size.
func (t *Theme) Draw(b Box, content []string) []string {
	inner, edge := b.Inner(), lipgloss.RoundedBorder()
	var lines []string
	left, right := " ", " "
	if !b.Bare {
		left, right = t.Frame.Paint(edge.Left)+" ", " "+t.Frame.Paint(edge.Right)
		lines = append(lines, t.Frame.Paint(edge.TopLeft+edge.Top)+t.rule(b.Title, b.Corner, inner.Width)+t.Frame.Paint(edge.Top+edge.TopRight))
	} else if b.Title != "" {
		lines = append(lines, t.rule(b.Title, b.Corner, b.Width))
	}
	for _, line := range Exactly(content, inner.Height) {
		lines = append(lines, left+Fit(line, inner.Width)+right)
	}
	if !b.Bare {
		lines = append(lines, t.Frame.Paint(edge.BottomLeft+strings.Repeat(edge.Bottom, inner.Width+2)+edge.BottomRight))
	}
	return lines
}

// rule is a horizontal line with a label at each end.
func (t *Theme) rule(title, corner string, width int) string {
	if corner != "" {
		corner = " " + corner + " "
	}
	if Width(corner)+min(Width(title), 10)+2 > width {
		corner = ""
	}
	if title != "" {
		title = " " + Cut(title, width-Width(corner)-2) + " "
	}
	return title + t.Frame.Paint(strings.Repeat("─", max(0, width-Width(title)-Width(corner)))) + corner
}

// Exactly cuts or pads lines to a height.
func Exactly(lines []string, height int) []string {
	out := make([]string, max(height, 0))
	copy(out, lines)
	return out
}

// Beside joins two drawn boxes side by side.
func Beside(left, right []string) []string {
	for i, line := range Exactly(right, len(left)) {
		left[i] += line
	}
	return left
}

// Empty is the content of an area with nothing in it: what is so, and what to do.
func (t *Theme) Empty(size Size, headline, next string) []string {
	width := min(size.Width, 56)
	text := append(Prose(t.Bold, headline, width), Prose(t.Dim, next, width)...)
	lines := make([]string, max(0, (size.Height-len(text))*2/5))
	for _, line := range text {
		lines = append(lines, spaces((size.Width-Width(line))/2)+line)
	}
	return lines
}
