package tickets

import (
	"cmp"
	"slices"
	"strings"
	"time"

	"jig/models"
	"jig/views/ui"
)

// row is a ticket and, in a search, how it matched.
type row struct {
	models.Ticket
	hit *models.Hit
}

// list is the tickets. The cursor stays on its ticket when they move.
type list struct {
	all         []models.Ticket
	rows        []row
	cursor, top int
	// awaited is a new ticket, to which the cursor goes once it is listed.
	awaited string
}

// current returns the selected row, which has no key if there is none.
func (l *list) current() row {
	if l.cursor < len(l.rows) {
		return l.rows[l.cursor]
	}
	return row{}
}

func (l *list) move(by int) { l.cursor = max(0, min(l.cursor+by, len(l.rows)-1)) }

func (l *list) arrange(s *search) {
	key := l.current().Key
	if s != nil && s.answered != "" {
		l.rows = s.rows(l.all)
	} else {
		l.rows = make([]row, len(l.all))
		for i, t := range l.all {
			l.rows[i].Ticket = t
		}
	}
	if slices.ContainsFunc(l.rows, func(r row) bool { return r.Key == l.awaited }) {
		key, l.awaited = l.awaited, ""
	}
	if at := slices.IndexFunc(l.rows, func(r row) bool { return r.Key == key }); at >= 0 {
		l.cursor = at
	}
	l.move(0)
}

// view gives a ticket one line, or two where it has a reason to show or little width.
func (l *list) view(t *ui.Theme, now time.Time, size ui.Size, s *search) (lines []string) {
	const margin = 4 // the cursor and the sign
	width, height := size.Width-margin, 1
	if width < 50 || s != nil && s.answered != "" {
		height = 2
	}
	from, to := ui.Window(l.top, l.cursor, len(l.rows), size.Height/height)
	l.top = from
	keyWidth := 0
	for _, r := range l.rows[from:to] {
		keyWidth = max(keyWidth, min(len(r.Key), width/3))
	}
	for i, r := range l.rows[from:to] {
		marked := func(colour ui.Ink, text string) string { return t.Marked(colour, ui.Clean(text), s.terms(r), 1<<16)[0] }
		key, title := marked(t.Bold, r.Key), cmp.Or(marked(t.Plain, r.Now), t.Dim.Paint("no notes yet"))
		right := t.Dim.Paint(ui.Right(ui.AgeAt(r.Changed, now), 4))
		if len(r.Workers) > 0 {
			right = t.Good.Paint(ui.Cut(ui.Clean(strings.Join(r.Workers, ", ")), width/3+2)) + " " + right
		}
		cells := []string{ui.Spread(key, right, width), title}
		if r.hit != nil {
			cells = []string{key + "  " + marked(t.Plain, r.hit.Title), marked(t.Dim, r.hit.Reason)}
		} else if height == 1 {
			cells = []string{ui.Spread(ui.Fit(key, keyWidth)+"  "+title, right, width)}
		}
		cursor, colour := "  ", t.Plain
		if from+i == l.cursor {
			cursor, colour = t.Accent.Paint("▶ "), t.Selected
		}
		for _, line := range ui.Hang(cursor+sign(t, r.Ticket)+" ", cells) {
			lines = append(lines, colour.Paint(ui.Fit(line, size.Width)))
		}
	}
	return lines
}

func sign(t *ui.Theme, ticket models.Ticket) string {
	switch {
	case len(ticket.Workers) > 0:
		return t.Good.Paint("●")
	case ticket.Card:
		return t.Accent.Paint("✓")
	}
	return t.Dim.Paint("○")
}
