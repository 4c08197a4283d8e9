package review

import (
	"cmp"
	"reflect"
	"slices"
	"strings"

	"jig/models"
	"jig/views/ui"
)

// note is a comment in the document.
type note struct {
	models.LineComment
	// field is set if it has text that the engine has not. tree is the one whose lines it then counts.
	field *ui.Field
	tree  string
	// typing is set while it has the keyboard, and saving while it is on its way to the engine.
	typing, saving bool
	// adrift is set if it does not stand under its lines, which are not shown.
	adrift bool
}

func (n *note) same(other *note) bool { return n == other || n.ID != "" && n.ID == other.ID }

func (n *note) text() string {
	if n.field != nil {
		return n.field.Value()
	}
	return n.Body
}

// spot is the item that comments stand under.
type spot struct{ file, hunk, row int }

// nowhere is the top of the document, for comments on a file that it lacks.
var nowhere = spot{-1, -1, -1}

// notes returns the comments. One that is being changed stands in for what is stored of it.
func (d *document) notes() (all []*note) {
	for _, c := range d.diff.Comments {
		n := &note{LineComment: c}
		if i := slices.IndexFunc(*d.unsaved, n.same); i >= 0 {
			n = (*d.unsaved)[i]
			n.LineComment, n.tree = c, d.diff.To
		}
		all = append(all, n)
	}
	for _, n := range *d.unsaved {
		if !slices.Contains(all, n) {
			n.ID = "" // if it had one, the comment has since been deleted
			all = append(all, n)
		}
	}
	return all
}

func (d *document) setComments(comments []models.LineComment) {
	if len(comments)+len(d.diff.Comments) > 0 && !reflect.DeepEqual(comments, d.diff.Comments) {
		d.rearrange(func() { d.diff.Comments = comments })
	}
}

func (d *document) placeNotes() map[spot][]*note {
	for _, f := range d.files {
		f.notes = 0
	}
	placed := map[spot][]*note{}
	for _, n := range d.notes() {
		at := nowhere
		n.adrift = true
		if i, found := d.fileAt(n.Path); found {
			f := d.files[i]
			at, f.notes = spot{i, -1, -1}, f.notes+1
			if !f.folded && (n.field == nil || n.tree == d.diff.To) {
				at.hunk, at.row, n.adrift = f.rowFor(n.LineComment)
			}
		}
		placed[at] = append(placed[at], n)
	}
	return placed
}

// rowFor returns the row that a comment stands under, or -1 for the file's name.
func (f *file) rowFor(c models.LineComment) (hunk, row int, adrift bool) {
	endsRemoved := len(c.Quote) > 0 && strings.HasPrefix(c.Quote[len(c.Quote)-1], "-")
	following := c.Last + 1
	if onlyRemoved(c.Quote) {
		following = c.Last
	}
	// These are tried in turn: its removed lines, its last line, and the last line of a file that ends before it.
	for attempt, fits := range []func(lines []ui.DiffLine, i int) bool{
		func(lines []ui.DiffLine, i int) bool {
			return endsRemoved && (lines[i].New == following || f.Deleted) && endsWithRemoved(lines[:i+1], c.Quote)
		},
		func(lines []ui.DiffLine, i int) bool { return lines[i].New == c.Last && lines[i].Text[0] != '-' },
		func(lines []ui.DiffLine, i int) bool {
			return i == len(lines)-1 && (lines[i].New == c.Last || lines[i].New == c.Last-1)
		},
	} {
		for j, h := range f.hunks {
			for i := range h.view.Lines {
				if fits(h.view.Lines, i) {
					return j, slices.IndexFunc(h.rows, func(r ui.DiffRow) bool { return r.Left == i || r.Right == i }), attempt > 0 && onlyRemoved(c.Quote) || attempt > 1
				}
			}
		}
	}
	return -1, -1, len(c.Quote) > 0
}

func onlyRemoved(quote []string) bool {
	return len(quote) > 0 && !slices.ContainsFunc(quote, func(line string) bool { return !strings.HasPrefix(line, "-") })
}

// endsWithRemoved reports whether lines end with the removed lines with which a quote does.
func endsWithRemoved(lines []ui.DiffLine, quote []string) bool {
	// A stored quote has long lines cut, and is valid UTF-8.
	start := func(line string) string { return string([]rune(line[:min(len(line), 200)])) }
	for n := 1; n <= len(quote) && strings.HasPrefix(quote[len(quote)-n], "-"); n++ {
		if n > len(lines) || start(lines[len(lines)-n].Text) != start(quote[len(quote)-n]) {
			return false
		}
	}
	return true
}

// chosen returns the range of rows that a comment would be on. It stays inside the hunk in which it began.
func (d *document) chosen() (first, last item) {
	first, last = d.here(), d.here()
	if d.anchor == nil {
		return first, last
	}
	if first = *d.anchor; last.file != first.file || last.hunk != first.hunk {
		beyond := last.order(first) > 0
		last = first
		if beyond {
			last.row = len(d.hunkOf(first).rows) - 1
		} else {
			last.row = 0
		}
	}
	if last.row < first.row {
		return last, first
	}
	return first, last
}

// target returns a comment with no text on the chosen lines, or on the file.
func (d *document) target() models.LineComment {
	first, last := d.chosen()
	c := models.LineComment{Path: d.files[first.file].Path}
	if first.row < 0 {
		return c
	}
	h := d.hunkOf(first)
	var lines []int
	for _, row := range h.rows[first.row : last.row+1] {
		lines = append(lines, row.Lines()...)
	}
	slices.Sort(lines)
	for _, i := range lines {
		l := h.view.Lines[i]
		if c.Quote = append(c.Quote, l.Text); l.Text[0] != '-' {
			c.First, c.Last = cmp.Or(c.First, l.New), l.New
		}
	}
	if c.First == 0 {
		c.First, c.Last = h.view.Lines[lines[0]].New, h.view.Lines[lines[0]].New
	}
	return c
}
