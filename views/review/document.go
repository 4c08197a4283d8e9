package review

import (
	"slices"
	"strings"
	"time"

	"jig/models"
	"jig/views/ui"
)

// document is one loaded scope, laid out as a list of items. Only those in sight are ever measured or drawn.
type document struct {
	ui.Env
	// diff is as the engine last returned it. Jobs read its slices, so nothing here writes to them.
	diff  models.ReviewDiff
	files []*file
	// pending are the marks that are shown, and not yet stored.
	pending []*marking
	unsaved *[]*note

	items []item
	look  ui.DiffLook
	window
	search
	// anchor is where a range of lines began, if one is being chosen.
	anchor *item
}

type file struct {
	models.FileDiff
	view   *ui.DiffFile
	hunks  []*hunk
	folded bool
	read   bool
	// first is the index of its name among the items, and notes counts its comments.
	first, notes int
	// seenAt is when its name was first drawn.
	seenAt time.Time
	// text is its new side, once more context has been asked for.
	text []string
}

type hunk struct {
	// Hunk is as it is shown, with any more context. above is how many lines were put before it.
	models.Hunk
	above int
	view  *ui.DiffHunk
	rows  []ui.DiffRow
	// changes is false for a hunk that is only there for a comment.
	changes, read bool
	// seen says how much of each changed line has been drawn, by its index less above.
	seen map[int]sight
}

type itemKind uint8

const (
	gapItem itemKind = iota
	warningsItem
	nameItem
	headItem
	codeItem
	noteItem
	endItem
)

// item is one thing in the document. It takes one row of the screen, or several.
type item struct {
	kind itemKind
	// file, hunk and row are indexes, or -1 where it is in none.
	file, hunk, row int
	note            *note
}

// order sorts items as they stand in the document.
func (it item) order(other item) int {
	return slices.Compare([]int{it.file, it.hunk, it.row}, []int{other.file, other.hunk, other.row})
}

func (it item) takesCursor() bool { return it.kind != gapItem && it.kind != headItem }

func newDocument(env ui.Env, diff models.ReviewDiff, unsaved *[]*note) *document {
	d := &document{Env: env, diff: diff, unsaved: unsaved}
	painter := &ui.DiffPainter{}
	for _, changed := range diff.Files {
		f := &file{FileDiff: changed, view: painter.File(changed), folded: changed.Folded != ""}
		for _, part := range changed.Hunks {
			h := &hunk{Hunk: part, view: f.view.Hunk(part)}
			h.changes = slices.ContainsFunc(h.view.Lines, ui.DiffLine.Changed)
			f.hunks = append(f.hunks, h)
		}
		d.files = append(d.files, f)
	}
	d.showMarks()
	return d
}

// inherit keeps the folds and the search of the document that this one replaces.
// A file that has changed since it was folded opens again, or its new lines could be marked unseen.
func (d *document) inherit(old *document) {
	d.look.Find = old.look.Find
	for _, f := range old.files {
		i, found := d.fileAt(f.Path)
		if found && f.folded != (f.Folded != "") && (!f.folded || sameLines(f.Hunks, d.files[i].Hunks)) {
			d.files[i].folded = f.folded
		}
	}
}

func sameLines(a, b []models.Hunk) bool {
	return slices.EqualFunc(a, b, func(a, b models.Hunk) bool { return slices.Equal(a.Lines, b.Lines) })
}

func (d *document) fileAt(path string) (int, bool) {
	return slices.BinarySearchFunc(d.files, path, func(f *file, path string) int { return strings.Compare(f.Path, path) })
}

func (d *document) here() item { return d.items[d.cursor.item] }

func (d *document) hunkOf(it item) *hunk { return d.files[it.file].hunks[it.hunk] }

// rearrange makes a change to what is listed, and keeps the cursor's line at its place on the screen.
func (d *document) rearrange(change func()) {
	if d.items == nil {
		change()
		d.list()
		return
	}
	place := d.bookmark()
	change()
	d.list()
	d.returnTo(place)
}

func (d *document) list() {
	notes := d.placeNotes()
	most := 2 + len(d.diff.Comments) + len(*d.unsaved)
	for _, f := range d.files {
		most += 2
		for _, h := range f.hunks {
			most += 1 + len(h.rows)
		}
	}
	d.items, d.matches = slices.Grow(d.items[:0], most), nil
	add := func(it item) {
		d.items = append(d.items, it)
		if len(notes) == 0 || it.kind != nameItem && it.kind != codeItem && it.kind != warningsItem {
			return
		}
		for _, n := range notes[spot{it.file, it.hunk, it.row}] {
			d.items = append(d.items, item{noteItem, it.file, it.hunk, it.row, n})
		}
	}
	if len(d.diff.Warnings) > 0 || notes[nowhere] != nil {
		add(item{warningsItem, -1, -1, -1, nil})
	}
	for i, f := range d.files {
		f.first = len(d.items)
		add(item{nameItem, i, -1, -1, nil})
		for j, h := range f.hunks {
			if f.folded {
				break
			}
			if h.NewStart > 1 || h.Heading != "" || j > 0 {
				add(item{headItem, i, j, -1, nil})
			}
			for row := range h.rows {
				add(item{codeItem, i, j, row, nil})
			}
		}
		add(item{gapItem, i, len(f.hunks), -1, nil})
	}
	add(item{endItem, len(d.files), -1, -1, nil})
}

// resize gives the document its room. The first time, it lists it.
func (d *document) resize(size ui.Size, split bool) {
	d.room, d.look.Width = max(size.Height, 1), max(size.Width-margin, 1)
	if d.items == nil || split != d.look.Split {
		d.rearrange(func() {
			d.look.Split, d.anchor = split, nil
			for _, f := range d.files {
				for _, h := range f.hunks {
					h.rows = h.view.Rows(d.look)
				}
			}
		})
	}
	d.top.part = min(d.top.part, d.height(d.top.item)-1)
	d.cursor.part = min(d.cursor.part, d.height(d.cursor.item)-1)
	d.reveal(0)
}

// indexOf returns the first item that is at a place in the document, or after it.
func (d *document) indexOf(it item) int {
	i, _ := slices.BinarySearchFunc(d.items, it, item.order)
	return min(i, len(d.items)-1)
}

// inFile returns the cursor's file, or nil before the first and after the last.
func (d *document) inFile() *file {
	if i := d.here().file; i >= 0 && i < len(d.files) {
		return d.files[i]
	}
	return nil
}

func (d *document) fold() {
	f := d.inFile()
	d.rearrange(func() { f.folded, d.anchor = !f.folded, nil })
}
