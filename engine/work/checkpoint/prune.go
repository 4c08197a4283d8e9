package checkpoint

import (
	"context"
	"errors"
	"os"
	"path/filepath"
	"time"

	"jig/engine/sys/fspath"
	"jig/engine/sys/git"
	"jig/engine/sys/store"
)

// room returns how much more the stores can take.
func (w *Worker) room() int64 {
	return int64(w.limits.TotalMB)<<20 - store.DiskUsage(context.Background(), filepath.Dir(w.dir))
}

func pruneLock(dirs store.Dirs) string { return filepath.Join(dirs.Checkpoints(), "prune.lock") }

// Prune deletes the checkpoints that are older than Retention, and no others
// however little room there is. A person can delete a Surplus.
func Prune(ctx context.Context, dirs store.Dirs, g *git.Client, now time.Time) error {
	if !fspath.Exists(dirs.Checkpoints()) || store.Held(pruneLock(dirs)) {
		return nil
	}
	unlock, err := store.Lock(ctx, pruneLock(dirs))
	if err != nil {
		return err
	}
	defer unlock()
	stores, err := allStores(dirs, g)
	for _, s := range stores {
		err = errors.Join(err, s.expire(ctx, now, now.Add(-Retention)))
	}
	return err
}

func allStores(dirs store.Dirs, g *git.Client) (stores []*Store, err error) {
	entries, err := os.ReadDir(dirs.Checkpoints())
	for _, entry := range entries {
		var whose storeInfo
		dir := filepath.Join(dirs.Checkpoints(), entry.Name())
		if entry.IsDir() && store.ReadJSON(filepath.Join(dir, "store.json"), formatVersion, &whose) == nil {
			stores = append(stores, at(dir, g, dirs.Follow(whose.Repo)))
		}
	}
	return stores, err
}

// looseFile is an object that is stored in a file of its own.
type looseFile struct {
	store *Store
	id    string
	size  int64
	time  time.Time
}

func (s *Store) looseFiles() (all []looseFile) {
	dirs, _ := os.ReadDir(s.path("objects"))
	for _, dir := range dirs {
		if len(dir.Name()) != 2 {
			continue
		}
		entries, _ := os.ReadDir(s.path("objects", dir.Name()))
		for _, entry := range entries {
			if info, err := entry.Info(); err == nil {
				all = append(all, looseFile{s, dir.Name() + entry.Name(), info.Size(), info.ModTime()})
			}
		}
	}
	return all
}
