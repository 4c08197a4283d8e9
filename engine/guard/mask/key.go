package mask

import (
	"crypto/rand"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"time"

	"jig/engine/sys/store"
)

const (
	keyBytes = 32
	keyDays  = 2
)

func keyDir(dirs store.Dirs) string { return filepath.Join(dirs.State, "mask") }

// DayKey returns the key for now's UTC day, and makes it if there is none. All
// processes get the same one, however they race.
func DayKey(dirs store.Dirs, now time.Time) ([]byte, error) {
	path := filepath.Join(keyDir(dirs), now.UTC().Format(time.DateOnly)+".key")
	key, err := os.ReadFile(path)
	if errors.Is(err, fs.ErrNotExist) {
		if err = makeKey(path); err == nil {
			_ = Prune(dirs, now) // an old key that stays is no reason to withhold a result
			key, err = os.ReadFile(path)
		}
	}
	if err != nil {
		return nil, fmt.Errorf("cannot get today's masking key: %w", err)
	}
	if len(key) != keyBytes {
		return nil, fmt.Errorf("the masking key %s is damaged; delete it, and jig makes another", path)
	}
	return key, nil
}

// makeKey links a finished file into place. Unlike a rename, that cannot
// replace a key which another process has begun to use.
func makeKey(path string) error {
	key := make([]byte, keyBytes)
	_, _ = rand.Read(key) // it never fails
	draft := path + "." + rand.Text()
	if err := store.WriteFile(draft, key); err != nil {
		return err
	}
	defer os.Remove(draft)
	if err := os.Link(draft, path); !errors.Is(err, fs.ErrExist) {
		return err
	}
	return nil
}

// Prune deletes the keys from before yesterday, after which nobody can test a
// guess against their hashes.
func Prune(dirs store.Dirs, now time.Time) error {
	entries, err := os.ReadDir(keyDir(dirs))
	if errors.Is(err, fs.ErrNotExist) {
		return nil
	}
	for _, entry := range entries {
		day, notOurs := time.Parse(time.DateOnly, upTo(entry.Name(), len(time.DateOnly)))
		if notOurs != nil || now.Before(day.AddDate(0, 0, keyDays)) {
			continue
		}
		if failed := os.Remove(filepath.Join(keyDir(dirs), entry.Name())); !errors.Is(failed, fs.ErrNotExist) {
			err = errors.Join(err, failed)
		}
	}
	return err
}
