package recall

import (
	"cmp"
	"slices"
	"strings"
)

// The points for each thing shared, and how many of each count.
const (
	keyPoints, mostKeys     = 6, 3
	errorPoints, mostErrors = 5, 2
	namePoints, mostNames   = 3, 4
	// Words earn barPoints at the bar, and never more than wordPoints.
	wordPoints, barPoints = 5.0, 2.0
)

const (
	// smallFolder is the most entries among which anything exact counts in full.
	smallFolder = 20
	// shortQuery is the most words in a query that is about each name in it.
	shortQuery = 10
	// askedBar is the bar for a search that someone asked for.
	askedBar = 0.1
)

// match is what an entry shares with a query.
type match struct {
	*entry
	// likeness is the cosine of the two texts' words, less for age.
	likeness float64
	shared   []sharedClue
	score    float64
}

type sharedClue struct {
	*clue
	rarity float64
}

// matches returns the entries that share anything with the query, scored.
func (p *probe) matches() (found []match) {
	for i, e := range p.entries {
		if m := p.compare(e); (m.likeness > 0 || m.shared != nil) && (e.card || !p.Auto || p.Config.Recall.Notes) {
			m.likeness *= recency(len(p.entries) - 1 - i)
			found = append(found, m)
		}
	}
	if len(found) == 0 {
		return nil
	}
	// Someone who asks is shown a looser match, and the fewer words they give,
	// the less of a page those can be expected to cover.
	bar := askedBar * float64(min(max(p.words, 1), shortQuery)) / shortQuery
	if p.Auto {
		bar = p.bar()
	}
	for i := range found {
		found[i].score = p.points(found[i], bar)
	}
	return found
}

func (p *probe) compare(e *entry) match {
	m := match{entry: e}
	if len(p.named) > 0 && p.named[keyTerm(e.key)] {
		m.shared = append(m.shared, sharedClue{&clue{kind: ownKey, text: e.key}, 1})
	}
	for _, u := range e.uses {
		id := u.id()
		if u.count() > 0 {
			m.likeness += p.vector[id] * p.often[u.count()] * p.weights[id]
		} else if c := p.clues[id]; c != nil && (c.kind != sharedKey || !strings.EqualFold(c.text, e.key)) {
			m.shared = append(m.shared, sharedClue{c, p.rarity(id)})
		}
	}
	if m.likeness > 0 {
		m.likeness = min(1, m.likeness/p.size/p.length(e))
	}
	slices.SortStableFunc(m.shared, func(a, b sharedClue) int { return cmp.Or(cmp.Compare(a.kind, b.kind), cmp.Compare(b.rarity, a.rarity), cmp.Compare(len(b.text), len(a.text))) })
	m.shared = counting(m.shared)
	return m
}

// counting drops the clues that repeat one or are past their kind's limit.
func counting(shared []sharedClue) (kept []sharedClue) {
	left := [...]int{sharedKey: mostKeys, sharedError: mostErrors, sharedName: mostNames}
	for _, s := range shared {
		group := max(s.kind, sharedKey)
		sameLine := func(k sharedClue) bool { return s.kind == sharedError && k.kind == s.kind && k.line == s.line }
		if left[group] > 0 && !slices.ContainsFunc(kept, sameLine) {
			kept = append(kept, s)
			left[group]--
		}
	}
	return kept
}

func (p *probe) points(m match, bar float64) float64 {
	over := m.likeness / bar
	sum := min(wordPoints, barPoints*over)
	if !p.Auto {
		// Many are far over this lower bar, and a curve keeps them in order.
		sum = wordPoints * over / (over + wordPoints/barPoints - 1)
	}
	for _, s := range m.shared {
		points := float64(keyPoints)
		switch s.kind {
		case sharedError:
			points = errorPoints * s.rarity
		case sharedName:
			points = namePoints * s.rarity
		}
		sum += points * p.trust(m.card, s.clue)
	}
	return sum
}

// trust is how far a shared clue is from coincidence, which grows with the
// folder: among a thousand tickets, every long text shares a rare name with one.
func (p *probe) trust(card bool, c *clue) float64 {
	trust := min(1, smallFolder/float64(len(p.entries)))
	switch {
	case c.kind < sharedKey, card && (c.kind != sharedName || !p.Auto):
		return 1
	case card:
		focus := min(1, shortQuery/float64(max(p.words, 1)))
		return max(trust, focus*focus)
	}
	return trust
}
