package watch

import (
	"cmp"
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"time"

	"golang.org/x/sys/unix"

	"jig/engine/sys/fspath"
	"jig/engine/sys/store"
	"jig/models"
)

const (
	version   = 1
	idLetters = "0123456789abcdefghjkmnpqrstvwxyz"
	idLength  = 8
	// A finished watch is listed for a day, and deleted after a week.
	listedFor, keptFor = 24 * time.Hour, 7 * 24 * time.Hour
	lockPatience       = 30 * time.Second
)

// ErrUnknown reports a watch that does not exist.
var ErrUnknown = errors.New("there is no such watch; `jig watch list` shows the ids")

// Store is the watches of one state folder. It is safe for concurrent use.
type Store struct {
	State string

	mu sync.Mutex
	// read caches the watches, so that All reads only the files that have changed.
	read map[string]cachedWatch
}

type cachedWatch struct {
	stamp fspath.Stamp
	watch models.Watch
}

func (s *Store) dir() string           { return filepath.Join(s.State, "watches") }
func (s *Store) file(id string) string { return filepath.Join(s.dir(), id+".json") }

// ValidID reports whether id has the shape of a watch's.
func ValidID(id string) bool { return len(id) == idLength && strings.Trim(id, idLetters) == "" }

// idOf reports whether a file's name is a watch's.
func idOf(name string) (string, bool) {
	id, ok := strings.CutSuffix(filepath.Base(name), ".json")
	return id, ok && ValidID(id)
}

func (s *Store) lock(ctx context.Context, name string) (unlock func(), err error) {
	dir := filepath.Join(s.State, "locks")
	if err := store.MakeDir(dir); err != nil {
		return nil, err
	}
	ctx, cancel := context.WithTimeout(ctx, lockPatience)
	defer cancel()
	return store.Lock(ctx, filepath.Join(dir, "watch-"+name))
}

// Writable is false in a sandbox.
func (s *Store) Writable() bool { return unix.Access(s.State, unix.W_OK) == nil }

// Add stores a new watch, and returns it with its id.
func (s *Store) Add(w models.Watch) (models.Watch, error) {
	for {
		id := make([]byte, idLength)
		_, _ = rand.Read(id)
		for i, b := range id {
			id[i] = idLetters[int(b)%len(idLetters)]
		}
		w.V, w.ID = version, string(id)
		if _, err := os.Lstat(s.file(w.ID)); err != nil {
			return w, store.WriteJSON(s.file(w.ID), w)
		}
	}
}

// Get reads one watch.
func (s *Store) Get(id string) (w models.Watch, err error) {
	if !ValidID(id) {
		return w, ErrUnknown
	}
	switch err := store.ReadJSON(s.file(id), version, &w); {
	case errors.Is(err, fs.ErrNotExist):
		return w, ErrUnknown
	case err != nil:
		return w, err
	case w.ID != id || w.Kind == "" || w.Deadline.IsZero() || !slices.Contains([]models.WatchStatus{models.WatchOpen, models.WatchPaused, models.WatchFinished}, w.Status):
		return w, fmt.Errorf("%s is not a whole watch; mend it or move it away", s.file(id))
	}
	return w, nil
}

// All returns the watches, oldest first. One that cannot be read is reported
// and left, and does not hide the others.
func (s *Store) All() ([]models.Watch, error) {
	entries, err := os.ReadDir(s.dir())
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return nil, err
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	all, known := make([]models.Watch, 0, len(entries)), s.read
	s.read = make(map[string]cachedWatch, len(entries))
	var problems []error
	for _, entry := range entries {
		id, ok := idOf(entry.Name())
		now, err := fspath.StampOf(s.file(id))
		if !ok || err != nil {
			continue
		}
		c := known[id]
		if c.stamp != now {
			c.watch, err = s.Get(id)
		}
		if err == nil {
			all, s.read[id] = append(all, c.watch), cachedWatch{now, c.watch}
		} else if !errors.Is(err, ErrUnknown) {
			problems = append(problems, err)
		}
	}
	slices.SortFunc(all, func(a, b models.Watch) int { return cmp.Or(a.Created.Compare(b.Created), strings.Compare(a.ID, b.ID)) })
	return all, errors.Join(problems...)
}

// List returns what a person is shown: paused watches, open ones, and then
// those that finished in the last day, the latest first.
func (s *Store) List(kinds Kinds) ([]models.Watch, error) {
	all, err := s.All()
	all = slices.DeleteFunc(all, func(w models.Watch) bool { return !Listed(w) })
	for i := range all {
		all[i] = kinds.Shown(all[i])
	}
	Arrange(all)
	return all, err
}

// Listed is false for a watch that finished over a day ago.
func Listed(w models.Watch) bool {
	return w.Status != models.WatchFinished || time.Since(w.Halted) <= listedFor
}

// Arrange puts watches in the order of List.
func Arrange(all []models.Watch) {
	order := []models.WatchStatus{models.WatchPaused, models.WatchWaiting, models.WatchOpen, models.WatchFinished}
	slices.SortStableFunc(all, func(a, b models.Watch) int {
		return cmp.Or(slices.Index(order, a.Status)-slices.Index(order, b.Status), b.Halted.Compare(a.Halted), a.Created.Compare(b.Created), strings.Compare(a.ID, b.ID))
	})
}

// Shown gives a watch of an unknown kind the status that says so.
func (ks Kinds) Shown(w models.Watch) models.Watch {
	if w.Status != models.WatchFinished && ks.Find(w.Kind) == nil {
		w.Status, w.Problem = models.WatchWaiting, fmt.Sprintf("It is waiting for its plugin: nothing installed has the kind %q.", w.Kind)
	}
	return w
}

// change rewrites a watch from what its file holds under the lock, so that no
// writer undoes another. An error from edit leaves it as it was.
func (s *Store) change(ctx context.Context, id string, edit func(*models.Watch) error) error {
	if !ValidID(id) {
		return ErrUnknown
	}
	unlock, err := s.lock(ctx, id[:1]) // a few locks serve all watches, so none need ever be deleted
	if err != nil {
		return err
	}
	defer unlock()
	w, err := s.Get(id)
	if err == nil {
		err = edit(&w)
	}
	if err != nil {
		return err
	}
	return store.WriteJSON(s.file(id), w)
}

// Act is something that can be done to a watch that has not finished.
type Act string

// The acts. Resume and PollNow both resume a paused watch, and poll an open one.
const (
	Stop    Act = "stop"
	Resume  Act = "resume"
	PollNow Act = "poll"
)

// Do acts on a watch. Stopping one sends no message.
func (s *Store) Do(ctx context.Context, id string, act Act) error {
	return s.change(ctx, id, func(w *models.Watch) error {
		now := time.Now().UTC()
		switch {
		case w.Status == models.WatchFinished:
			return fmt.Errorf("watch %s has finished already (%s)", id, w.Outcome)
		case act == Stop:
			finish(w, now, models.WatchStopped)
			w.Untold = nil
		case w.Status == models.WatchPaused:
			resume(w, now)
		default:
			w.Next = now
		}
		return nil
	})
}
