package check

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strconv"
	"strings"
	"time"

	"jig/engine/sys/fspath"
	"jig/engine/sys/store"
	"jig/models"
)

const (
	scratchVersion = 1
	// spareScratches is how many folders are kept beyond one for each slot, and scratchLife how long an unused one is.
	spareScratches = 2
	scratchLife    = 7 * 24 * time.Hour
	stateFile      = "state.json"
)

// slots is how many checks run at once, in all repositories together. A test suite uses several cores.
func slots() int { return min(max(runtime.NumCPU()/4, 2), 4) }

// Scratches is the parent of the scratch folders. Among the worktrees, it is out of every worker's reach.
func Scratches(dirs store.Dirs) string { return filepath.Join(dirs.Worktrees(), "_checks") }

// withoutCopies ends the name of a second such parent. Its checks can then have the whole of the first hidden from them.
const withoutCopies = "-without-copies"

// scratch is a folder that one check at a time runs in. Its path stays the same, since build caches go by it.
type scratch struct {
	slot int
	// root holds the files. dir is around it, and holds what no check may write.
	dir, root string
	scratchState
	// tidy is set once the state describes the files. It removes what a check has added to them.
	tidy   func() error
	unlock func()
}

// scratchState is on disk only between runs, so the folder of a run that was killed is never reused.
type scratchState struct {
	V int `json:"v"`
	// Index starts the names of git's index files. A git that outlived its jig knows only another.
	Index string `json:"index"`
	// Rules stands for each repository's attributes and settings, which say how git writes its files.
	Rules map[string]string `json:"rules"`
	// Copies is worktree.Mirror's memory.
	Copies []uint64 `json:"copies,omitempty"`
}

func slotLock(dirs store.Dirs, slot string) string {
	return filepath.Join(dirs.State, "checks", "slot-"+slot+".lock")
}

// claim takes a free slot, and the repository's folder for it in parent. It calls waiting before it waits.
func claim(ctx context.Context, dirs store.Dirs, parent string, repo models.Repo, waiting func()) (*scratch, error) {
	if err := errors.Join(store.MakeDir(filepath.Dir(slotLock(dirs, ""))), store.MakeDir(Scratches(dirs)), store.MakeDir(parent)); err != nil {
		return nil, err
	}
	for ; ; waiting = func() {} {
		for slot := range slots() {
			unlock, err := store.TryLock(slotLock(dirs, strconv.Itoa(slot)))
			if err == nil {
				return openScratch(dirs, fspath.Real(parent), repo, slot, unlock)
			}
			if !errors.Is(err, store.ErrLocked) {
				return nil, err
			}
		}
		waiting()
		select {
		case <-ctx.Done():
			return nil, ctx.Err()
		case <-time.After(100 * time.Millisecond):
		}
	}
}

func openScratch(dirs store.Dirs, parent string, repo models.Repo, slot int, unlock func()) (*scratch, error) {
	s := &scratch{slot: slot, unlock: unlock, dir: filepath.Join(parent, fmt.Sprintf("%s-%d", repoKey(repo), slot))}
	// Some tools name a project after its folder.
	s.root = filepath.Join(s.dir, "files", filepath.Base(repo.Checkout))
	state := filepath.Join(s.dir, stateFile)
	var err error
	if store.ReadJSON(state, scratchVersion, &s.scratchState) == nil && s.Rules != nil && s.reopen() {
		err = os.Remove(state)
	} else {
		s.scratchState = scratchState{V: scratchVersion, Index: rand.Text(), Rules: map[string]string{}}
		err = errors.Join(discard(s.dir), os.MkdirAll(s.root, 0o755))
	}
	if err != nil {
		unlock()
		return nil, fmt.Errorf("make a folder for the check: %w", err)
	}
	evict(dirs, parent, s)
	return s, nil
}

// reopen undoes what a check may have done to the folder itself, and reports whether it could.
func (s *scratch) reopen() bool {
	return fspath.Real(s.root) == s.root && os.Chmod(s.root, 0o755) == nil
}

const discarded = ".discarded-"

// discard first moves a folder, so that whatever still writes there cannot reach the next of its name.
func discard(dir string) error {
	aside := dir + discarded + rand.Text()
	if err := os.Rename(dir, aside); err != nil && fspath.Exists(dir) {
		return err
	}
	_ = store.RemoveAll(aside) // evict tries again
	return nil
}

// release keeps only what makes the next check faster.
func (s *scratch) release() {
	if s.tidy == nil || !s.reopen() || s.tidy() != nil {
		_ = discard(s.dir)
	} else {
		_ = store.WriteUnsynced(filepath.Join(s.dir, stateFile), store.Marshal(s.scratchState)) // else the next run starts anew
	}
	s.unlock()
}

// Expire deletes the scratch folders that no check has used for a week.
func Expire(dirs store.Dirs) {
	evict(dirs, Scratches(dirs), nil)
	evict(dirs, Scratches(dirs)+withoutCopies, nil)
}

// evict deletes the folders that are old or too many, but none that is in use. held is the caller's own, if any.
func evict(dirs store.Dirs, parent string, held *scratch) {
	entries, _ := os.ReadDir(parent)
	used := map[string]time.Time{}
	for _, entry := range entries {
		if strings.Contains(entry.Name(), discarded) {
			_ = store.RemoveAll(filepath.Join(parent, entry.Name()))
		} else if info, err := entry.Info(); err == nil {
			used[entry.Name()] = info.ModTime()
		}
	}
	surplus := allButLatest(used, slots()+spareScratches)
	for _, name := range slices.Sorted(maps.Keys(used)) {
		dir := filepath.Join(parent, name)
		_, slot, _ := strings.Cut(name, "-")
		switch {
		case !slices.Contains(surplus, name) && time.Since(used[name]) < scratchLife || held != nil && dir == held.dir:
		case held != nil && slot == strconv.Itoa(held.slot):
			_ = discard(dir)
		default:
			if unlock, err := store.TryLock(slotLock(dirs, slot)); err == nil {
				_ = discard(dir)
				unlock()
			}
		}
	}
}
