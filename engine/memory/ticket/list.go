package ticket

import (
	"cmp"
	"errors"
	"io/fs"
	"maps"
	"os"
	"runtime"
	"slices"
	"strings"
	"sync"

	"jig/engine/memory/recall/terms"
	"jig/engine/memory/ticket/page"
	"jig/models"
)

const (
	// titleRead is how far into the notes a list looks for Now.
	titleRead    = 16 << 10
	longestTitle = 200
)

// Holders returns the names of the workers that have each key active.
type Holders func() map[string][]string

// List returns every ticket: those with workers first, then the last changed.
func (f Folder) List(holders Holders) ([]models.Ticket, error) {
	rows, err := f.rows()
	return arrange(rows, holders()), err
}

func (f Folder) rows() (map[string]models.Ticket, error) {
	entries, err := os.ReadDir(string(f))
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return nil, f.Unreadable(err)
	}
	read := make([]models.Ticket, len(entries))
	InParallel(len(entries), func(i int) { read[i], _ = f.row(entries[i].Name()) })
	rows := make(map[string]models.Ticket, len(read))
	for _, row := range read {
		if row.Key != "" {
			rows[row.Key] = row
		}
	}
	return rows, nil
}

func (f Folder) row(key string) (row models.Ticket, ok bool) {
	t, err := f.At(key)
	if err == nil {
		err = t.in(func(d dir) error {
			row = d.row(key)
			return nil
		})
	}
	return row, err == nil
}

// row goes by the card unless the notes have changed since, as after reopening.
// What cannot be read has no title; Detail says why.
func (d dir) row(key string) models.Ticket {
	notes, _ := d.stat(page.NotesFile)
	card, closed := d.stat(page.CardFile)
	row := models.Ticket{Key: key, Changed: notes.changed, Card: closed}
	if closed && !card.changed.Before(notes.changed) {
		// The sections alone, since YAML for each of thousands of cards is slow.
		data, _ := d.head(page.CardFile, page.MaxCard+1)
		read, _ := page.ReadDraft(data)
		row.Changed = card.changed
		row.Now, _, _ = strings.Cut(read.Problem, "\n")
	}
	if row.Now == "" {
		data, _ := d.head(page.NotesFile, titleRead)
		row.Now = page.ReadNotes(data).Title()
	}
	// A substring would keep the whole file in memory.
	row.Now = strings.Clone(terms.Shorten(row.Now, longestTitle))
	return row
}

func arrange(rows map[string]models.Ticket, holders map[string][]string) []models.Ticket {
	all := slices.AppendSeq(make([]models.Ticket, 0, len(rows)), maps.Values(rows))
	for i := range all {
		all[i].Workers = append([]string{}, holders[all[i].Key]...)
	}
	slices.SortFunc(all, func(a, b models.Ticket) int {
		return cmp.Or(min(len(b.Workers), 1)-min(len(a.Workers), 1), b.Changed.Compare(a.Changed), strings.Compare(a.Key, b.Key))
	})
	return all
}

// InParallel calls do with each number below n on a few goroutines, and waits
// for them. It is for reading a file in each of thousands of tickets.
func InParallel(n int, do func(i int)) {
	var wg sync.WaitGroup
	workers := min(max(runtime.GOMAXPROCS(0), 4), 8)
	for w := range workers {
		wg.Go(func() {
			for i := w; i < n; i += workers {
				do(i)
			}
		})
	}
	wg.Wait()
}
