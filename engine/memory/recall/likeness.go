package recall

import (
	"math"
	"slices"
)

// corpus is the entries that one query is put to.
type corpus struct {
	// entries are oldest first, and leave out the active ticket.
	entries []*entry
	// holders counts the entries that have each term.
	holders []int32
	// weights has each term's inverse frequency, with the query counted as an
	// entry, so that it is measured as the entries are against each other.
	weights []float64
	// often is the weight of each count of a word: 1 + ln(count).
	often [mostUses + 1]float64
}

// unseen is added to the number of entries, or else in a folder of two tickets
// whatever both have would count as commonplace.
const unseen = 3

func newCorpus(entries []*entry, terms int) *corpus {
	c := &corpus{entries: entries, holders: make([]int32, terms), weights: make([]float64, terms)}
	for _, e := range entries {
		for _, u := range e.uses {
			c.holders[u.id()]++
		}
	}
	for id, n := range c.holders {
		if n > 0 {
			c.weights[id] = c.weight(min(n, int32(len(entries))))
		}
	}
	for n := 1; n <= mostUses; n++ {
		c.often[n] = 1 + math.Log(float64(n))
	}
	return c
}

func (c *corpus) clone() *corpus {
	return &corpus{c.entries, slices.Clone(c.holders), slices.Clone(c.weights), c.often}
}

// dropLast takes the corpus back to before its newest entry, which it returns.
func (c *corpus) dropLast() *entry {
	last := c.entries[len(c.entries)-1]
	c.entries = c.entries[:len(c.entries)-1]
	for _, u := range last.uses {
		c.holders[u.id()]--
	}
	return last
}

func (c *corpus) weight(holders int32) float64 {
	return math.Log(float64(len(c.entries)+unseen) / float64(holders))
}

// rarity is 1 for a term that one entry has, and near 0 if nearly all do.
func (c *corpus) rarity(id uint32) float64 { return c.weight(max(c.holders[id], 1)) / c.weight(1) }

// value is what a use adds to its entry's vector: nothing, unless it is a word.
func (c *corpus) value(u use) float64 { return c.often[u.count()] * c.weights[u.id()] }

// wording is the words of a query or an entry, laid out to compare entries with.
type wording struct {
	// uses is by id.
	uses []use
	// whole and title are the squared lengths of its two vectors.
	whole, title float64
}

func (w *wording) add(u use, weight, value float64) {
	w.whole += value * value
	if u.titled() {
		w.title += weight * weight
	}
}

// titleShare is the part of a likeness that the titles decide. A new ticket has
// only a symptom, which the cause and fix of an old one would otherwise dilute.
const titleShare = 1.0 / 3

// likeness blends the cosine of two whole texts with that of their titles. It
// also returns the lengths of the entry's vectors.
func (c *corpus) likeness(e *entry, to *wording) (likeness float64, own wording) {
	var whole, title float64
	for _, u := range e.uses {
		weight, value := c.weights[u.id()], c.value(u)
		own.add(u, weight, value)
		if other := to.uses[u.id()]; other != 0 {
			whole += value * c.value(other)
			if u.titled() && other.titled() {
				title += weight * weight
			}
		}
	}
	if whole > 0 {
		likeness = (1 - titleShare) * whole / math.Sqrt(own.whole*to.whole)
	}
	if title > 0 {
		likeness += titleShare * title / math.Sqrt(own.title*to.title)
	}
	return min(1, likeness), own
}

// recency takes up to a quarter off a ticket, by how many have come since.
func recency(since int) float64 { return 0.75 + 0.25*100/float64(100+since) }
