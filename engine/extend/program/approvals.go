package program

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"time"

	"jig/engine/sys/store"
)

// Approvals is a folder of approved fingerprints: one for each folder of tools
// and working directory. It must be where no agent can write.
type Approvals string

func (a Approvals) of(folder string) string {
	return filepath.Join(string(a), store.ShortHash(folder, 32))
}

func (a Approvals) file(folder, dir string) string {
	return filepath.Join(a.of(folder), store.ShortHash(dir, 32)+".json")
}

// Save remembers an approval, in place of the last one for the same place.
func (a Approvals) Save(f Fingerprint) error { return store.WriteJSON(a.file(f.Folder, f.Dir), f) }

// Find returns what was approved for a folder in a directory. Failing that, it
// returns the folder's newest approval, so that a refusal can name the directory
// that it is for; and failing that, the zero Fingerprint.
func (a Approvals) Find(folder, dir string) (f Fingerprint, err error) {
	if err = store.ReadJSON(a.file(folder, dir), version, &f); errors.Is(err, fs.ErrNotExist) {
		err = store.ReadJSON(a.newest(folder), version, &f)
	}
	switch {
	case errors.Is(err, fs.ErrNotExist):
		return Fingerprint{}, nil
	case err != nil:
		return Fingerprint{}, err
	}
	return f, nil
}

func (a Approvals) newest(folder string) (path string) {
	var latest time.Time
	entries, _ := os.ReadDir(a.of(folder))
	for _, entry := range entries {
		if info, err := entry.Info(); err == nil && filepath.Ext(entry.Name()) == ".json" && info.ModTime().After(latest) {
			path, latest = filepath.Join(a.of(folder), entry.Name()), info.ModTime()
		}
	}
	return path
}

// Forget revokes every approval.
func (a Approvals) Forget() error { return os.RemoveAll(string(a)) }
