package checkpoint

import (
	"errors"
	"os"
	"strings"
	"time"

	"jig/engine/sys/fspath"
	"jig/engine/sys/store"
)

const pinExtension = ".pin"

// pin keeps objects that are in no checkpoint, for as long as a worktree is there and for Retention afterwards.
type pin struct {
	V        int      `json:"v"`
	Worktree string   `json:"worktree"`
	Objects  []string `json:"objects"`
	// Gone is when a pruning first missed the worktree.
	Gone time.Time `json:"gone,omitzero"`
}

// Pin keeps trees and commits from being pruned, in place of those that the
// worker pinned before. Call it inside the Read that made them.
func (w *Worker) Pin(objects ...string) error {
	return store.WriteJSON(w.file(pinExtension), pin{V: formatVersion, Worktree: w.root, Objects: objects})
}

// pins reads every worker's pin, by its file.
func (s *Store) pins() (map[string]pin, error) {
	all := map[string]pin{}
	entries, err := os.ReadDir(s.path("workers"))
	for _, entry := range entries {
		if file := s.path("workers", entry.Name()); strings.HasSuffix(file, pinExtension) {
			var p pin
			err = errors.Join(err, store.ReadJSON(file, formatVersion, &p))
			all[file] = p
		}
	}
	return all, err
}

// expirePins drops those whose worktree has been gone for Retention, and counts the rest.
func (s *Store) expirePins(now time.Time) (left int, err error) {
	all, err := s.pins()
	if err != nil {
		return 0, err
	}
	for file, p := range all {
		switch there, missed := fspath.Exists(p.Worktree), !p.Gone.IsZero(); {
		case there && missed:
			p.Gone = time.Time{}
			err = errors.Join(err, store.WriteJSON(file, p))
		case !there && !missed:
			p.Gone = time.Now().UTC()
			err = errors.Join(err, store.WriteJSON(file, p))
		case missed && now.Sub(p.Gone) > Retention:
			err = errors.Join(err, os.WriteFile(s.path(sweepFile), nil, 0o600), os.Remove(file))
			continue
		}
		left++
	}
	return left, err
}
