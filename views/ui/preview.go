package ui

import (
	"fmt"

	"jig/models"
)

// Commits draws one line per commit, with its size.
func (t *Theme) Commits(commits []models.Commit, width int) []string {
	var lines []string
	for _, c := range commits {
		size := t.Good.Paint(fmt.Sprintf("+%d", c.Added)) + " " + t.Bad.Paint(fmt.Sprintf("-%d", c.Removed))
		lines = append(lines, Spread(t.Accent.Paint(Clean(c.Hash[:min(len(c.Hash), 7)]))+" "+Clean(c.Subject), size, min(width, 100)))
	}
	return lines
}

// Warnings draws what a preview warns of.
func (t *Theme) Warnings(warnings []string, width int) []string {
	var lines []string
	for _, warning := range warnings {
		lines = append(lines, Hang(t.Warn.Paint("! "), Prose(t.Warn, warning, width-2))...)
	}
	return lines
}

// Facts draws labelled values: in two columns where there is room.
func (t *Theme) Facts(facts []models.Fact, width int) []string {
	column := 0
	for _, fact := range facts {
		column = max(column, Width(Clean(fact.Label))+2)
	}
	var lines []string
	for _, fact := range facts {
		if column > width/3 {
			lines = append(lines, t.Code(t.Dim, fact.Label, width)...)
			lines = append(lines, Hang("  ", t.Code(t.Plain, fact.Value, width-2))...)
			continue
		}
		lines = append(lines, Hang(Fit(t.Dim.Paint(Clean(fact.Label)), column), t.Code(t.Plain, fact.Value, width-column))...)
	}
	return lines
}

// Paragraphs joins blocks of lines with an empty line between those that have any.
func Paragraphs(blocks ...[]string) []string {
	var lines []string
	for _, block := range blocks {
		if len(lines) > 0 && len(block) > 0 && block[0] != "" {
			lines = append(lines, "")
		}
		lines = append(lines, block...)
	}
	return lines
}
