package ui

import (
	"slices"
	"strings"

	"jig/models"
)

// DiffHunk is a hunk that is ready to be drawn.
type DiffHunk struct {
	Lines []DiffLine
	file  *DiffFile
	// crlf is set if the hunk's lines ended with CRLF before the change.
	crlf bool
}

// DiffLine is a line of a file.
type DiffLine struct {
	// Text starts with its sign, and is not clean.
	Text string
	// Old and New are its numbers. On a side that lacks it, that is the number of the line after it.
	Old, New int
	// partner is the index of the line that it replaces or is replaced by, or NoLine.
	partner int
	// unended is set if it has no line feed.
	unended bool
	// shape is nil until the line is first measured or drawn.
	shape *shape
}

// Changed reports whether the line is added or removed.
func (l DiffLine) Changed() bool { return l.Text[0] != ' ' }

// DiffRow is the indexes of the lines that stand side by side. In one column, and for context, they are the same.
type DiffRow struct{ Left, Right int }

// NoLine is the empty side of a DiffRow.
const NoLine = -1

// Lines returns the indexes of the row's one or two lines, in order.
func (r DiffRow) Lines() []int {
	if r.Left == NoLine || r.Right == NoLine || r.Left == r.Right {
		return []int{max(r.Left, r.Right)}
	}
	return []int{r.Left, r.Right}
}

// DiffLook says how to draw.
type DiffLook struct {
	Width int
	// Split asks for side by side. A new or deleted file is never split.
	Split bool
	// Find is highlighted wherever Index finds it.
	Find string
}

// Hunk numbers a hunk's lines, and pairs the removed ones with the added.
func (f *DiffFile) Hunk(hunk models.Hunk) *DiffHunk {
	f.digits = max(f.digits, digitsFor(hunk))
	h := &DiffHunk{file: f, Lines: make([]DiffLine, 0, len(hunk.Lines))}
	before, after := hunk.OldStart, hunk.NewStart
	for _, text := range hunk.Lines {
		if text[0] == '\\' {
			h.Lines[len(h.Lines)-1].unended = true
			continue
		}
		h.Lines = append(h.Lines, DiffLine{Text: text, Old: before, New: after, partner: NoLine})
		if text[0] != '+' {
			before++
		}
		if text[0] != '-' {
			after++
		}
	}
	if len(h.Lines) > 0 {
		usual := max(0, slices.IndexFunc(h.Lines, func(l DiffLine) bool { return l.Text[0] != '+' && !l.unended }))
		h.crlf = strings.HasSuffix(h.Lines[usual].Text, "\r")
	}
	for at := 0; at < len(h.Lines); {
		added, end := h.change(at)
		h.pair(at, added, end)
		at = max(end, at+1)
	}
	return h
}

// change returns where the removed lines that start at an index end, and where the added ones after them do.
func (h *DiffHunk) change(at int) (added, end int) {
	for added = at; added < len(h.Lines) && h.Lines[added].Text[0] == '-'; {
		added++
	}
	for end = added; end < len(h.Lines) && h.Lines[end].Text[0] == '+'; {
		end++
	}
	return added, end
}

// pair gives each line of a change's shorter side the most similar one nearby on the other, in order.
func (h *DiffHunk) pair(removed, added, end int) {
	const reach = 12
	short, shortEnd, long, longEnd := removed, added, added, end
	if added-removed > end-added {
		short, shortEnd, long, longEnd = added, end, removed, added
	}
	for ; short < shortEnd; short, long = short+1, long+1 {
		spare := min(longEnd-long-(shortEnd-short), reach)
		for next, last, best := long, long+spare, 0; spare > 0 && next <= last; next++ {
			if score := likeness(h.Lines[short].Text[1:], h.Lines[next].Text[1:]); score > best {
				long, best = next, score
			}
		}
		h.Lines[short].partner, h.Lines[long].partner = long, short
	}
}

func (h *DiffHunk) splits(look DiffLook) bool { return look.Split && !h.file.oneSided }

// Rows returns the hunk's rows, in which each line appears once.
func (h *DiffHunk) Rows(look DiffLook) []DiffRow {
	rows := make([]DiffRow, 0, len(h.Lines))
	for at := 0; at < len(h.Lines); {
		if !h.splits(look) || !h.Lines[at].Changed() {
			rows, at = append(rows, DiffRow{at, at}), at+1
			continue
		}
		added, end := h.change(at)
		for left, right := at, added; left < added || right < end; {
			switch {
			case left < added && h.Lines[left].partner == NoLine:
				rows, left = append(rows, DiffRow{left, NoLine}), left+1
			case h.Lines[right].partner == NoLine:
				rows, right = append(rows, DiffRow{NoLine, right}), right+1
			default:
				rows, left, right = append(rows, DiffRow{left, right}), left+1, right+1
			}
		}
		at = max(end, at+1)
	}
	return rows
}
