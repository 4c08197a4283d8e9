package recall

import (
	"cmp"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"jig/engine/memory/ticket"
	"jig/models"
)

// ErrOff refuses a search that someone asked for while recall is turned off.
var ErrOff = errors.New("recall is turned off; set memory.recall.enabled to true to use it")

// Find opens a tickets folder and searches it once. It also returns the pages
// that were passed over. While recall is turned off, it touches nothing.
func Find(folder ticket.Folder, redact ticket.Redact, q Query) (hits []models.Hit, faults []Fault, err error) {
	x := &Index{}
	if q.Config.Recall.Enabled {
		if x, err = Open(folder, redact); err != nil {
			return nil, nil, err
		}
	}
	hits, err = x.Search(q)
	return hits, x.faults, err
}

// Search returns the hits for a query, best first. No hit is an empty list, not
// nil. It searches the folder as it was at Open, and reads only the hits' pages.
func (x *Index) Search(q Query) ([]models.Hit, error) {
	if !q.Config.Recall.Enabled && !q.Auto {
		return nil, ErrOff
	}
	var pattern *regexp.Regexp
	if q.Config.TicketPattern != "" {
		var err error
		if pattern, err = regexp.Compile(q.Config.TicketPattern); err != nil {
			return nil, fmt.Errorf("memory.ticketPattern: %w", err)
		}
	}
	others := slices.DeleteFunc(slices.Clone(x.entries), func(e *entry) bool { return strings.EqualFold(e.key, q.Active) })
	if !q.Config.Recall.Enabled || len(others) == 0 {
		return []models.Hit{}, nil
	}
	p := newProbe(q, newCorpus(others, len(x.words.terms)), &x.words, make([]use, len(x.words.terms)))
	p.findWords()
	p.findExactTerms(mentionsIn(p.Text, pattern))
	if q.Prefix {
		p.complete()
	}
	found := x.matches(p, pattern)
	slices.Reverse(found) // of equals, the newer comes first
	slices.SortStableFunc(found, func(a, b match) int {
		return cmp.Or(cmp.Compare(b.score, a.score), cmp.Compare(b.likeness, a.likeness))
	})
	return x.hits(p, found), nil
}

// CardsFirst returns hits in the order for reading: what was checked and filed,
// then working notes.
func CardsFirst(hits []models.Hit) []models.Hit {
	cards := slices.DeleteFunc(slices.Clone(hits), func(h models.Hit) bool { return !h.Card })
	return append(cards, slices.DeleteFunc(slices.Clone(hits), func(h models.Hit) bool { return h.Card })...)
}

// hits reads the pages of the first matches, up to the configured limits.
func (x *Index) hits(p *probe, found []match) []models.Hit {
	hits, notes := []models.Hit{}, p.Config.Recall.MaxNotes
	if p.Auto {
		notes = 1
	}
	for _, m := range found {
		if len(hits) >= p.Config.Recall.Max {
			break
		}
		if !m.card && notes <= 0 {
			continue
		}
		// A page that has gone or broken since Open is no hit.
		if src, err := x.sourceOf(m.entry, x.redact); err == nil && src.fault == "" {
			hits = append(hits, p.hit(m, src))
			if !m.card {
				notes--
			}
		}
	}
	return hits
}
