package review

import (
	"fmt"
	"slices"

	"jig/models"
	"jig/models/action"
	"jig/views/ui"
)

// dialog takes the keys, and the place of the document.
type dialog interface {
	keys() []ui.Key
	view(ui.Size) []string
	wheel(by int)
}

// picker is a list from which one row is chosen.
type picker struct {
	pane                      *Pane
	title                     string
	length, cursor, top, room int
	row                       func(i, width int) string
	choose                    func(i int)
	// opener is the action whose key closes it again.
	opener action.ID
}

func (p *Pane) pickFile() {
	d := p.doc
	p.dialog = &picker{
		pane: p, title: "Files", length: len(d.files), cursor: max(0, min(d.here().file, len(d.files)-1)), opener: action.FileList,
		row: func(i, width int) string { return d.fileRow(d.files[i], d.files[i].Path, width) }, choose: d.showFile,
	}
}

func (p *Pane) pickCommit() {
	commits, shown := p.doc.diff.Commits, p.doc.diff.Scope.Commit
	p.dialog = &picker{
		pane: p, title: "Commits, newest first", length: len(commits), opener: action.PickCommit,
		cursor: max(0, slices.IndexFunc(commits, func(c models.Commit) bool { return c.Hash == shown })),
		row: func(i, _ int) string {
			return p.Theme.Accent.Paint(ui.Clean(short(commits[i].Hash))) + " " + ui.Clean(commits[i].Subject)
		},
		choose: func(i int) { p.load(models.ReviewScope{Kind: models.OneCommit, Commit: commits[i].Hash}, false) },
	}
}

func (l *picker) wheel(by int) { l.cursor = max(0, min(l.cursor+by, l.length-1)) }

func (l *picker) keys() []ui.Key {
	move := func(id action.ID, help string, by int) ui.Key {
		return ui.Do(id, help, func() { l.wheel(by) }).HelpOnly()
	}
	return []ui.Key{
		ui.Do(action.Confirm, "show", func() {
			l.pane.dialog = nil
			l.choose(l.cursor)
		}),
		ui.Do(action.Back, "close", func() { l.pane.dialog = nil }).Or(l.opener, action.Quit),
		move(action.Down, "next", 1), move(action.Up, "previous", -1),
		move(action.PageDown, "down a page", l.room), move(action.PageUp, "up a page", -l.room),
		move(action.Top, "first", -l.length), move(action.End, "last", l.length),
	}
}

func (l *picker) view(size ui.Size) []string {
	t, width := l.pane.Theme, min(size.Width, 100)
	l.room = max(size.Height-1, 1)
	lines := []string{ui.Spread(" "+t.Title.Paint(l.title), t.Dim.Paint(fmt.Sprintf("%d/%d ", l.cursor+1, l.length)), width)}
	return append(lines, listRows(t, &l.top, l.cursor, l.length, ui.Size{Width: width, Height: l.room}, l.row)...)
}

// listRows draws the part of a list that has the cursor, and moves top there.
func listRows(t *ui.Theme, top *int, cursor, length int, size ui.Size, row func(i, width int) string) (lines []string) {
	from, to := ui.Window(*top, cursor, length, size.Height)
	*top = from
	for i := from; i < to; i++ {
		text := ui.Fit(row(i, size.Width-2), size.Width-1)
		if i == cursor {
			lines = append(lines, t.Selected.Paint(t.Accent.Paint("▶")+text))
		} else {
			lines = append(lines, " "+text)
		}
	}
	return lines
}

// question shows some comments, and asks what to do with them.
type question struct {
	ui.Scroll
	pane    *Pane
	title   string
	body    func(width int) []string
	answers []ui.Key
}

func (q *question) wheel(by int)   { q.By(by) }
func (q *question) keys() []ui.Key { return slices.Concat(q.answers, q.Keys()) }

func (q *question) view(size ui.Size) []string {
	t, width := q.pane.Theme, min(size.Width-2, 100)
	title := append(ui.Prose(t.Title, q.title, width), "")
	q.Set(q.body(width), size.Height-len(title))
	return ui.Hang(" ", append(title, q.View(t)...))
}

func (p *Pane) askToSend() {
	d := p.doc
	p.dialog = &question{
		pane: p, title: "Send " + ui.Count(len(d.drafts()), "comment") + " to " + p.worker.Name + "?",
		answers: []ui.Key{
			ui.Do(action.Confirm, "send", p.send),
			ui.Do(action.Back, "cancel", func() { p.dialog = nil }).Or(action.Quit),
		},
		body: func(width int) (lines []string) {
			if n := d.unfinished(); n > 0 {
				lines = p.Theme.Warnings([]string{"Left out: " + ui.Count(n, "comment") + " with text that you have not saved."}, width)
			}
			for _, c := range d.drafts() {
				lines = ui.Paragraphs(lines, d.quoted(c, width))
			}
			return lines
		},
	}
}

func (p *Pane) askToDrop() {
	d := p.doc
	n, title := d.here().note, "Delete this comment?"
	if n.field != nil && n.ID != "" {
		title = "Drop your changes to this comment?"
	}
	c := n.LineComment
	c.Body = n.text()
	p.dialog = &question{
		pane: p, title: title, body: func(width int) []string { return d.quoted(c, width) },
		answers: []ui.Key{
			ui.Do(action.Yes, "delete", func() {
				p.dialog = nil
				p.drop(n)
			}),
			ui.Do(action.Back, "keep", func() { p.dialog = nil }).Or(action.No, action.Quit),
		},
	}
}

// unfinished counts the comments that were typed and left.
func (d *document) unfinished() (count int) {
	for _, n := range *d.unsaved {
		if !n.saving {
			count++
		}
	}
	return count
}

// quoted draws a comment away from its lines.
func (d *document) quoted(c models.LineComment, width int) []string {
	t, place := d.Theme, ui.Clean(c.Path)
	switch {
	case c.Last > c.First:
		place += fmt.Sprintf(":%d-%d", c.First, c.Last)
	case c.First > 0:
		place += fmt.Sprintf(":%d", c.First)
	}
	return slices.Concat(t.Code(t.Bold, place, width), d.quote(c.Quote, width), bar(t.Accent, ui.Prose(t.Plain, c.Body, width-2)))
}
