package review

import (
	"slices"
	"time"

	tea "charm.land/bubbletea/v2"

	"jig/models"
	"jig/views/ui"
)

// frameTime is longer than what was drawn takes to reach the terminal.
const frameTime = 40 * time.Millisecond

// marking is one call of Mark. Keys add to it until it has started.
type marking struct {
	spots         []models.Spot
	read, started bool
}

// sight is how much of a line has been drawn.
type sight struct {
	// parts counts its rows, from the first, when wrapped to height of them.
	parts, height int
	// at is when the last of them was drawn.
	at time.Time
}

func (s sight) whole() bool { return s.height > 0 && s.parts == s.height }

// saw records that some rows of a line were drawn.
func (h *hunk) saw(row ui.DiffRow, from, to, height int, now time.Time) {
	for _, i := range row.Lines() {
		s := h.seen[i-h.above]
		if !h.view.Lines[i].Changed() || s.whole() {
			continue
		}
		if s.height != height {
			s = sight{height: height}
		}
		if from <= s.parts {
			s.parts, s.at = max(s.parts, to), now
		}
		if h.seen == nil {
			h.seen = map[int]sight{}
		}
		h.seen[i-h.above] = s
	}
}

// unseen returns the first row of an unread hunk that has not been drawn, if there is one, and otherwise when the last was.
func (h *hunk) unseen() (row, part int, last time.Time) {
	for n, r := range h.rows {
		for _, i := range r.Lines() {
			switch s := h.seen[i-h.above]; {
			case h.read || !h.view.Lines[i].Changed():
			case !s.whole():
				return n, s.parts, last
			case s.at.After(last):
				last = s.at
			}
		}
	}
	return -1, 0, last
}

// showMarks works out what counts as read: what is stored, and then what is on its way.
func (d *document) showMarks() {
	for i, f := range d.files {
		f.read = d.diff.Files[i].Read
		for j, h := range f.hunks {
			h.read = d.diff.Files[i].Hunks[j].Read || !h.changes
		}
	}
	for _, m := range d.pending {
		for _, s := range m.spots {
			f := d.files[s.File]
			for j, h := range f.hunks {
				if h.changes && (s.Hunk == j || s.Hunk == models.WholeFile) {
					h.read = m.read
				}
			}
			f.read = m.read && !slices.ContainsFunc(f.hunks, isUnread)
		}
	}
}

func isUnread(h *hunk) bool { return !h.read }

// differs is false for a file that is only there for a comment.
func (f *file) differs() bool { return f.Lines != models.Lines{} || len(ui.FileFacts(f.FileDiff)) > 0 }

func (d *document) unreadFiles() (n int) {
	for _, f := range d.files {
		if !f.read {
			n++
		}
	}
	return n
}

// start goes to the first unread line, or if there is none, to the first file.
func (d *document) start() {
	if !d.nextUnread(models.Spot{Hunk: models.WholeFile}) {
		d.toEnd(-1)
	}
}

// nextUnread goes to what is unread at a spot or after it, or else before it.
func (d *document) nextUnread(from models.Spot) bool {
	for n := range len(d.files) + min(len(d.files), 1) {
		i := (from.File + n) % len(d.files)
		f, skip := d.files[i], 0
		if n == 0 {
			skip = max(from.Hunk, 0)
		}
		j := slices.IndexFunc(f.hunks[skip:], isUnread)
		switch {
		case f.read:
		case f.closed(), j < 0 && skip == 0:
			d.showFile(i)
			return true
		case j >= 0:
			d.showHunk(i, skip+j)
			return true
		}
	}
	return false
}

// spot is what a mark at the cursor is for.
func (d *document) spot(wholeFile bool) models.Spot {
	if wholeFile {
		return models.Spot{File: d.here().file, Hunk: models.WholeFile}
	}
	return models.Spot{File: d.here().file, Hunk: d.here().hunk}
}

// state says whether a spot is read, and whether it has anything to read at all.
func (d *document) state(s models.Spot) (read, markable bool) {
	f := d.files[s.File]
	if s.Hunk == models.WholeFile {
		return f.read, f.differs()
	}
	return f.hunks[s.Hunk].read, f.hunks[s.Hunk].changes
}

// seen reports whether all of a spot has been on the terminal. If some has not, it goes there.
// Of a file that is folded, that is only its name.
func (d *document) seen(s models.Spot) bool {
	f, now := d.files[s.File], d.Now()
	// A file's last hunk takes a rename or a new mode with it, and those stand beside the name.
	onlyName := f.closed() || !slices.ContainsFunc(f.hunks, isUnread)
	switch {
	case f.seenAt.IsZero() && (onlyName || f.OldPath != "" || f.OldMode != f.NewMode):
		d.showFile(s.File)
		return false
	case onlyName:
		return now.Sub(f.seenAt) >= frameTime
	}
	arrived := true
	for j, h := range f.hunks {
		if s.Hunk != j && s.Hunk != models.WholeFile {
			continue
		}
		row, part, last := h.unseen()
		if row >= 0 {
			d.cursor = place{d.indexOf(item{file: s.File, hunk: j, row: row}), part}
			d.setTop(d.advance(d.cursor, -min(2, d.room/4)))
			return false
		}
		arrived = arrived && now.Sub(last) >= frameTime
	}
	return arrived
}

// toggle marks the hunk or the file and goes on, or takes its mark away.
func (p *Pane) toggle(wholeFile bool) {
	d := p.doc
	s := d.spot(wholeFile)
	switch read, markable := d.state(s); {
	case markable && read:
		p.mark(false, s)
		return
	case markable && !d.seen(s):
		return
	case markable:
		p.mark(true, s)
	}
	// The cursor leaves the last mark too, or a held key would take that back.
	if d.anchor = nil; !d.nextUnread(s) {
		d.toEnd(1)
	}
}

func (p *Pane) markAll() {
	spots := make([]models.Spot, len(p.doc.files))
	for i := range spots {
		spots[i] = models.Spot{File: i, Hunk: models.WholeFile}
	}
	p.mark(true, spots...)
}

// mark shows a mark at once, and has it stored.
func (p *Pane) mark(read bool, spots ...models.Spot) {
	d := p.doc
	defer d.showMarks()
	if n := len(d.pending); n > 0 && !d.pending[n-1].started && d.pending[n-1].read == read {
		d.pending[n-1].spots = append(d.pending[n-1].spots, spots...)
		return
	}
	m := &marking{spots: spots, read: read}
	d.pending = append(d.pending, m)
	p.queue.add(func() slowPart {
		m.started = true
		diff := d.diff
		return func() finished {
			marked, err := p.engine.Mark(p.Ctx, diff, m.spots, read)
			return func() tea.Cmd {
				defer d.showMarks()
				if d.pending = d.pending[1:]; err != nil {
					return fail("The mark was not kept", err)
				}
				d.setComments(marked.Comments)
				d.diff = marked
				return nil
			}
		}
	})
}
