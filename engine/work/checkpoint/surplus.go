package checkpoint

import (
	"context"
	"errors"
	"maps"
	"os"
	"slices"
	"time"

	"jig/config"
	"jig/engine/sys/git"
	"jig/engine/sys/store"
)

// recent is how long a checkpoint is kept out of any Surplus.
const recent = 24 * time.Hour

// SoftLimit is how much the stores may take before room counts as short.
func SoftLimit(limits config.Checkpoints) int64 { return int64(limits.TotalMB) << 20 / 4 * 3 }

// Surplus is what would have to go for the stores to fit their SoftLimit. Old
// copies of large files come before any checkpoint, so that a database which
// changes in every turn does not push out saved source code.
type Surplus struct {
	dirs   store.Dirs
	limit  int64
	found  time.Time
	stores []*Store
	large  map[*Store][]looseFile
	// old has the time of all that DeleteOld may take, oldest first.
	old []time.Time
}

// FindSurplus deletes nothing.
func FindSurplus(ctx context.Context, dirs store.Dirs, g *git.Client, limits config.Checkpoints, now time.Time) (Surplus, error) {
	p := Surplus{dirs: dirs, limit: SoftLimit(limits), found: now, large: map[*Store][]looseFile{}}
	excess := p.excess()
	if excess <= 0 {
		return p, nil
	}
	var err error
	if p.stores, err = allStores(dirs, g); err != nil {
		return Surplus{}, err
	}
	var large []looseFile
	for _, s := range p.stores {
		files, err := s.unneeded(ctx, slices.DeleteFunc(s.looseFiles(), func(f looseFile) bool { return f.size <= largeFile }), now)
		old, uncounted := s.timesUntil(now.Add(-recent))
		if err := errors.Join(err, uncounted); err != nil {
			return Surplus{}, err
		}
		large, p.old = append(large, files...), append(p.old, old...)
	}
	slices.SortFunc(p.old, time.Time.Compare)
	slices.SortFunc(large, func(a, b looseFile) int { return a.time.Compare(b.time) })
	for _, f := range large {
		p.large[f.store] = append(p.large[f.store], f)
		if excess -= f.size; excess <= 0 {
			p.old = nil
			break
		}
	}
	return p, nil
}

func (p Surplus) excess() int64 {
	return store.DiskUsage(context.Background(), p.dirs.Checkpoints()) - p.limit
}

// Old counts the checkpoints and held commits that DeleteOld may take. It is zero if the large files are enough.
func (p Surplus) Old() int { return len(p.old) }

// LargeFiles counts what DeleteLargeFiles may take.
func (p Surplus) LargeFiles() (n int, size int64) {
	for _, files := range p.large {
		for _, f := range files {
			n, size = n+1, size+f.size
		}
	}
	return n, size
}

// DeleteLargeFiles spares those that a worker has come to need again.
func (p Surplus) DeleteLargeFiles(ctx context.Context) error {
	unlock, err := store.Lock(ctx, pruneLock(p.dirs))
	if err != nil {
		return err
	}
	defer unlock()
	for s, files := range p.large {
		err = errors.Join(err, s.deleteUnneeded(ctx, files, p.found))
	}
	return err
}

// DeleteOld first frees what no checkpoint needs. Then it deletes the oldest until
// the rest fit, a tenth at a time, since each step packs a store again.
func (p Surplus) DeleteOld(ctx context.Context) error {
	unlock, err := store.Lock(ctx, pruneLock(p.dirs))
	if err != nil {
		return err
	}
	defer unlock()
	for _, s := range p.stores {
		err = errors.Join(err, os.WriteFile(s.path(sweepFile), nil, 0o600))
	}
	const steps = 10
	// After a failure, going on would delete younger checkpoints to make up for it.
	for step := 0; step <= steps && err == nil && p.excess() > 0; step++ {
		var cutoff time.Time
		if n := (len(p.old)*step + steps - 1) / steps; n > 0 {
			cutoff = p.old[n-1]
		}
		for _, s := range p.stores {
			err = errors.Join(err, s.expire(ctx, time.Time{}, cutoff)) // no pin expires, since none was listed
		}
	}
	return err
}

// timesUntil returns the time of all that expire would drop at this cutoff.
func (s *Store) timesUntil(cutoff time.Time) ([]time.Time, error) {
	logs, err := s.logs()
	commits, unread := s.heldCommits(0)
	times := slices.Collect(maps.Values(commits))
	for _, log := range logs {
		times = append(times, savedAt(log)...)
	}
	return slices.DeleteFunc(times, cutoff.Before), errors.Join(err, unread)
}

func isRecent(log []Checkpoint, now time.Time) bool {
	return len(log) > 0 && now.Sub(log[len(log)-1].Time) <= recent
}

// unneeded returns those of the files that no review and no recent worker's last turn needs.
func (s *Store) unneeded(ctx context.Context, files []looseFile, now time.Time) ([]looseFile, error) {
	if len(files) == 0 || store.Lost(s.repo) { // without its repository, git cannot say
		return nil, nil
	}
	logs, err := s.logs()
	pins, unread := s.pins()
	if err := errors.Join(err, unread); err != nil {
		return nil, err
	}
	var roots []string
	for _, p := range pins {
		roots = append(roots, p.Objects...)
	}
	for _, log := range logs {
		if !isRecent(log, now) {
			continue
		}
		whole := false // the cache names the files of the last State, which may be from an earlier turn
		for _, c := range slices.Backward(log) {
			if c.State != nil {
				whole = true
				c.State.Position = Position{} // commits are in packs
			}
			roots = append(roots, c.roots()...)
			if c.Cause == TurnStart && whole {
				break
			}
		}
	}
	needed, err := s.mark(ctx, roots)
	if err != nil {
		return nil, err
	}
	return slices.DeleteFunc(slices.Clone(files), func(f looseFile) bool { return needed[f.id] }), nil
}

func (s *Store) deleteUnneeded(ctx context.Context, files []looseFile, now time.Time) error {
	unlock, err := store.Lock(ctx, s.path("store.lock"))
	if err != nil {
		return err
	}
	defer unlock()
	logs, err := s.logs()
	if err != nil {
		return err
	}
	for name, log := range logs {
		if !isRecent(log, now) {
			_ = os.Remove(s.path("workers", name+".cache")) // it may name one of them
		}
	}
	files, err = s.unneeded(ctx, files, now)
	for _, f := range files {
		err = errors.Join(err, os.RemoveAll(s.objects.file(f.id)))
	}
	return err
}
