// Package fswatch reports changes in folders. Where the system has no
// notifications to spare, it tells its user to look for themselves instead.
package fswatch

import (
	"context"
	"log/slog"
	"sync"
	"time"

	"github.com/fsnotify/fsnotify"
)

// pollEvery paces the empty changes that stand in for notifications.
const pollEvery = 2 * time.Second

// Change is a change to an entry of a watched folder, or to the folder itself.
// An empty Path means that anything may have changed.
type Change struct {
	Path             string
	Created, Removed bool
}

// Watcher watches folders, but not their subfolders. It is safe for concurrent use.
type Watcher struct {
	Changes <-chan Change

	files *fsnotify.Watcher // nil if the system has none to spare
	mu    sync.Mutex
	// missed holds the folders that could not be watched, and poll runs while there are any.
	missed map[string]bool
	poll   *time.Ticker
}

// New returns a watcher that lasts until ctx ends.
func New(ctx context.Context) *Watcher {
	changes := make(chan Change, 256)
	w := &Watcher{Changes: changes, missed: map[string]bool{}, poll: time.NewTicker(pollEvery)}
	w.poll.Stop()
	var events chan fsnotify.Event
	var losses chan error
	if files, err := fsnotify.NewWatcher(); err == nil {
		w.files, events, losses = files, files.Events, files.Errors
		context.AfterFunc(ctx, func() { _ = files.Close() })
	}
	go func() {
		for ctx.Err() == nil {
			var change Change
			select {
			case e := <-events:
				change = Change{e.Name, e.Has(fsnotify.Create), e.Has(fsnotify.Remove | fsnotify.Rename)}
			case lost := <-losses:
				slog.Debug("file events were lost", "error", lost)
			case <-w.poll.C:
			case <-ctx.Done():
			}
			if ctx.Err() == nil {
				select {
				case changes <- change:
				case <-ctx.Done():
				}
			}
		}
	}()
	return w
}

// Add watches a folder. If it cannot, empty changes come until the folder is added or removed.
func (w *Watcher) Add(dir string) { w.mark(dir, w.files == nil || w.files.Add(dir) != nil) }

// Remove stops watching a folder.
func (w *Watcher) Remove(dir string) {
	if w.files != nil {
		_ = w.files.Remove(dir)
	}
	w.mark(dir, false)
}

func (w *Watcher) mark(dir string, missed bool) {
	w.mu.Lock()
	defer w.mu.Unlock()
	if missed && len(w.missed) == 0 {
		w.poll.Reset(pollEvery)
	}
	if missed {
		w.missed[dir] = true
	} else {
		delete(w.missed, dir)
	}
	if len(w.missed) == 0 {
		w.poll.Stop()
	}
}
