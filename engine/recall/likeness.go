package recall

import "math"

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
	byHolders := make([]float64, len(entries)+1)
	for n := 1; n < len(byHolders); n++ {
		byHolders[n] = c.weight(int32(n))
	}
	for id, n := range c.holders {
		c.weights[id] = byHolders[min(int(n), len(entries))]
	}
	for n := 1; n <= mostUses; n++ {
		c.often[n] = 1 + math.Log(float64(n))
	}
	return c
}

func (c *corpus) weight(holders int32) float64 {
	return math.Log(float64(len(c.entries)+unseen) / float64(holders))
}

// rarity is 1 for a term that one entry has, and near 0 if nearly all do.
func (c *corpus) rarity(id uint32) float64 { return c.weight(max(c.holders[id], 1)) / c.weight(1) }

// value is what a use adds to its entry's vector: nothing, unless it is a word.
func (c *corpus) value(u use) float64 { return c.often[u.count()] * c.weights[u.id()] }

// cosine compares an entry with a vector of length 1, and returns the length of
// the entry's own.
func (c *corpus) cosine(e *entry, vector []float64) (cosine, length float64) {
	var dot, squares float64
	for _, u := range e.uses {
		value := c.value(u)
		dot, squares = dot+value*vector[u.id()], squares+value*value
	}
	if length = math.Sqrt(squares); dot == 0 {
		return 0, length
	}
	return min(1, dot/length), length
}

// recency takes up to a quarter off a ticket, by how many have come since.
func recency(since int) float64 { return 0.75 + 0.25*100/float64(100+since) }
