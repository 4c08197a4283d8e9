package recall

import (
	"slices"
	"strings"
)

// dictionary numbers terms. It only grows, so an id stays good.
type dictionary struct {
	// terms starts with those of one cache, which are sorted, so that opening
	// an index need not hash them all. The ids of the others are in added.
	terms []string
	added map[string]uint32
}

func (d *dictionary) sorted() int { return len(d.terms) - len(d.added) }

func (d *dictionary) find(term string) (id uint32, ok bool) {
	if id, ok = d.added[term]; ok {
		return id, true
	}
	at, ok := slices.BinarySearch(d.terms[:d.sorted()], term)
	return uint32(at), ok
}

func (d *dictionary) add(term string) uint32 {
	id, ok := d.find(term)
	if !ok {
		if d.added == nil {
			d.added = map[string]uint32{}
		}
		term = strings.Clone(term) // or it would keep its whole page in memory
		id = uint32(len(d.terms))
		d.terms, d.added[term] = append(d.terms, term), id
	}
	return id
}

// addSorted adds distinct terms that are in order, and returns their ids.
func (d *dictionary) addSorted(terms []string) []uint32 {
	ids, first := make([]uint32, len(terms)), len(d.terms) == 0
	if first {
		d.terms = terms
	}
	for i, term := range terms {
		if ids[i] = uint32(i); !first {
			ids[i] = d.add(term)
		}
	}
	return ids
}

// inOrder returns the ids that are marked in used, by the order of their terms.
func (d *dictionary) inOrder(used []bool) []uint32 {
	var late []uint32
	for _, id := range d.added {
		if used[id] {
			late = append(late, id)
		}
	}
	slices.SortFunc(late, func(a, b uint32) int { return strings.Compare(d.terms[a], d.terms[b]) })
	ids := make([]uint32, 0, len(used))
	for id, term := range d.terms[:d.sorted()] {
		for len(late) > 0 && d.terms[late[0]] < term {
			ids, late = append(ids, late[0]), late[1:]
		}
		if used[id] {
			ids = append(ids, uint32(id))
		}
	}
	return append(ids, late...)
}

func (d *dictionary) uses(all []counted) []use {
	uses := make([]use, len(all))
	for i, c := range all {
		uses[i] = c.with(d.add(c.term))
	}
	return uses
}
