package recall

import (
	"cmp"
	"math"
	"regexp"
	"slices"
	"strings"
)

// The points for each thing shared, and how many of each count.
const (
	keyPoints, mostKeys     = 6, 3
	errorPoints, mostErrors = 5, 2
	namePoints, mostNames   = 3, 4
	// wordPoints is the most that words earn.
	wordPoints = 5.0
)

const (
	// smallFolder is the most entries among which anything exact counts in full.
	smallFolder = 20
	// shortQuery is the most words in a query that is about each name in it.
	shortQuery = 10
	// fewestForWords is the smallest folder whose notes arrive unasked by words alone.
	fewestForWords = 50
	// These are the likenesses at which words earn fairScore.
	fairAsked, fairUnasked = 0.1, 0.3
)

// match is what an entry shares with a query.
type match struct {
	*entry
	// likeness is that of the two texts' words, less for age.
	likeness float64
	shared   []sharedTerm
	points
	score float64
}

// points are what a match earns: for like words, for one ticket naming the
// other by its key, and for the other exact terms.
type points struct{ words, cited, exact float64 }

type sharedTerm struct {
	*exactTerm
	points float64
}

// matches returns the entries that reach min_score, oldest first.
func (x *Index) matches(p *probe, pattern *regexp.Regexp) (found []match) {
	norms, lowest := make([]wording, len(p.entries)), p.Config.Recall.MinScore
	for i := range p.entries {
		var m match
		if m, norms[i] = p.match(i); p.admissible(m) && m.score >= lowest {
			found = append(found, m)
		}
	}
	// Most prompts match nothing even at the lowest bar, and need no measuring.
	if !p.Auto || len(found) == 0 {
		return found
	}
	s := x.replay(p, pattern, norms).scale()
	for i, m := range found {
		found[i].score = m.cited + s.of(m.points)
	}
	return slices.DeleteFunc(found, func(m match) bool { return m.score < lowest })
}

// match scores entry i, and also returns the lengths of its vectors.
func (p *probe) match(i int) (m match, own wording) {
	m.entry = p.entries[i]
	m.likeness, own = p.likeness(m.entry, &p.wording)
	m.likeness *= recency(len(p.entries) - 1 - i)
	if p.eligible(m.entry) {
		m.shared = p.shared(m.entry)
		m.points = p.points(m)
		m.score = m.words + m.cited + m.exact
	}
	return m, own
}

// eligible reports whether the settings let an entry be a hit.
func (p *probe) eligible(e *entry) bool { return e.card || !p.Auto || p.Config.Recall.Notes }

// admissible reports whether a match may be a hit, if it scores enough. In a small
// folder there is no telling which words are rare, so notes, which nobody has
// checked, need something exact to arrive unasked.
func (p *probe) admissible(m match) bool {
	return m.score > 0 && (!p.Auto || m.card || m.shared != nil || len(p.entries) >= fewestForWords)
}

// shared returns the exact terms in an entry that count, the strongest first.
func (p *probe) shared(e *entry) (all []sharedTerm) {
	if p.named[strings.ToLower(e.key)] {
		all = append(all, sharedTerm{&exactTerm{kind: ownKey, text: e.key}, keyPoints})
	}
	for _, u := range e.uses {
		if u.count() > 0 {
			continue
		}
		if c := p.exact[u.id()]; c != nil && (c.kind != sharedKey || !strings.EqualFold(c.text, e.key)) {
			all = append(all, sharedTerm{c, p.worth(c, u.id()) * p.trust(e.card, c)})
		}
	}
	if p.Auto {
		p.discountNames(all)
	}
	slices.SortStableFunc(all, func(a, b sharedTerm) int {
		return cmp.Or(cmp.Compare(a.kind, b.kind), cmp.Compare(b.points, a.points), cmp.Compare(len(b.text), len(a.text)))
	})
	return counting(all)
}

// worth is the points for an exact term, by how few entries have it.
func (p *probe) worth(c *exactTerm, id uint32) float64 {
	switch {
	case c.kind == sharedError:
		return errorPoints * p.rarity(id)
	case c.kind != sharedName:
		return keyPoints
	case p.Auto:
		// A name that several tickets have is a place in the code, not a fault.
		return namePoints * p.rarity(id) / float64(p.holders[id])
	}
	return namePoints * p.rarity(id)
}

// discountNames weighs shared names by their share of the query's: the more it
// has, the likelier that one turns up elsewhere by chance.
func (p *probe) discountNames(shared []sharedTerm) {
	names := 0
	for _, s := range shared {
		if s.kind == sharedName {
			names++
		}
	}
	for i, s := range shared {
		if s.kind == sharedName && names < p.names {
			shared[i].points *= math.Sqrt(float64(names) / float64(p.names))
		}
	}
}

// counting drops the exact terms that repeat one or are past their kind's limit.
func counting(shared []sharedTerm) (kept []sharedTerm) {
	left := [...]int{sharedKey: mostKeys, sharedError: mostErrors, sharedName: mostNames}
	for _, s := range shared {
		group := max(s.kind, sharedKey)
		sameLine := func(k sharedTerm) bool { return s.kind == sharedError && k.kind == s.kind && k.line == s.line }
		if left[group] > 0 && !slices.ContainsFunc(kept, sameLine) {
			kept = append(kept, s)
			left[group]--
		}
	}
	return kept
}

func (p *probe) points(m match) (sum points) {
	sum.words = min(wordPoints, fairScore*m.likeness/fairUnasked)
	if !p.Auto {
		// The fewer words someone gives, the less of a page they can cover.
		over := m.likeness / (fairAsked * float64(min(max(p.words, 1), shortQuery)) / shortQuery)
		// Many are far over this lower mark, and a curve keeps them in order.
		sum.words = wordPoints * over / (over + wordPoints/fairScore - 1)
	}
	for _, s := range m.shared {
		if s.kind < sharedKey {
			sum.cited += s.points
		} else {
			sum.exact += s.points
		}
	}
	return sum
}

// trust discounts a shared term by the chance that it is a coincidence. That grows
// with the folder: among a thousand tickets, every long text shares a rare name with one.
func (p *probe) trust(card bool, c *exactTerm) float64 {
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
