package recall

import (
	"maps"
	"math"
	"regexp"
	"slices"
	"strings"
	"sync"

	"jig/engine/memory/ticket"
)

// latest returns the entries to replay. In a very large folder, where each replay
// costs more, they are fewer. The oldest entry has nothing to be put to.
func (c *corpus) latest() []*entry {
	const fewest, most, mostPairs = 100, 200, 1_000_000
	n := len(c.entries)
	return c.entries[max(n-min(max(mostPairs/n, fewest), most), 1):]
}

// history is what the latest tickets would have been sent, had each been put as
// a query to those before it.
type history struct {
	// matches has the strongest few of each replay. named counts those left out
	// because they name an earlier ticket by its key.
	matches [][]points
	named   int
	// tasks counts the replays, each by the share of today's tickets that it could match.
	tasks float64
}

// replay goes back through the latest tickets. norms has the lengths of each entry's vectors.
func (x *Index) replay(p *probe, pattern *regexp.Regexp, norms []wording) (h history) {
	r := replayer{sums: make([]float32, len(p.entries))}
	var listing sync.WaitGroup
	listing.Go(func() { r.postings = newPostings(p, norms) })
	pages := x.readAgain(p.latest(), pattern)
	listing.Wait()
	past, scratch := p.clone(), make([]use, len(p.holders))
	// earlier holds the keys of the entries that the next replay could be sent.
	earlier := map[string]bool{}
	for _, e := range p.entries {
		if p.eligible(e) {
			earlier[strings.ToLower(e.key)] = true
		}
	}
	all := len(earlier)
	for _, page := range slices.Backward(pages) {
		e := past.dropLast()
		delete(earlier, strings.ToLower(e.key))
		if page.text == "" || len(earlier) == 0 {
			continue
		}
		h.tasks += float64(len(earlier)) / float64(all)
		clear(scratch)
		again := newProbe(Query{Text: page.text, Active: e.key, Auto: true, Config: p.Config}, past, p.dictionary, scratch)
		again.takeWords(e)
		again.findExactTerms(page.mentions)
		if slices.ContainsFunc(slices.Collect(maps.Keys(again.named)), func(key string) bool { return earlier[key] }) {
			h.named++
		} else {
			h.matches = append(h.matches, r.strongest(again, e))
		}
	}
	return h
}

// takeWords is findWords for the text of an entry, whose words are already counted.
func (p *probe) takeWords(e *entry) {
	if strings.Contains(p.Text, e.key) {
		p.findWords() // which leaves the key out
		return
	}
	for _, u := range e.uses {
		if u.count() > 0 {
			p.addWord(u)
		}
	}
}

type replayedPage struct {
	text string
	mentions
}

// readAgain reads the entries' pages as queries. They are never shown, so they are not redacted.
func (x *Index) readAgain(entries []*entry, pattern *regexp.Regexp) []replayedPage {
	pages := make([]replayedPage, len(entries))
	ticket.InParallel(len(entries), func(i int) {
		if src, err := x.sourceOf(entries[i], func(text string) (string, error) { return text, nil }); err == nil {
			pages[i] = replayedPage{src.prose(), mentionsIn(src.prose(), pattern)}
		}
	})
	return pages
}

// posting is an entry that has a term, and the term's share of its two vectors.
type posting struct {
	entry        int32
	whole, title float32
}

// newPostings lists, for each term, the entries that have it, oldest first. It
// leaves out common words, which are most of the work and decide no close match.
func newPostings(p *probe, norms []wording) [][]posting {
	common := int32(max(250, len(p.entries)/40))
	wanted, postings := make([]bool, len(p.holders)), make([][]posting, len(p.holders))
	for _, e := range p.latest() {
		for _, u := range e.uses {
			if id := u.id(); !wanted[id] && p.holders[id] <= common {
				wanted[id], postings[id] = true, make([]posting, 0, p.holders[id])
			}
		}
	}
	for i, e := range p.entries {
		if !p.eligible(e) {
			continue
		}
		unit := unitOf(norms[i])
		for _, u := range e.uses {
			if id := u.id(); wanted[id] {
				whole, title := p.shares(u, unit)
				postings[id] = append(postings[id], posting{int32(i), whole, title})
			}
		}
	}
	return postings
}

// unit has the factors that give each of a text's two vectors the length 1.
type unit struct{ whole, title float64 }

func unitOf(w wording) unit { return unit{1 / math.Sqrt(w.whole), 1 / math.Sqrt(w.title)} }

// shares returns a word's part in the two vectors of a text.
func (c *corpus) shares(u use, by unit) (whole, title float32) {
	if u.count() > 0 {
		whole = float32(c.value(u) * by.whole)
	}
	if u.titled() {
		title = float32(c.weights[u.id()] * by.title)
	}
	return whole, title
}

// replayer finds the strongest matches of one replay after another, without reading
// every entry for each.
type replayer struct {
	postings [][]posting
	sums     []float32
}

// strongest scores in full the entry that is closest by uncommon words, and the
// latest few that have each exact term. The probe was made from the page of from.
func (r *replayer) strongest(p *probe, from *entry) (found []points) {
	const newest = 3
	sums := r.sums[:len(p.entries)]
	clear(sums)
	unit := unitOf(p.wording)
	for _, u := range from.uses {
		whole, title := p.shares(p.wording.uses[u.id()], unit)
		for _, other := range r.before(u.id(), len(sums)) {
			sums[other.entry] += (1-titleShare)*whole*other.whole + titleShare*title*other.title
		}
	}
	candidates := []int{closest(sums)}
	for id := range p.exact {
		holders := r.before(id, len(sums))
		for _, other := range holders[max(len(holders)-newest, 0):] {
			candidates = append(candidates, int(other.entry))
		}
	}
	slices.Sort(candidates)
	for _, i := range slices.Compact(candidates) {
		// Its other words still have the weights of a larger folder.
		for _, u := range p.entries[i].uses {
			if id := u.id(); p.wording.uses[id] == 0 {
				p.weights[id] = p.weight(p.holders[id])
			}
		}
		if m, _ := p.match(i); p.admissible(m) {
			found = append(found, m.points)
		}
	}
	return found
}

// before returns a term's postings among the first n entries. Replays go back in
// time, so the later ones are dropped for good.
func (r *replayer) before(id uint32, n int) []posting {
	list := r.postings[id]
	for len(list) > 0 && int(list[len(list)-1].entry) >= n {
		list = list[:len(list)-1]
	}
	r.postings[id] = list
	return list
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
