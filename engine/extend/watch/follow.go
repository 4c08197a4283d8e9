package watch

import (
	"context"
	"log/slog"
	"time"

	"github.com/fsnotify/fsnotify"

	"jig/engine/sys/store"
)

// rescanEvery paces reading the folder while it sends no notifications.
const rescanEvery = 2 * time.Second

// Follow sends the id of each watch that changes from now until ctx ends, or ""
// when any may have.
func (s *Store) Follow(ctx context.Context) <-chan string {
	changes := make(chan string, 256)
	files := s.subscribe()
	go func() {
		for ctx.Err() == nil {
			if files != nil {
				s.relay(ctx, files, changes)
				_ = files.Close()
			}
			select {
			case <-ctx.Done():
				return
			case <-time.After(rescanEvery):
			}
			files = s.subscribe()
			send(ctx, changes, "")
		}
		if files != nil {
			_ = files.Close()
		}
	}()
	return changes
}

// subscribe returns nil if the machine has no notifications to spare.
func (s *Store) subscribe() *fsnotify.Watcher {
	files, err := fsnotify.NewWatcher()
	if err == nil && (store.MakeDir(s.dir()) != nil || files.Add(s.dir()) != nil) {
		_ = files.Close()
		return nil
	}
	return files
}

// relay returns when notifications were lost, or the folder has gone.
func (s *Store) relay(ctx context.Context, files *fsnotify.Watcher, changes chan<- string) {
	for {
		select {
		case <-ctx.Done():
			return
		case err := <-files.Errors:
			slog.Debug("file notifications were lost", "error", err)
			return
		case event := <-files.Events:
			if id, ok := idOf(event.Name); ok {
				send(ctx, changes, id)
			} else if event.Name == s.dir() {
				return
			}
		}
	}
}

func send(ctx context.Context, changes chan<- string, id string) {
	select {
	case changes <- id:
	case <-ctx.Done():
	}
}
