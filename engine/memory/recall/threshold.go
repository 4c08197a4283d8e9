package recall

import "slices"

// The threshold is the likeness at which words alone are worth the default minScore.
const (
	// How alike two unrelated tickets are depends on the project's templates,
	// vocabulary and size. So automatic recall's threshold is measured on the folder:
	// it is what nine tickets in ten did not reach with any earlier one.
	usualShare                        = 0.9
	lowestThreshold, highestThreshold = 0.3, 0.5
	// fewestToMeasure is the smallest folder whose threshold can be measured.
	fewestToMeasure = 50
	// mostPairs bounds the time that measuring takes.
	mostPairs = 2_000_000
)

// threshold measures the folder, given the length of each entry's vector.
func (c *corpus) threshold(lengths []float64) float64 {
	n := len(c.entries)
	if n < fewestToMeasure {
		return lowestThreshold
	}
	nearest := c.nearest(n-max(min(n/2, mostPairs/n), fewestToMeasure/2), lengths)
	slices.Sort(nearest)
	return min(max(nearest[int(usualShare*float64(len(nearest)))], lowestThreshold), highestThreshold)
}

// posting is an entry that has a word, and the word's share of its vector.
type posting struct {
	entry int32
	share float32
}

// nearest returns, for each entry from first on, its greatest likeness to an
// earlier one. That one is picked by uncommon words, which are few to go
// through and decide any close match, and is then compared in full.
func (c *corpus) nearest(first int, lengths []float64) (nearest []float64) {
	common := int32(max(100, len(c.entries)/20))
	wanted, postings := make([]bool, len(c.holders)), make([][]posting, len(c.holders))
	for _, e := range c.entries[first:] {
		for _, u := range e.uses {
			if id := u.id(); u.count() > 0 && !wanted[id] && c.holders[id] <= common {
				wanted[id], postings[id] = true, make([]posting, 0, c.holders[id])
			}
		}
	}
	sums, scratch := make([]float32, len(c.entries)), make([]use, len(c.holders))
	for i, e := range c.entries {
		for _, u := range e.uses {
			if !wanted[u.id()] || u.count() == 0 {
				continue
			}
			earlier, share := postings[u.id()], float32(c.value(u)/lengths[i])
			postings[u.id()] = append(earlier, posting{int32(i), share})
			if i >= first {
				for _, p := range earlier {
					sums[p.entry] += p.share * share
				}
			}
		}
		if i >= first {
			nearest = append(nearest, c.between(i, closest(sums[:i]), scratch))
			clear(sums)
		}
	}
	return nearest
}

// closest picks from cosines, listed oldest first, the one that is worth most now.
func closest(cosines []float32) (at int) {
	var best float32
	for i, cosine := range slices.Backward(cosines) {
		if cosine <= best {
			continue
		}
		if worth := cosine * float32(recency(len(cosines)-1-i)); worth > best {
			at, best = i, worth
		}
	}
	return at
}

// between is an entry's likeness to an earlier one. It leaves scratch as zeros.
func (c *corpus) between(later, earlier int, scratch []use) float64 {
	t := wording{uses: scratch}
	for _, u := range c.entries[later].uses {
		scratch[u.id()] = u
		t.add(u, c.weights[u.id()], c.value(u))
	}
	likeness, _ := c.likeness(c.entries[earlier], &t)
	for _, u := range c.entries[later].uses {
		scratch[u.id()] = 0
	}
	return likeness * recency(later-1-earlier)
}
