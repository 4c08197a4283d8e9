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

// length is that of an entry's vector of weighted words.
func (c *corpus) length(e *entry) float64 {
	sum := 0.0
	for _, u := range e.uses {
		w := c.often[u.count()] * c.weights[u.id()]
		sum += w * w
	}
	return math.Sqrt(sum)
}

// recency takes up to a quarter off a ticket, by how many have come since.
func recency(since int) float64 { return 0.75 + 0.25*100/float64(100+since) }

// The bar is the likeness at which words alone are worth the default minScore.
const (
	// How alike two unrelated tickets are depends on the project's templates,
	// vocabulary and size. So automatic recall's bar is measured on the folder:
	// it is what nine tickets in ten did not reach with any earlier one.
	usualShare            = 0.9
	lowestBar, highestBar = 0.3, 0.5
	// fewestToMeasure is the smallest folder whose bar can be measured.
	fewestToMeasure = 50
	// mostPairs bounds the time that measuring takes.
	mostPairs = 2_000_000
)

func (c *corpus) bar() float64 {
	n := len(c.entries)
	if n < fewestToMeasure {
		return lowestBar
	}
	nearest := c.nearest(n - max(min(n/2, mostPairs/n), fewestToMeasure/2))
	slices.Sort(nearest)
	return min(max(nearest[int(usualShare*float64(len(nearest)))], lowestBar), highestBar)
}

// nearest returns, for each entry from first on, its greatest likeness to an
// earlier one.
func (c *corpus) nearest(first int) (nearest []float64) {
	type posting struct {
		entry  int32
		weight float32
	}
	// Only the words of the entries being measured need postings.
	postings := make([][]posting, len(c.holders))
	for _, e := range c.entries[first:] {
		for _, u := range e.uses {
			if u.count() > 0 && postings[u.id()] == nil {
				postings[u.id()] = make([]posting, 0, c.holders[u.id()])
			}
		}
	}
	sums := make([]float32, len(c.entries))
	for i, e := range c.entries {
		length := c.length(e)
		for _, u := range e.uses {
			earlier := postings[u.id()]
			if earlier == nil || u.count() == 0 {
				continue
			}
			weight := float32(c.often[u.count()] * c.weights[u.id()] / length)
			if postings[u.id()] = append(earlier, posting{int32(i), weight}); i >= first {
				for _, p := range earlier {
					sums[p.entry] += p.weight * weight
				}
			}
		}
		if i >= first {
			nearest = append(nearest, greatest(sums[:i]))
			clear(sums)
		}
	}
	return nearest
}

// greatest returns the most that any cosine, listed oldest first, is worth now.
func greatest(cosines []float32) (best float64) {
	for i, cosine := range cosines {
		if float64(cosine) > best {
			best = max(best, float64(cosine)*recency(len(cosines)-1-i))
		}
	}
	return best
}
