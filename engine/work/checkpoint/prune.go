package checkpoint

import (
	"context"
	"errors"
	"os"
	"path/filepath"
	"slices"
	"time"

	"jig/config"
	"jig/engine/sys/fspath"
	"jig/engine/sys/git"
	"jig/engine/sys/store"
)

const (
	// crowdedFile is there while the stores take more than three quarters of their room.
	crowdedFile = "crowded"
	// recent is how long a checkpoint is kept however little room there is.
	recent = 24 * time.Hour
)

// softLimit is how much the stores may take before the oldest checkpoints go.
func softLimit(limits config.Checkpoints) int64 { return int64(limits.TotalMB) << 20 / 4 * 3 }

// room returns how much more the stores can take.
func (w *Worker) room() int64 {
	all := filepath.Dir(w.dir)
	used := diskUsage(all)
	if used > softLimit(w.limits) {
		_ = os.WriteFile(filepath.Join(all, crowdedFile), nil, 0o600) // if this fails, the daily Prune still runs
	}
	return int64(w.limits.TotalMB)<<20 - used
}

// Crowded reports whether a Prune is due before its day.
func Crowded(dirs store.Dirs) bool {
	return fspath.Exists(filepath.Join(dirs.Checkpoints(), crowdedFile))
}

// Prune deletes the checkpoints that are older than Retention. If room is still
// short, it deletes old copies of large files, and only then old checkpoints,
// so that a database which changes in every turn does not push out saved source code.
func Prune(ctx context.Context, dirs store.Dirs, g *git.Client, limits config.Checkpoints, now time.Time) error {
	if !fspath.Exists(dirs.Checkpoints()) || store.Held(filepath.Join(dirs.Checkpoints(), "prune.lock")) {
		return nil
	}
	unlock, err := store.Lock(ctx, filepath.Join(dirs.Checkpoints(), "prune.lock"))
	if err != nil {
		return err
	}
	defer unlock()
	_ = os.Remove(filepath.Join(dirs.Checkpoints(), crowdedFile))
	stores, err := allStores(dirs, g)
	excess := func() int64 { return diskUsage(dirs.Checkpoints()) - softLimit(limits) }
	for age := Retention; ; age = max(age/2, recent) {
		for _, s := range stores {
			err = errors.Join(err, s.expire(ctx, now, now.Add(-age)))
		}
		if age == Retention && excess() > 0 {
			err = errors.Join(err, deleteLargeFiles(ctx, stores, excess(), now))
		}
		if age == recent || ctx.Err() != nil || excess() <= 0 {
			return err
		}
	}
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

// deleteLargeFiles frees about excess bytes, the oldest first.
func deleteLargeFiles(ctx context.Context, stores []*Store, excess int64, now time.Time) (err error) {
	var large []looseFile
	for _, s := range stores {
		large = append(large, slices.DeleteFunc(s.looseFiles(), func(f looseFile) bool { return f.size <= largeFile })...)
	}
	slices.SortFunc(large, func(a, b looseFile) int { return a.time.Compare(b.time) })
	for len(large) > 0 && excess > 0 && ctx.Err() == nil {
		// As many as would be enough, if no last turn needs any of them.
		batch := map[*Store][]looseFile{}
		for planned := int64(0); len(large) > 0 && planned < excess; large = large[1:] {
			batch[large[0].store] = append(batch[large[0].store], large[0])
			planned += large[0].size
		}
		for s, files := range batch {
			freed, failure := s.deleteUnneeded(ctx, files, now)
			excess -= freed
			err = errors.Join(err, failure)
		}
	}
	return err
}

// deleteUnneeded deletes those of the files that no recent worker's last turn needs.
func (s *Store) deleteUnneeded(ctx context.Context, files []looseFile, now time.Time) (freed int64, err error) {
	unlock, err := store.Lock(ctx, s.path("store.lock"))
	if err != nil {
		return 0, err
	}
	defer unlock()
	logs, err := s.logs()
	if err != nil {
		return 0, err
	}
	var roots []string
	for name, log := range logs {
		if len(log) == 0 || now.Sub(log[len(log)-1].Time) > recent {
			_ = os.Remove(s.path("workers", name+".cache")) // it may name one of them
			continue
		}
		for _, c := range slices.Backward(log) {
			if c.State != nil {
				c.State.Position = Position{} // commits are in packs
			}
			roots = append(roots, c.roots()...)
			if c.Cause == TurnStart {
				break
			}
		}
	}
	needed, err := s.mark(ctx, roots)
	if err != nil {
		return 0, err
	}
	for _, f := range files {
		if !needed[f.id] && os.Remove(s.objects.file(f.id)) == nil {
			freed += f.size
		}
	}
	return freed, nil
}
