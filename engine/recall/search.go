package recall

import (
	"cmp"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"jig/models"
)

// ErrOff refuses a search that someone asked for while recall is turned off.
var ErrOff = errors.New("recall is turned off; set memory.recall.enabled to true to use it")

// Find opens a tickets folder and searches it once. While recall is turned
// off, it touches nothing.
func Find(folder string, q Query) ([]models.Hit, error) {
	x := &Index{}
	if q.Config.Recall.Enabled {
		var err error
		if x, err = Open(folder); err != nil {
			return nil, err
		}
	}
	return x.Search(q)
}

// Search returns the hits for a query, best first, except that a search that
// someone asked for lists cards before notes. No hit is an empty list, not nil.
// It searches the folder as of the last Refresh, and reads only the hits' pages.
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
	x.mu.RLock()
	defer x.mu.RUnlock()
	others := slices.DeleteFunc(slices.Clone(x.entries), func(e *entry) bool { return strings.EqualFold(e.key, q.Active) })
	if !q.Config.Recall.Enabled || len(others) == 0 {
		return []models.Hit{}, nil
	}
	p := newProbe(q, pattern, newCorpus(others, len(x.words.terms)), &x.words)
	found := p.matches()
	slices.Reverse(found) // of equals, the newer comes first
	slices.SortStableFunc(found, func(a, b match) int {
		switch {
		case q.Auto || a.card == b.card:
			return cmp.Or(cmp.Compare(b.score, a.score), cmp.Compare(b.likeness, a.likeness))
		case a.card:
			return -1
		}
		return 1
	})
	return x.hits(p, found)
}

// hits reads the pages of the first matches, up to the configured limits.
func (x *Index) hits(p *probe, found []match) ([]models.Hit, error) {
	dir, err := openFolder(x.folder)
	if err != nil {
		return nil, err
	}
	defer dir.Close()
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
		name := x.notes.page
		if m.card {
			name = x.cards.page
		}
		// A page that has gone or broken since the last Refresh is no hit.
		if src, err := dir.source(m.key, name); err == nil && src.fault == "" {
			hits = append(hits, p.hit(m, src))
			if !m.card {
				notes--
			}
		}
	}
	return hits, nil
}
