// Package recall finds the earlier tickets that bear on a new one.
//
// An Index holds the terms of each ticket's card or, where it has no valid one,
// of its notes. Two files in the tickets folder cache them, so that opening an
// index reads only the pages that changed. The caches hold no prose: a hit is
// read from its page, and a damaged cache can only cost time.
package recall

import (
	"cmp"
	"errors"
	"io/fs"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"jig/engine/memory/ticket"
	"jig/engine/memory/ticket/page"
)

// Index is a tickets folder, ready to search. It is safe for concurrent use.
type Index struct {
	folder ticket.Folder
	redact ticket.Redact

	words        dictionary
	cards, notes pageCache
	// entries has one for each ticket that says anything, oldest first.
	entries []*entry
	faults  []Fault
}

// Fault is a page that recall cannot use, and why.
type Fault struct{ Key, File, Reason string }

// pageCache is what was read from one kind of page, as its cache holds it.
type pageCache struct {
	// page names the page in each ticket, and file the cache in the tickets folder.
	page, file string
	byKey      map[string]*entry
	// saved is false if the cache is no good, or lacks a ticket.
	saved bool
}

// A cache is rewritten once one page in pagesPerEdit has been edited.
// Until then, reading those pages again is quicker.
const pagesPerEdit = 200

// Open reads a tickets folder, which need not exist or be writable, and brings
// its caches up to date. A page that has not changed costs one or two stats.
// Only what redact leaves of a page is indexed or shown.
func Open(folder ticket.Folder, redact ticket.Redact) (*Index, error) {
	x := &Index{
		folder: folder, redact: redact,
		cards: pageCache{page: page.CardFile, file: ".cards.json"},
		notes: pageCache{page: page.NotesFile, file: ".notes.json"},
	}
	dir, err := openFolder(string(folder))
	if errors.Is(err, fs.ErrNotExist) {
		return x, nil
	}
	var pages []pageStat
	if err == nil {
		defer dir.Close()
		var loading sync.WaitGroup
		loading.Go(x.load)
		pages, err = dir.statAll()
		loading.Wait()
	}
	if err != nil {
		return nil, folder.Unreadable(err)
	}
	x.update(dir, &x.notes, x.update(dir, &x.cards, pages))
	slices.SortFunc(x.entries, olderFirst)
	slices.SortFunc(x.faults, func(a, b Fault) int { return cmp.Or(cmp.Compare(a.Key, b.Key), cmp.Compare(a.File, b.File)) })
	return x, nil
}

// update brings a cache up to date with the pages of these tickets. It returns
// the tickets that have nothing to search in that kind of page.
func (x *Index) update(dir folder, cache *pageCache, tickets []pageStat) (rest []pageStat) {
	found, failures := make([]*entry, len(tickets)), make([]error, len(tickets))
	var adding sync.Mutex
	ticket.InParallel(len(tickets), func(i int) { found[i], failures[i] = x.current(dir, cache, tickets[i], &adding) })
	byKey, reread := make(map[string]*entry, len(cache.byKey)), 0
	for i, e := range found {
		switch {
		case e != nil && e.fault != "":
			x.faults = append(x.faults, Fault{e.key, cache.page, e.fault})
		case failures[i] != nil:
			x.faults = append(x.faults, Fault{tickets[i].key, cache.page, failures[i].Error()})
		}
		if e != nil {
			old := cache.byKey[e.key]
			byKey[e.key] = e
			cache.saved = cache.saved && old != nil
			if e != old {
				reread++
			}
		}
		if e != nil && len(e.uses) > 0 {
			x.entries = append(x.entries, e)
		} else {
			rest = append(rest, tickets[i])
		}
	}
	if !cache.saved || reread > len(byKey)/pagesPerEdit || len(byKey) != len(cache.byKey) {
		// Processes need no lock: each writes a whole cache that is true for the
		// stamps in it. One that cannot be written only makes the next Open slower.
		_ = save(filepath.Join(string(x.folder), cache.file), byKey, &x.words)
	}
	return rest
}

// current returns the entry for a ticket's page, or nil if there is no such
// page. It reads the page only if the cached entry is out of date.
func (x *Index) current(dir folder, cache *pageCache, t pageStat, adding *sync.Mutex) (*entry, error) {
	if t.page != cache.page {
		if cache == &x.cards {
			return nil, nil
		}
		t = dir.stat(t.key, cache.page) // its card was no good
	}
	if old := cache.byKey[t.key]; t.err == nil && old != nil && old.stamp == t.stamp {
		return old, nil
	}
	var src source
	if t.err == nil {
		src, t.err = x.source(t.key, cache.page, t.stamp, x.redact)
	}
	if errors.Is(t.err, fs.ErrNotExist) {
		return nil, nil
	} else if t.err != nil {
		return nil, t.err
	}
	counted := src.terms()
	adding.Lock()
	defer adding.Unlock()
	return &entry{key: t.key, card: src.isCard, stamp: t.stamp, date: src.date.Unix(), fault: src.fault, uses: x.words.uses(counted)}, nil
}

// olderFirst orders by day, then by key as a tracker counts: ENG-9 before ENG-10.
func olderFirst(a, b *entry) int {
	const day = 24 * 60 * 60
	if order := cmp.Or(cmp.Compare(a.date/day, b.date/day), cmp.Compare(len(a.key), len(b.key))); order != 0 {
		return order
	}
	return strings.Compare(a.key, b.key)
}
