package ticket

import (
	"context"
	"maps"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"time"

	"jig/engine/sys/fswatch"
	"jig/engine/sys/store"
	"jig/models"
)

const (
	// followed is how many tickets from the top of the list are watched, which
	// takes in those with workers. Any other is read again when it is chosen.
	followed = 50
	// settle gathers a burst of changes, such as an editor's save, into one view.
	settle = 100 * time.Millisecond
	// mostOnKqueue bounds the tickets folder that macOS can watch, since there
	// that takes a descriptor for each entry.
	mostOnKqueue = 500
)

// follower keeps the list, and reads again only the tickets that changed.
type follower struct {
	folder  Folder
	workers string
	holders Holders
	life    context.Context

	files   *fswatch.Watcher
	watched map[string]bool

	rows  map[string]models.Ticket // nil until all have been read
	stale map[string]bool
	key   string
}

// Follow returns a feed of the tickets that lasts until ctx ends, and costs
// nothing while no file changes. The subfolders of workers hold the choices.
func (f Folder) Follow(ctx context.Context, workers string, holders Holders) models.TicketFeed {
	w := &follower{folder: f, workers: workers, holders: holders, life: ctx, watched: map[string]bool{}, stale: map[string]bool{}}
	w.files = fswatch.New(ctx)
	_, _ = store.MakeDir(string(f)), store.MakeDir(workers) // what is missing cannot be watched; reading says why
	return w.next
}

func (w *follower) next(ctx context.Context, key string) (view models.TicketView, err error) {
	if w.rows != nil && key == w.key {
		if err := w.await(ctx); err != nil {
			return view, err
		}
	}
	if w.rows == nil {
		if w.rows, err = w.folder.rows(); err != nil {
			return view, err
		}
	}
	w.key, w.stale[key] = key, true
	// What changed before its watch began is caught by reading once more.
	for again := true; again; again = w.watch(view.Tickets) {
		holders := w.holders()
		for held := range holders {
			if _, known := w.rows[held]; !known {
				w.stale[held] = true
			}
		}
		for key := range w.stale {
			if row, ok := w.folder.row(key); ok {
				w.rows[key] = row
			} else {
				delete(w.rows, key)
			}
		}
		clear(w.stale)
		view.Tickets = arrange(w.rows, holders)
	}
	if t, err := w.folder.At(key); err == nil {
		if detail, err := t.Detail(); err == nil {
			detail.Workers, view.Detail = w.holders()[key], &detail
		}
	}
	return view, nil
}

// watch brings the watches up to date, and reports whether any is new.
func (w *follower) watch(tickets []models.Ticket) (added bool) {
	root := string(w.folder)
	wanted := map[string]string{w.workers: ""} // each path, with the key of its ticket
	if runtime.GOOS != "darwin" || len(tickets) <= mostOnKqueue {
		wanted[root] = ""
	}
	folders, _ := os.ReadDir(w.workers)
	for _, folder := range folders {
		wanted[filepath.Join(w.workers, folder.Name())] = ""
	}
	for i, t := range tickets {
		if i < followed || t.Key == w.key {
			wanted[filepath.Join(root, t.Key)] = t.Key
		}
		if t.Key == w.key {
			wanted[filepath.Join(root, t.Key, EvidenceDir)] = t.Key
		}
	}
	maps.DeleteFunc(w.watched, func(path string, _ bool) bool {
		_, keep := wanted[path]
		if !keep {
			w.files.Remove(path)
		}
		return !keep
	})
	for path, key := range wanted {
		if info, err := os.Lstat(path); w.watched[path] || err != nil || key != "" && !info.IsDir() {
			continue
		}
		w.files.Add(path)
		w.watched[path], w.stale[key], added = true, true, true
	}
	return added
}

// await returns once something has changed and settled.
func (w *follower) await(ctx context.Context) error {
	var due <-chan time.Time
	for w.life.Err() == nil {
		if due == nil && len(w.stale) > 0 {
			due = time.After(settle)
		}
		select {
		case <-ctx.Done():
			return ctx.Err()
		case <-w.life.Done():
		case change := <-w.files.Changes:
			if change.Path == "" {
				w.rows = nil
				return nil
			}
			w.noticed(change)
		case <-due:
			return nil
		}
	}
	return w.life.Err()
}

func (w *follower) noticed(change fswatch.Change) {
	if change.Removed {
		delete(w.watched, change.Path)
	}
	if strings.HasPrefix(filepath.Base(change.Path), ".") { // caches, and files not yet in place
		return
	}
	if rest, ok := strings.CutPrefix(change.Path, string(w.folder)+"/"); ok {
		key, _, _ := strings.Cut(rest, "/")
		w.stale[key] = true
	} else if filepath.Base(change.Path) == ChoiceFile || filepath.Dir(change.Path) == w.workers {
		w.stale[w.key] = true
	}
}
