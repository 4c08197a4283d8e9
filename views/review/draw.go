package review

import (
	"fmt"
	"slices"
	"strings"

	"jig/models"
	"jig/models/action"
	"jig/views/ui"
)

// margin is the width left of every item, for the cursor and the sign of what is read.
const margin = 2

func (d *document) height(i int) int {
	switch it := d.items[i]; it.kind {
	case codeItem:
		h := d.hunkOf(it)
		return h.view.Height(h.rows[it.row], d.look)
	case gapItem, headItem:
		return 1
	default:
		return len(d.lines(it))
	}
}

// view draws the window, and records what the reader has now been shown.
func (d *document) view() (lines []string) {
	now := d.Now()
	for at := d.top; at.item < len(d.items) && len(lines) < d.room; at = (place{item: at.item + 1}) {
		it, height := d.items[at.item], d.height(at.item)
		to := min(height, at.part+d.room-len(lines))
		var drawn []string
		if it.kind == codeItem {
			h := d.hunkOf(it)
			drawn = h.view.Draw(d.Theme, h.rows[it.row], d.look, at.part, to)
			h.saw(h.rows[it.row], at.part, to, height, now)
		} else {
			drawn = d.lines(it)[at.part:to]
		}
		if it.kind == nameItem && d.files[it.file].seenAt.IsZero() {
			d.files[it.file].seenAt = now
		}
		for n, line := range drawn {
			lines = append(lines, d.margin(it, place{at.item, at.part + n})+line)
		}
	}
	return ui.Exactly(lines, d.room)
}

func (d *document) margin(it item, at place) string {
	t, cursor, read := d.Theme, " ", " "
	if first, last := d.chosen(); d.anchor != nil && it.kind == codeItem && first.order(it) <= 0 && it.order(last) <= 0 {
		cursor = t.Accent.Paint("▌")
	}
	if at == d.cursor {
		cursor = t.Title.Paint("▶")
	}
	switch {
	case at.part > 0:
	case it.kind == nameItem && d.files[it.file].read, it.kind == headItem && d.hunkOf(it).read && d.hunkOf(it).changes:
		read = t.Good.Paint("✓")
	case it.kind == codeItem && d.hunkOf(it).read:
		if h := d.hunkOf(it); h.view.Lines[h.rows[it.row].Lines()[0]].Changed() {
			read = t.Dim.Paint("✓")
		}
	}
	return cursor + read
}

// lines draws an item that is not code. It has at least one.
func (d *document) lines(it item) []string {
	t, width := d.Theme, d.look.Width
	switch it.kind {
	case nameItem:
		return d.nameLines(d.files[it.file])
	case headItem:
		return []string{d.headLine(d.files[it.file], it.hunk)}
	case noteItem:
		return d.noteLines(it.note)
	case warningsItem:
		return append(t.Warnings(d.diff.Warnings, width), "")
	case endItem:
		colour := t.Good
		if d.unreadFiles() > 0 {
			colour = t.Dim
		}
		if len(d.files) == 0 {
			return slices.Concat(ui.Prose(t.Bold, d.emptiness(), width), ui.Prose(colour, d.verdict(), width))
		}
		return slices.Concat(ui.Prose(colour, d.verdict(), width), t.Warnings(d.diff.Warnings, width))
	default:
		return []string{""}
	}
}

func (d *document) emptiness() string {
	switch d.diff.Scope.Kind {
	case models.Unread:
		return "Nothing is unread."
	case models.LastTurn:
		return "Its last turn changed no file."
	case models.OneCommit:
		return "This commit changes no file."
	default:
		return "There is nothing to review."
	}
}

func (d *document) nameLines(f *file) []string {
	t, width := d.Theme, d.look.Width
	facts, size := ui.FileFacts(f.FileDiff), d.size(f)
	if f.Folded != "" && !f.Binary {
		facts = append(facts, f.Folded)
	}
	if f.Uncommitted {
		facts = append(facts, "uncommitted")
	}
	if !f.differs() {
		facts = append(facts, "no change here")
	}
	if f.folded && len(f.hunks) > 0 {
		facts = append(facts, "folded")
	}
	lines := t.FileName(f.Path, facts, width-ui.Width(size)-3)
	if len(lines) > 1 && facts != nil { // only the name has to leave room for the size
		lines = append(t.FileName(f.Path, nil, width-ui.Width(size)-3), ui.Prose(t.Warn, ui.Clean(strings.Join(facts, " · ")), width-3)...)
	}
	for i, line := range lines {
		lines[i], size = t.Selected.Paint(ui.Spread(" "+line, size+" ", width)), ""
	}
	for _, note := range f.Notes {
		lines = append(lines, t.Code(t.Dim, note, width)...)
	}
	return lines
}

