package checkpoint

import (
	"context"
	"errors"
	"maps"
	"os"
	"slices"
	"strings"
	"time"

	"jig/engine/sys/store"
)

const (
	// manyPacks is how many may gather, one for each commit, before git is slowed.
	manyPacks = 200
	// sweepFile is there from the time that checkpoints are dropped until their objects are.
	sweepFile = "sweep"
)

// expire drops what is older than cutoff, and frees the objects that only it needed.
func (s *Store) expire(ctx context.Context, now, cutoff time.Time) error {
	empty, err := s.dropLines(ctx, now, cutoff)
	if err != nil || empty {
		return err
	}
	if _, err := os.Stat(s.path(sweepFile)); err != nil && len(s.packFiles()) < 2*manyPacks {
		return nil
	}
	if store.Lost(s.repo) {
		return nil // git cannot say what is needed, so all stays until the last line goes
	}
	if err = s.sweep(ctx); err != nil {
		// Half a pack would keep a full disk full. If a worker is saving, the next pruning takes it.
		if unlock, busy := store.TryLock(s.path("store.lock")); busy == nil {
			s.removeUnfinishedPacks()
			unlock()
		}
	}
	return err
}

// removeUnfinishedPacks deletes what git leaves when it is killed or runs out of
// room. The caller has the store's lock, so nobody is writing one.
func (s *Store) removeUnfinishedPacks() {
	for _, name := range s.packFiles() {
		if strings.HasPrefix(name, "tmp_") {
			_ = os.Remove(s.path("objects", "pack", name)) // the next pruning tries again
		}
	}
}

// savedAt returns the time from which each checkpoint's age counts. That is never
// before the one above it, so a clock that was behind does not shorten its life.
// A time that has yet to come counts only for its own checkpoint.
func savedAt(log []Checkpoint) (times []time.Time) {
	var latest time.Time
	now := time.Now()
	for _, c := range log {
		if c.Time.After(now) {
			times = append(times, c.Time)
			continue
		}
		if c.Time.After(latest) {
			latest = c.Time
		}
		times = append(times, latest)
	}
	return times
}

// logs returns the checkpoints of each worker, by its id.
func (s *Store) logs() (map[string][]Checkpoint, error) {
	logs := map[string][]Checkpoint{}
	entries, err := os.ReadDir(s.path("workers"))
	for _, entry := range entries {
		if id, ok := strings.CutSuffix(entry.Name(), ".jsonl"); ok {
			if logs[id], err = readLog(s.path("workers", entry.Name())); err != nil {
				break
			}
		}
	}
	return logs, err
}

// dropLines shortens the logs. If that leaves nothing, it deletes every object.
func (s *Store) dropLines(ctx context.Context, now, cutoff time.Time) (empty bool, err error) {
	unlock, err := store.Lock(ctx, s.path("store.lock"))
	if err != nil {
		return false, err
	}
	defer unlock()
	s.removeUnfinishedPacks()
	logs, err := s.logs()
	if err != nil {
		return false, err
	}
	commits, err := s.heldCommits(0)
	if err != nil {
		return false, err
	}
	var kept []heldCommit
	for commit, at := range commits {
		if at.After(cutoff) {
			kept = append(kept, heldCommit{formatVersion, commit, at})
		}
	}
	slices.SortFunc(kept, func(a, b heldCommit) int { return a.Time.Compare(b.Time) })
	pinned, err := s.expirePins(now)
	if err != nil {
		return false, err
	}
	empty = len(kept) == 0 && pinned == 0
	if len(kept) < len(commits) {
		err = replaceLog(s, s.path("held.jsonl"), kept)
	}
	for id, log := range logs {
		left, failed := s.dropCheckpoints(id, log, cutoff)
		empty, err = empty && left == 0, errors.Join(err, failed)
	}
	if empty && err == nil {
		// The folder and its lock stay, since another process may be waiting for that.
		err = errors.Join(os.RemoveAll(s.path("store.json")), os.RemoveAll(s.path("objects")), os.RemoveAll(s.path(sweepFile)))
	}
	return empty, err
}

// dropCheckpoints shortens one worker's log, and counts what is left.
func (s *Store) dropCheckpoints(id string, log []Checkpoint, cutoff time.Time) (left int, err error) {
	var kept []Checkpoint
	cached := false // the cache names the objects of the last checkpoint that has a State
	for i, at := range savedAt(log) {
		if at.After(cutoff) {
			kept = append(kept, log[i])
		}
		if log[i].State != nil {
			cached = at.After(cutoff)
		}
	}
	if !cached {
		err = errors.Join(os.RemoveAll(s.path("workers", id+".cache")), os.RemoveAll(s.path("workers", id+".lock")))
	}
	if err == nil && len(kept) < len(log) {
		err = replaceLog(s, s.path("workers", id+".jsonl"), kept)
	}
	return len(kept), err
}

