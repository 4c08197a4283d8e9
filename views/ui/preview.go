package ui

import (
	"fmt"
	"strings"

	"jig/models"
)

// DiffLine is the role of a line in a unified diff.
type DiffLine int

// The roles.
const (
	DiffContext DiffLine = iota
	DiffCommit
	DiffFile
	DiffMeta
	DiffHunk
	DiffAdded
	DiffRemoved
)

// EachDiffLine calls each with a diff's lines. A file's header becomes one line.
func EachDiffLine(diff string, each func(DiffLine, string)) {
	// Inside a hunk, "--- x" is a removed line and no header, so lines are counted.
	var oldLeft, newLeft int
	gitHeader := false
	for line := range strings.Lines(diff) {
		line = strings.TrimSuffix(line, "\n")
		inHunk := oldLeft > 0 || newLeft > 0
		switch {
		case inHunk && strings.HasPrefix(line, "+"):
			newLeft--
			each(DiffAdded, line)
		case inHunk && strings.HasPrefix(line, "-"):
			oldLeft--
			each(DiffRemoved, line)
		case inHunk && strings.HasPrefix(line, " "):
			oldLeft, newLeft = oldLeft-1, newLeft-1
			each(DiffContext, line)
		case line == "":
		case strings.HasPrefix(line, "commit "):
			each(DiffCommit, line)
		case strings.HasPrefix(line, "@@ "):
			oldLeft, newLeft = hunkSizes(line)
			gitHeader = false
			each(DiffHunk, line)
		case strings.HasPrefix(line, "diff --git "):
			oldLeft, newLeft, gitHeader = 0, 0, true
			each(DiffFile, fileOf(strings.TrimPrefix(line, "diff --git ")))
		case strings.HasPrefix(line, "+++ ") && !gitHeader:
			each(DiffFile, strings.TrimPrefix(line[4:], "b/"))
		case !strings.HasPrefix(line, "index ") && !strings.HasPrefix(line, "--- ") && !strings.HasPrefix(line, "+++ "):
			each(DiffMeta, line)
		}
	}
}

// hunkSizes reads "@@ -1,3 +1 @@", where a size that is left out is 1.
func hunkSizes(header string) (before, after int) {
	sizes := [2]int{1, 1}
	for i, span := range strings.Fields(header)[1:] {
		if _, size, ok := strings.Cut(span, ","); ok && i < 2 {
			_, _ = fmt.Sscan(size, &sizes[i])
		}
	}
	return sizes[0], sizes[1]
}

// fileOf shortens "a/x b/x" to "x", and leaves a rename as it is.
func fileOf(pair string) string {
	if name := pair[min(len(pair), len(pair)/2+3):]; pair == "a/"+name+" b/"+name {
		return name
	}
	return pair
}

// Diff draws a unified diff.
func (t *Theme) Diff(diff string, width int) []string {
	inks := [...]Ink{DiffCommit: t.Title, DiffFile: t.Bold, DiffMeta: t.Dim, DiffHunk: t.Info, DiffAdded: t.Good, DiffRemoved: t.Bad}
	var lines []string
	previous := DiffCommit
	EachDiffLine(diff, func(role DiffLine, text string) {
		if (role == DiffFile || role == DiffCommit) && previous != DiffCommit {
			lines = append(lines, "")
		}
		previous = role
		lines = append(lines, t.Code(inks[role], text, width)...)
	})
	return lines
}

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
