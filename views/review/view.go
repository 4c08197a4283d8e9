package review

import (
	"fmt"
	"path"
	"slices"
	"strings"

	"github.com/charmbracelet/x/ansi"

	"jig/models"
	"jig/models/action"
	"jig/views/ui"
)

const (
	// listFrom is the width from which the files stand beside the diff.
	listFrom = 100
	// leastSplit is the width under which a diff is never side by side.
	leastSplit = 70
)

// listWidth is 0 where there is no list. It includes the line between list and diff.
func (p *Pane) listWidth() int {
	if p.size.Width < listFrom || p.listHidden || len(p.doc.files) == 0 {
		return 0
	}
	const signsAndSize = 18
	longest := 0
	for _, f := range p.doc.files {
		longest = max(longest, len(f.Path))
	}
	return min(longest+signsAndSize, max(p.size.Width/5, 32), 50)
}

func (p *Pane) layOut() {
	d := p.doc
	if p.query != nil {
		p.query.Resize(p.size.Width-1, 1)
		d.setSearch(p.query.Value())
	}
	// One row is the heading, and one names the file.
	room := ui.Size{Width: p.size.Width - p.listWidth(), Height: p.size.Height - 2}
	split := room.Width-margin >= leastSplit && room.Width-margin >= ui.SplitFrom != p.splitFlipped
	if d.items != nil {
		room.Height -= len(p.status())
	}
	d.resize(room, split)
}

// View implements ui.Pane.
func (p *Pane) View() []string {
	t, d := p.Theme, p.doc
	lines, room := []string{p.heading()}, ui.Size{Width: p.size.Width, Height: p.size.Height - 1}
	switch {
	case p.err != nil:
		return append(lines, ui.Hang(" ", ui.Prose(t.Bad, "\n"+p.err.Error(), room.Width-2))...)
	case d == nil:
		return lines
	case p.dialog != nil:
		return append(lines, p.dialog.view(room)...)
	}
	body := append([]string{d.stickyName()}, d.view()...)
	if width := p.listWidth(); width > 0 {
		list := d.fileList(&p.listTop, ui.Size{Width: width - 1, Height: d.room})
		list = ui.Exactly(append([]string{t.Frame.Paint(strings.Repeat("─", width-1))}, list...), len(body))
		for i, line := range list {
			edge := "│"
			if i == 0 {
				edge = "┬"
			}
			list[i] = ui.Fit(line, width-1) + t.Frame.Paint(edge)
		}
		body = ui.Beside(list, body)
	}
	return slices.Concat(lines, body, p.status())
}

// heading gives up words before facts as the room shrinks.
func (p *Pane) heading() string {
	t, d, width := p.Theme, p.doc, p.size.Width
	dot, name := t.Dim.Paint(" · "), t.Bold.Paint(ui.Clean(p.worker.Name))
	review := " " + t.Title.Paint("Review") + dot + name
	switch {
	case p.abandon != nil:
		return ui.Spread(review, t.Dim.Paint("loading… "), width)
	case d == nil:
		return review
	}
	scope, place := ui.Clean(scopeName(d.diff.Scope)), max(0, min(d.here().file+1, len(d.files)))
	if len(d.files) == 0 {
		return ui.Cut(review+dot+scope, width)
	}
	long, brief := fmt.Sprintf("%d of %s", place, ui.Count(len(d.files), "file")), fmt.Sprintf("%d/%d", place, len(d.files))
	if n := len(d.diff.Comments); n > 0 {
		long, brief = long+" · "+ui.Count(n, "comment"), brief+fmt.Sprint(" ", commentSign, n)
	}
	for _, words := range [][2]string{{review + dot + scope + d.scopeDetail(), long}, {review + dot + scope, long}, {review + dot + scope, brief}} {
		if ui.Width(words[0]+words[1])+3 <= width {
			return ui.Spread(words[0], t.Dim.Paint(words[1]+" "), width)
		}
	}
	return ui.Spread(" "+ui.Cut(name, max(width-ui.Width(scope+brief)-6, 4))+dot+scope, t.Dim.Paint(brief+" "), width)
}

func (d *document) scopeDetail() string {
	for _, c := range d.diff.Commits {
		if c.Hash == d.diff.Scope.Commit {
			return " " + ui.Cut(ui.Clean(c.Subject), 40)
		}
	}
	if d.diff.Scope.Kind == models.Unread && d.diff.From != d.diff.Change.Fork {
		return " since your last look"
	}
	return ""
}

