package review

import (
	"slices"

	tea "charm.land/bubbletea/v2"

	"jig/views/ui"
)

// search has the rows and names in which look.Find occurs, in folded files too.
type search struct {
	// matches is nil until it is needed again.
	matches []item
}

func (d *document) setSearch(text string) { d.look.Find, d.matches = text, nil }

func (d *document) allMatches() []item {
	if d.matches != nil {
		return d.matches
	}
	d.matches = []item{}
	for i, f := range d.files {
		if ui.Index(f.Path, d.look.Find) >= 0 {
			d.matches = append(d.matches, item{file: i, hunk: -1, row: -1})
		}
		for j, h := range f.hunks {
			has := func(line int) bool {
				return line != ui.NoLine && ui.Index(h.view.Lines[line].Text[1:], d.look.Find) >= 0
			}
			for n, row := range h.rows {
				if has(row.Left) || row.Right != row.Left && has(row.Right) {
					d.matches = append(d.matches, item{file: i, hunk: j, row: n})
				}
			}
		}
	}
	return d.matches
}

// nextMatch goes to the match after the cursor, with -1 to the one before, and with 0 to the first from there on.
func (d *document) nextMatch(by int) {
	all := d.allMatches()
	if len(all) == 0 {
		return
	}
	n, on := slices.BinarySearchFunc(all, d.here(), item.order)
	if by < 0 || on {
		n += by
	}
	match := all[(n+len(all))%len(all)]
	if f := d.files[match.file]; f.folded && match.hunk >= 0 {
		d.rearrange(func() { f.folded = false })
	}
	d.cursor = place{item: d.indexOf(match)}
	if match.hunk >= 0 && d.tall(d.cursor.item) {
		h := d.hunkOf(match)
		d.cursor.part = h.view.Match(h.rows[match.row], d.look)
	}
	if d.cursor.before(d.top) || d.rowOf(d.cursor) >= d.room {
		d.setTop(d.advance(d.cursor, -d.room/3))
	}
	d.reveal(lookAhead)
}

func (p *Pane) openSearch() { p.query = ui.NewField("search lines and file names", false) }

func (p *Pane) finishSearch() tea.Cmd {
	d, text := p.doc, p.query.Value()
	p.query = nil
	if d.setSearch(text); text == "" {
		return nil
	}
	if len(d.allMatches()) == 0 {
		d.setSearch("")
		return say("Nothing here has " + text + ".")
	}
	d.nextMatch(0)
	return nil
}
