package review

import "jig/views/ui"

// bookmark is the reader's place in terms that outlast a new layout, and a new version of the change.
type bookmark struct {
	kind itemKind
	path string
	// line is the cursor's, or the one that its comment is under. It has no text at a file's name.
	line ui.DiffLine
	note *note
	// part is the row within the item, and row the one on the screen.
	part, row int
}

func (d *document) bookmark() bookmark {
	it := d.here()
	b := bookmark{kind: it.kind, note: it.note, part: d.cursor.part, row: d.rowOf(d.cursor)}
	if f := d.inFile(); f != nil {
		b.path = f.Path
	}
	if it.row >= 0 {
		h := d.hunkOf(it)
		b.line = h.view.Lines[h.rows[it.row].Lines()[0]]
	}
	return b
}

func (d *document) returnTo(b bookmark) {
	i := d.find(b)
	d.cursor = place{i, min(b.part, d.height(i)-1)}
	d.top = d.advance(d.cursor, -b.row)
	d.reveal(0)
}

// find returns the same comment, or the nearest line with the same text, or else the nearest line or file.
func (d *document) find(b bookmark) int {
	if b.note != nil {
		if i, found := d.seek(0, 1, func(it item) bool { return it.note != nil && it.note.same(b.note) }); found {
			return i
		}
	}
	file, found := d.fileAt(b.path)
	switch {
	case b.kind == endItem, file == len(d.files):
		return len(d.items) - 1
	case b.path == "":
		return 0
	}
	const otherText = 1000
	best, least := d.files[file].first, -1
	for i := best; found && b.line.Text != "" && d.items[i].file == file; i++ {
		if d.items[i].kind != codeItem {
			continue
		}
		h := d.hunkOf(d.items[i])
		for _, n := range h.rows[d.items[i].row].Lines() {
			l := h.view.Lines[n]
			cost := distance(l.New, b.line.New) + distance(l.Old, b.line.Old)
			if l.Text != b.line.Text {
				cost += otherText
			}
			if least < 0 || cost < least {
				best, least = i, cost
			}
		}
	}
	return best
}

func distance(a, b int) int { return max(a-b, b-a) }
