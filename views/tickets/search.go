package tickets

import (
	"slices"
	"strings"

	tea "charm.land/bubbletea/v2"

	"jig/models"
	"jig/views/ui"
)

// search is recall as you type.
type search struct {
	field  *ui.Field
	typing bool
	find   models.Searcher
	// One search runs at a time, and the next is for whatever has been typed by then.
	running bool
	// answered is the text that hits and err belong to.
	answered string
	hits     []models.Hit
	err      error
}

func (p *Pane) openSearch() {
	if p.search == nil {
		p.search = &search{field: ui.NewField("An error, a name, some words", false), find: p.engine.Searcher()}
	}
	p.focused = false
	p.search.focus(true)
}

func (p *Pane) closeSearch() {
	p.search = nil
	p.list.arrange(nil)
}

func (s *search) focus(on bool) {
	s.typing = on
	s.field.Focus(on)
}

func (p *Pane) recall() tea.Cmd {
	s := p.search
	if s == nil || s.running || s.field.Value() == s.answered {
		return nil
	}
	s.running = true
	text := s.field.Value()
	return func() tea.Msg {
		hits, err := s.find(text)
		return done(func(p *Pane) tea.Cmd {
			if s.running, s.answered, s.hits, s.err = false, text, hits, err; p.search == s {
				p.list.arrange(s)
				p.list.cursor, p.detail.tab = 0, matchTab
			}
			return nil
		})
	}
}

// rows has recall's hits, then the tickets whose key or line holds the text. A
// ticket with exactly that key comes before them all.
func (s *search) rows(all []models.Ticket) []row {
	text := strings.ToLower(s.answered)
	rows, places := make([]row, len(s.hits)), map[string]int{}
	for i, h := range s.hits {
		rows[i], places[h.Key] = row{models.Ticket{Key: h.Key, Now: h.Title, Changed: h.Date, Card: h.Card}, &s.hits[i]}, i
	}
	for _, t := range all {
		if at, isHit := places[t.Key]; isHit {
			rows[at].Ticket = t
		} else if strings.Contains(strings.ToLower(t.Key), text) || strings.Contains(strings.ToLower(t.Now), text) {
			rows = append(rows, row{Ticket: t})
		}
	}
	if at := slices.IndexFunc(rows, func(r row) bool { return strings.EqualFold(r.Key, text) }); at > 0 {
		named := rows[at]
		rows = slices.Insert(slices.Delete(rows, at, at+1), 0, named)
	}
	return rows
}

// terms returns what to highlight in a row. There may be no search.
func (s *search) terms(r row) []string {
	switch {
	case r.hit != nil:
		return r.hit.Terms
	case s != nil && s.answered != "":
		return []string{s.answered}
	}
	return nil
}