// headLine says which function a hunk is in, and how many lines are left out above it.
func (d *document) headLine(f *file, j int) string {
	t, h := d.Theme, f.hunks[j]
	right := ""
	if hidden := h.NewStart - f.endBefore(j); hidden > 0 && d.look.Width >= ui.NarrowBelow {
		right = " " + ui.Count(hidden, "line") + " above "
	}
	room := d.look.Width - ui.Width(right)
	left := ui.Cut(" "+strings.TrimSpace("@@ "+ui.Clean(h.Heading)), room-1) + " "
	return t.Dim.Paint(left) + t.Frame.Paint(strings.Repeat("╌", max(room-ui.Width(left), 0))) + t.Dim.Paint(right)
}

// stickyName is the line above the window. It names the file whose own name has scrolled away.
func (d *document) stickyName() string {
	t, width, it := d.Theme, d.look.Width+margin, d.items[d.top.item]
	label := ""
	if it.hunk >= 0 && it.kind != gapItem {
		f := d.files[it.file]
		if f.Uncommitted {
			label = t.Warn.Paint("uncommitted ")
		}
		label = " " + t.Bold.Paint(cutLeft(ui.Clean(f.Path), width-4-ui.Width(label))) + " " + label
	}
	return t.Frame.Paint("──") + label + t.Frame.Paint(strings.Repeat("─", max(0, width-2-ui.Width(label))))
}

// noteIndent sets comments off from the line numbers, where there is room.
func (d *document) noteIndent() int {
	if d.look.Width < ui.NarrowBelow {
		return 0
	}
	return 6
}

// noteWidth is the width of a comment's text.
func (d *document) noteWidth() int { return min(d.look.Width-d.noteIndent(), 100) - 2 }

func (d *document) noteLines(n *note) []string {
	t, width := d.Theme, d.noteWidth()
	state, colour := d.stateOf(n)
	lines := ui.Prose(colour, state+" · "+linesOf(n), width)
	if n.Changed && len(n.Quote) > 0 {
		lines = append(lines, t.Dim.Paint("It was:"))
	}
	if n.Changed || n.adrift {
		lines = append(lines, d.quote(n.Quote, width)...)
	}
	text := ui.Prose(t.Plain, n.text(), width)
	if n.typing {
		// The field stays in sight as a whole, whatever else has to give way.
		height := max(min(len(text)+1, d.room-2), 1)
		n.field.Resize(width+2, height)
		lines = append(bar(colour, lines[:min(len(lines), max(d.room-height, 0))]), n.field.View(t)...)
	} else {
		lines = bar(colour, append(lines, text...))
	}
	return ui.Hang(strings.Repeat(" ", d.noteIndent()), lines)
}

func (d *document) stateOf(n *note) (string, ui.Ink) {
	t := d.Theme
	switch {
	case n.typing:
		return "Comment", t.Accent
	case n.saving:
		return "Saving…", t.Accent
	case n.field != nil:
		return d.Hint("Not saved: %s goes on with it", action.Comment), t.Warn
	case n.State == models.CommentOnForge:
		return n.Author + " on the pull request", t.Info
	case n.State == models.CommentQueued:
		return "Waits for the agent to be free", t.Info
	case n.State == models.CommentSent && n.Changed:
		return "Sent; the code has changed", t.Good
	case n.State == models.CommentSent:
		return "Sent; the code has not changed", t.Warn
	case n.Changed:
		return "Draft; the code has changed", t.Accent
	default:
		return "Draft", t.Accent
	}
}

func linesOf(n *note) (words string) {
	switch n.First {
	case 0:
		words = "whole file"
	case n.Last:
		words = fmt.Sprint("line ", n.First)
	default:
		words = fmt.Sprintf("lines %d-%d", n.First, n.Last)
	}
	if onlyRemoved(n.Quote) {
		words = ui.Count(len(n.Quote), "removed line")
	}
	if n.adrift {
		words += " of " + n.Path
	}
	return words
}

// quote draws the lines that a comment was written on, or the first few.
func (d *document) quote(quote []string, width int) (lines []string) {
	const most, longest = 8, 300
	t := d.Theme
	for _, line := range quote[:min(len(quote), most)] {
		if line = strings.TrimSuffix(line, "\r"); len(line) > longest {
			line = strings.ToValidUTF8(line[:longest], "") + "…"
		}
		lines = append(lines, t.Code(t.Dim, line, width)...)
	}
	if more := len(quote) - most; more > 0 {
		lines = append(lines, t.Dim.Paint("and "+ui.Count(more, "more line")))
	}
	return lines
}

func bar(colour ui.Ink, lines []string) []string {
	for i, line := range lines {
		lines[i] = colour.Paint("┃ ") + line
	}
	return lines
}