func replaceLog[T any](s *Store, file string, kept []T) error {
	if err := os.WriteFile(s.path(sweepFile), nil, 0o600); err != nil {
		return err
	}
	if len(kept) == 0 {
		return os.Remove(file)
	}
	var data []byte
	for _, value := range kept {
		data = append(append(data, store.Marshal(value)...), '\n')
	}
	return store.WriteFile(file, data)
}

// roots lists the objects that the logs and the pins name.
func (s *Store) roots() (map[string]bool, error) {
	logs, err := s.logs()
	if err != nil {
		return nil, err
	}
	roots := map[string]bool{}
	for _, log := range logs {
		for _, c := range log {
			for _, id := range c.roots() {
				roots[id] = true
			}
		}
	}
	pins, err := s.pins()
	if err != nil {
		return nil, err
	}
	for _, p := range pins {
		for _, id := range p.Objects {
			roots[id] = true
		}
	}
	commits, err := s.heldCommits(0)
	for commit := range commits {
		roots[commit] = true
	}
	return roots, err
}

// mark returns the objects that revs need and the store cannot borrow.
func (s *Store) mark(ctx context.Context, revs []string) (map[string]bool, error) {
	h, err := s.open(ctx)
	if err != nil {
		return nil, err
	}
	ids, err := s.unborrowed(ctx, s.inStore(h), revs)
	needed := make(map[string]bool, len(ids))
	for _, id := range ids {
		needed[id] = true
	}
	return needed, err
}

// sweep packs all that is needed and deletes the rest. Large files stay loose,
// so that they can be deleted one by one. Workers go on saving during the first,
// long pass, and wait only while the second takes in what they have added.
func (s *Store) sweep(ctx context.Context) error {
	seen, needed, packs := map[string]bool{}, map[string]bool{}, map[string]bool{}
	pass := func() error {
		roots, err := s.roots()
		if err != nil {
			return err
		}
		maps.DeleteFunc(roots, func(id string, _ bool) bool { return seen[id] })
		maps.Copy(seen, roots)
		found, err := s.mark(ctx, slices.Collect(maps.Keys(roots)))
		if err != nil {
			return err
		}
		maps.DeleteFunc(found, func(id string, _ bool) bool { return needed[id] })
		maps.Copy(needed, found)
		name, err := s.packSmall(ctx, found)
		packs["pack-"+name] = true
		return err
	}
	if err := pass(); err != nil {
		return err
	}
	unlock, err := store.Lock(ctx, s.path("store.lock"))
	if err != nil {
		return err
	}
	defer unlock()
	if err := pass(); err != nil {
		return err
	}
	for _, f := range s.looseFiles() {
		if f.size <= largeFile || !needed[f.id] {
			err = errors.Join(err, os.Remove(s.objects.file(f.id)))
		}
	}
	for _, name := range s.packFiles() {
		if pack, _, _ := strings.Cut(name, "."); !packs[pack] {
			err = errors.Join(err, os.Remove(s.path("objects", "pack", name)))
		}
	}
	// What is left at the top is the unfinished writing of processes that were killed.
	entries, _ := os.ReadDir(s.path("objects"))
	for _, entry := range entries {
		_ = os.Remove(s.path("objects", entry.Name())) // a folder goes only if it is empty
	}
	return errors.Join(err, store.MakeDir(s.path("objects", "pack")), os.RemoveAll(s.path(sweepFile)))
}

// packSmall packs objects, but for large loose ones and those that were deleted to make room.
func (s *Store) packSmall(ctx context.Context, objects map[string]bool) (string, error) {
	for _, f := range s.looseFiles() {
		if f.size > largeFile {
			delete(objects, f.id)
		}
	}
	h, err := s.open(ctx)
	if err != nil {
		return "", err
	}
	ids := slices.Sorted(maps.Keys(objects))
	gone, err := missing(ctx, s.inStore(h), ids)
	if err != nil {
		return "", err
	}
	return pack(ctx, s.inStore(h), s.path("objects"), slices.DeleteFunc(ids, func(id string) bool { return gone[id] }))
}

func (s *Store) packFiles() (names []string) {
	entries, _ := os.ReadDir(s.path("objects", "pack"))
	for _, entry := range entries {
		names = append(names, entry.Name())
	}
	return names
}
