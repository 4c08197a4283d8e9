package review

import "cmp"

// place is a row of the screen in the document: an item, and one of the rows that it wraps to.
type place struct{ item, part int }

func (a place) before(b place) bool { return cmp.Or(a.item-b.item, a.part-b.part) < 0 }

// window is the part of the document that is in sight. The cursor is always in it.
type window struct {
	top, cursor place
	room        int
}

// lookAhead is how many rows stay in sight beyond a cursor that moves.
const lookAhead = 3

// advance returns the place some rows below another, or above if rows is negative. It stops at the ends.
func (d *document) advance(at place, rows int) place {
	for at.part += rows; at.part < 0 && at.item > 0; at.part += d.height(at.item) {
		at.item--
	}
	for at.item < len(d.items)-1 && at.part >= d.height(at.item) {
		at.part -= d.height(at.item)
		at.item++
	}
	at.part = max(0, min(at.part, d.height(at.item)-1))
	return at
}

// rowOf returns a place's row in the window, or room if it is below that.
func (d *document) rowOf(at place) int {
	rows := at.part - d.top.part
	for i := d.top.item; i < at.item && rows < d.room+at.part; i++ {
		rows += d.height(i)
	}
	return min(rows, d.room)
}

// setTop scrolls, but not so far that the window is half empty.
func (d *document) setTop(top place) {
	d.top = d.advance(d.advance(top, d.room-1), 1-d.room)
}

// tall reports whether the cursor goes through an item row by row.
func (d *document) tall(item int) bool { return d.height(item) > d.room }

// reveal scrolls as little as it can to show the cursor's item, and some rows around it.
func (d *document) reveal(around int) {
	around = min(around, d.room/4)
	first, last := d.cursor, d.cursor
	if !d.tall(d.cursor.item) {
		first.part, last.part = 0, d.height(d.cursor.item)-1
	}
	if top := d.advance(d.advance(last, around), 1-d.room); d.top.before(top) {
		d.top = top
	}
	if top := d.advance(first, -max(0, min(around, d.room-1-last.part+first.part))); top.before(d.top) {
		d.top = top
	}
}

// step moves the cursor down by one, or up by -1. While a range is being chosen, it stops only at lines.
func (d *document) step(by int) {
	stop := func(it item) bool { return it.takesCursor() && (d.anchor == nil || it.kind == codeItem) }
	if part := d.cursor.part + by; d.tall(d.cursor.item) && part >= 0 && part < d.height(d.cursor.item) {
		d.cursor.part = part
	} else if i, found := d.seek(d.cursor.item+by, by, stop); found {
		d.cursor = place{item: i}
		if by < 0 && d.tall(i) {
			d.cursor.part = d.height(i) - 1
		}
	}
	d.reveal(lookAhead)
}

// seek returns the nearest wanted item, from an index on in one direction.
func (d *document) seek(from, by int, wanted func(item) bool) (int, bool) {
	for i := from; i >= 0 && i < len(d.items); i += by {
		if wanted(d.items[i]) {
			return i, true
		}
	}
	return 0, false
}

// scroll moves the window, and the cursor only if it would leave it.
func (d *document) scroll(rows int) {
	if was := d.top; rows > 0 {
		if d.setTop(d.advance(was, rows)); d.top.before(was) {
			d.top = was
		}
	} else {
		d.top = d.advance(was, rows)
	}
	bottom := d.advance(d.top, d.room-1)
	switch {
	case d.cursor.before(d.top):
		d.settle(d.top, 1)
	case bottom.before(d.cursor), !d.tall(d.cursor.item) && bottom.before(place{d.cursor.item, d.height(d.cursor.item) - 1}):
		d.settle(bottom, -1)
	}
}

// settle puts the cursor at an edge of the window, or on the first whole item inside that.
func (d *document) settle(edge place, inwards int) {
	from := edge.item
	switch {
	case d.tall(from) && d.items[from].takesCursor():
		d.cursor = edge
		return
	case inwards > 0 && edge.part > 0, inwards < 0 && edge.part < d.height(from)-1:
		from += inwards
	}
	if i, found := d.seek(from, inwards, item.takesCursor); found {
		d.cursor = place{item: i}
		if inwards < 0 && d.tall(i) {
			d.cursor.part = d.height(i) - 1
		}
	}
}

// page scrolls by nearly a window, and keeps the cursor on its row. At an end, the cursor goes there.
func (d *document) page(by int) {
	was, row := d.top, d.rowOf(d.cursor)
	if d.scroll(by * max(d.room-2, 1)); d.top == was {
		d.toEnd(by)
	} else if row < d.room/2 {
		d.settle(d.advance(d.top, row), 1)
	} else {
		d.settle(d.advance(d.top, row), -1)
	}
}

func (d *document) toEnd(by int) {
	if d.cursor = (place{}); by > 0 {
		d.cursor = place{item: len(d.items) - 1}
	}
	d.reveal(d.room)
}

// show puts the cursor at a place. Unless the items from first to last are all
// in sight, it scrolls so that they begin at the top.
func (d *document) show(at place, first, last int) {
	d.cursor = at
	if start := (place{item: first}); start.before(d.top) || d.rowOf(place{last, d.height(last) - 1}) >= d.room {
		d.setTop(start)
	}
	d.reveal(0)
}

// showFile goes to a file's name.
func (d *document) showFile(i int) {
	next := d.indexOf(item{file: i + 1, hunk: -1, row: -1})
	d.show(place{item: d.files[i].first}, d.files[i].first, next-2)
}

// showHunk goes to a hunk's first changed line.
func (d *document) showHunk(i, j int) {
	head, h := d.indexOf(item{file: i, hunk: j, row: -1}), d.files[i].hunks[j]
	at, _ := d.seek(head, 1, func(it item) bool {
		return it.kind == codeItem && (!h.changes || h.view.Lines[h.rows[it.row].Lines()[0]].Changed())
	})
	if j == 0 {
		head = d.files[i].first
	}
	d.show(place{item: at}, head, d.indexOf(item{file: i, hunk: j + 1, row: -1})-1)
}

// nextFile goes to the next file's name, or with -1, to the nearest one above.
func (d *document) nextFile(by int) bool {
	i, found := d.seek(d.cursor.item+by, by, func(it item) bool { return it.kind == nameItem })
	if found {
		d.showFile(d.items[i].file)
	}
	return found
}

// nextHunk goes to the next or the previous hunk. A file that shows none counts as one.
func (d *document) nextHunk(by int) bool {
	from := d.here()
	i, found := d.seek(d.cursor.item+by, by, func(it item) bool {
		return it.kind == codeItem && (it.file != from.file || it.hunk != from.hunk) || it.kind == nameItem && d.files[it.file].closed()
	})
	if found {
		d.showSpot(d.items[i].file, d.items[i].hunk)
	}
	return found
}

func (d *document) showSpot(file, hunk int) {
	if hunk < 0 {
		d.showFile(file)
	} else {
		d.showHunk(file, hunk)
	}
}

// closed reports whether the file shows only its name.
func (f *file) closed() bool { return f.folded || len(f.hunks) == 0 }
