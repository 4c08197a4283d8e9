package checkpoint

import (
	"context"
	"errors"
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
	// Old counts the checkpoints and held commits that DeleteOld may take. It is
	// zero if the large files are enough.
	Old int

	dirs   store.Dirs
	limit  int64
	found  time.Time
	stores []*Store
	large  map[*Store][]looseFile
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
		old, uncounted := s.countUntil(now.Add(-recent))
		if err := errors.Join(err, uncounted); err != nil {
			return Surplus{}, err
		}
		large, p.Old = append(large, files...), p.Old+old
	}
	slices.SortFunc(large, func(a, b looseFile) int { return a.time.Compare(b.time) })
	for _, f := range large {
		p.large[f.store] = append(p.large[f.store], f)
		if excess -= f.size; excess <= 0 {
			p.Old = 0
			break
		}
	}
	return p, nil
}

func (p Surplus) excess() int64 {
	return store.DiskUsage(context.Background(), p.dirs.Checkpoints()) - p.limit
}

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

// DeleteOld halves the age that a checkpoint may have, until the rest fit.
func (p Surplus) DeleteOld(ctx context.Context) error {
	unlock, err := store.Lock(ctx, pruneLock(p.dirs))
	if err != nil {
		return err
	}
	defer unlock()
	// After a failure, going on would delete younger checkpoints to make up for it.
	for age := Retention; err == nil && p.excess() > 0; age = max(age/2, recent) {
		for _, s := range p.stores {
			err = errors.Join(err, s.expire(ctx, p.found, p.found.Add(-age)))
		}
		if age == recent {
			break
		}
	}
	return err
}

// countUntil counts what expire would drop at this cutoff.
func (s *Store) countUntil(cutoff time.Time) (n int, err error) {
	logs, err := s.logs()
	for _, log := range logs {
		for _, c := range log {
			if !c.Time.After(cutoff) {
				n++
			}
		}
	}
	commits, unread := s.heldCommits(0)
	for _, at := range commits {
		if !at.After(cutoff) {
			n++
		}
	}
	return n, errors.Join(err, unread)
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