// status is the line under the diff, if there is something to say.
func (p *Pane) status() []string {
	t, d, width := p.Theme, p.doc, p.size.Width-2
	text, colour := "", t.Info
	switch {
	case p.query != nil:
		return ui.Hang(" ", p.query.View(t))
	case p.editing != nil:
	case d.anchor != nil:
		first, last := d.chosen()
		text = ui.Count(last.row-first.row+1, "line") + p.Hint(" chosen: %s comments", action.Comment)
	case d.look.Find != "":
		all := d.allMatches()
		if n, on := slices.BinarySearchFunc(all, d.here(), item.order); on {
			text = fmt.Sprintf("%d of ", n+1)
		}
		return []string{" " + t.Info.Paint(ui.Cut(text+ui.Count(len(all), "line")+" with "+ui.Clean(d.look.Find), width))}
	case p.gone:
		text, colour = "This worker is gone.", t.Warn
	case p.outdated():
		text, colour = p.Hint("It has changed since. %s shows what is new.", action.Reload), t.Warn
	case d.unreadFiles() == 0 && d.rowOf(place{item: len(d.items) - 1}) >= p.size.Height-2 && d.here().kind != endItem:
		text, colour = d.verdict(), t.Good
	}
	if text == "" {
		return nil
	}
	lines := ui.Hang(" ", ui.Prose(colour, text, width))
	return lines[:min(len(lines), max(p.size.Height/5, 1))]
}

// verdict says what is left to read, or else what comes next.
func (d *document) verdict() string {
	kind, rest := d.diff.Scope.Kind, d.diff.Change.UnreadFiles
	partial := kind == models.LastTurn || kind == models.OneCommit
	switch n := d.unreadFiles(); {
	case n > 0:
		return ui.Count(n, "file") + d.Hint(" still to read. %s marks all as read.", action.MarkAllRead)
	case d.diff.Change.Files == 0 && len(d.files) == 0:
		return "It has changed nothing yet."
	case d.diff.Cut:
		return d.Hint("All of this part is read. %s shows what follows.", action.Reload)
	case partial && len(d.pending) > 0:
		return "All of this is read."
	case partial && rest > 0:
		return "Nothing here is unread, but " + ui.Count(rest, "file") + d.Hint(" elsewhere in the change. %s shows more.", action.NextScope)
	case rest > 0 && kind == models.Everything && len(d.pending) == 0:
		return d.Hint("It has taken back something that you had read. %s shows that.", action.NextScope)
	case len(d.drafts()) > 0:
		return "All read. " + d.Hint("%s sends your ", action.SendComments) + ui.Count(len(d.drafts()), "comment") + "."
	default:
		return d.Hint("All read. %s checks it, %s lands it.", action.Check, action.Land)
	}
}

// commentSign stands before a count of comments.
const commentSign = "¶"

// fileList draws the files beside the diff. If their paths do not fit, each folder is named once, above its files.
func (d *document) fileList(top *int, size ui.Size) []string {
	const signsAndSize = 10
	grouped := slices.ContainsFunc(d.files, func(f *file) bool { return len(f.Path)+signsAndSize > size.Width })
	type row struct {
		file   *file
		folder bool
	}
	rows, cursor, last := make([]row, 0, len(d.files)), -1, "."
	for i, f := range d.files {
		if grouped && path.Dir(f.Path) != last {
			rows, last = append(rows, row{f, true}), path.Dir(f.Path)
		}
		if i == d.here().file {
			cursor = len(rows)
		}
		rows = append(rows, row{file: f})
	}
	if d.here().file == len(d.files) {
		cursor = len(rows)
	}
	*top = min(*top, max(cursor-1, 0)) // its folder may be just above
	return listRows(d.Theme, top, cursor, len(rows), size, func(i, width int) string {
		switch f := rows[i].file; {
		case rows[i].folder:
			return d.Theme.Dim.Paint(cutLeft(ui.Clean(path.Dir(f.Path))+"/", width))
		case grouped:
			return d.fileRow(f, path.Base(f.Path), width)
		default:
			return d.fileRow(f, f.Path, width)
		}
	})
}

// fileRow is a file in a list. Its name gives way from the left, where the folders are.
func (d *document) fileRow(f *file, called string, width int) string {
	t := d.Theme
	sign, colour, right := "  ", t.Plain, d.size(f)
	switch {
	case f.read:
		sign, colour = t.Good.Paint("✓ "), t.Dim
	case slices.ContainsFunc(f.hunks, func(h *hunk) bool { return h.read && h.changes }):
		sign = t.Good.Paint("◐ ")
	}
	if f.notes > 0 {
		right = strings.TrimSpace(t.Accent.Paint(fmt.Sprint(commentSign, f.notes)) + " " + right)
	}
	if f.Uncommitted {
		right = t.Warn.Paint("* ") + right
	}
	folder, name := path.Split(ui.Clean(called))
	return ui.Spread(sign+cutLeft(t.Dim.Paint(folder)+colour.Paint(name), width-3-ui.Width(right)), right, width)
}

func (d *document) size(f *file) string {
	if f.Lines == (models.Lines{}) {
		return ""
	}
	return d.Theme.Lines(f.Lines)
}

func cutLeft(text string, width int) string {
	if over := ui.Width(text) - width; over > 0 {
		return ui.Cut(ansi.TruncateLeft(text, over+1, "…"), width)
	}
	return text
}
