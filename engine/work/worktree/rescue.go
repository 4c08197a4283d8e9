package worktree

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"jig/engine/sys/git"
	"jig/engine/sys/proc"
	"jig/engine/sys/store"
)

// A rescue entry is a folder with these files, and the refs below pinPrefix
// and the folder's name, which keep its commits and staged content from gc.
const (
	entryVersion = 2
	// entryFile is written as draftFile first, and renamed once all is on disk.
	entryFile = "rescue.json"
	draftFile = "draft.json"
	stateFile = "state.json"
	// filesTar holds files of the worktree, and adminTar of its git directory.
	filesTar = "files.tar"
	adminTar = "git.tar"
	// ignoredDir holds the ignored files. They are in filesTar instead if the
	// worktree was on another file system, and in format 1.
	ignoredDir = "ignored"
	// restoringFile says that a restore has begun to make the branch and folder.
	restoringFile = "restoring"
	pinPrefix     = "refs/jig/rescue/"

	keepFor = 30 * 24 * time.Hour
)

// Rescue is what one removal saved.
type Rescue struct {
	Dir     string    `json:"-"`
	Name    string    `json:"name"`
	Tree    Tree      `json:"tree"`
	Removed time.Time `json:"removed"`
}

// entry is the content of entryFile.
type entry struct {
	V int `json:"v"`
	Rescue
	Mark mark `json:"mark"`
	// Admin is the name that the worktree's git directory had.
	Admin string `json:"admin,omitempty"`
	// Folder is set if the folder was there. With no Admin, it was saved whole.
	Folder  bool   `json:"folder"`
	Head    string `json:"head,omitempty"`
	HeadRef string `json:"headRef,omitempty"`
	// Tip is where the branch was, unless it was left in place.
	Tip          string            `json:"tip,omitempty"`
	BranchConfig map[string]string `json:"branchConfig,omitempty"`
	Saved        []string          `json:"saved,omitempty"`
	Dropped      []string          `json:"dropped,omitempty"`
}

// state is the content of stateFile. The lists are bytes, each item ending in
// NUL, because a path need not be valid UTF-8.
type state struct {
	V        int               `json:"v"`
	Keep     map[string][]byte `json:"keep,omitempty"`
	Staged   []byte            `json:"staged,omitempty"`
	Replaced []byte            `json:"replaced,omitempty"`
	Skipped  []byte            `json:"skipWorktree,omitempty"`
	Assumed  []byte            `json:"assumeUnchanged,omitempty"`
	Absent   []byte            `json:"absent,omitempty"`
	Linked   []byte            `json:"linked,omitempty"`
	// Moved holds the paths that go into ignoredDir.
	Moved []byte `json:"moved,omitempty"`
}

func (r Rescue) pins() string { return pinPrefix + filepath.Base(r.Dir) + "/" }

func (r Rescue) ignored() string { return filepath.Join(r.Dir, ignoredDir) }

func (r Rescue) state() (st state, err error) {
	err = store.ReadJSON(filepath.Join(r.Dir, stateFile), entryVersion, &st)
	return st, err
}

// trash returns where the folder and its git directory wait to be emptied.
// Each is on the file system that it comes from, so one rename takes it there.
func (r Rescue) trash() (folder, admin string) {
	name := "jig-removed-" + filepath.Base(r.Dir)
	return filepath.Join(filepath.Dir(rootOf(r.Tree.Path)), "."+name), filepath.Join(r.Tree.Repo.GitDir, name)
}

func (m *Manager) readEntry(dir, file string) (entry, error) {
	var e entry
	err := store.ReadJSON(filepath.Join(dir, file), entryVersion, &e)
	if err == nil && (!filepath.IsAbs(e.Tree.Path) || e.Removed.IsZero()) {
		err = fmt.Errorf("%s is damaged; mend it or move it away", filepath.Join(dir, file))
	}
	if err == nil && m.Follow != nil {
		e.Tree.Repo, e.Tree.Path = m.Follow(e.Tree.Repo, e.Tree.Path)
	}
	e.Dir = dir
	return e, err
}

// entries returns, newest first, the entries whose file of that name can be
// read. A damaged or newer one hides no other, and is never deleted.
func (m *Manager) entries(file string) ([]entry, error) {
	dirs, err := os.ReadDir(m.rescueDir)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return nil, err
	}
	var entries []entry
	for _, dir := range dirs {
		if e, err := m.readEntry(filepath.Join(m.rescueDir, dir.Name()), file); err == nil {
			entries = append(entries, e)
		}
	}
	slices.SortStableFunc(entries, func(a, b entry) int { return b.Removed.Compare(a.Removed) })
	return entries, nil
}

// Rescues lists what can be restored, newest first.
func (m *Manager) Rescues() ([]Rescue, error) {
	entries, err := m.entries(entryFile)
	var rescues []Rescue
	for _, e := range entries {
		rescues = append(rescues, e.Rescue)
	}
	return rescues, err
}

// Forget deletes a rescue entry for good.
func (m *Manager) Forget(ctx context.Context, r Rescue) error {
	if filepath.Dir(r.Dir) != filepath.Clean(m.rescueDir) {
		return fmt.Errorf("%q is not a rescue entry", r.Dir)
	}
	// Without its refs it cannot be restored, so it stops being listed first.
	if err := os.Rename(filepath.Join(r.Dir, entryFile), filepath.Join(r.Dir, draftFile)); err != nil && !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	if git.IsGitDir(r.Tree.Repo.GitDir) {
		h, err := m.open(ctx, r.Tree.Repo)
		if err != nil {
			return err
		}
		deletes, err := h.Text(ctx, "for-each-ref", "--format=delete %(refname)", strings.TrimSuffix(r.pins(), "/"))
		if err == nil && deletes != "" {
			_, err = h.Feed(ctx, deletes+"\n", "update-ref", "--no-deref", "--stdin")
		}
		if err != nil {
			return err
		}
	}
	folder, admin := r.trash()
	// These go first, so that an entry which cannot be deleted is tried again.
	for _, dir := range []string{folder, admin, r.ignored()} {
		if err := store.RemoveAll(dir); err != nil {
			return fmt.Errorf("%w; delete it with `sudo rm -rf %s`", err, proc.Quote(dir))
		}
	}
	return store.RemoveAll(r.Dir)
}

// claim keeps a restore and a deletion of the entry apart, until release is called.
// It locks the folder, which takes no room on a full disk.
func (r Rescue) claim() (release func(), err error) {
	dir, err := os.Open(r.Dir)
	if err != nil {
		return nil, err
	}
	if err := store.LockOpen(int(dir.Fd()), 100*time.Millisecond); errors.Is(err, store.ErrLocked) {
		return nil, errors.Join(fmt.Errorf("another jig is restoring %s, or deleting its rescue; try again", r.Name), dir.Close())
	}
	return func() { _ = dir.Close() }, nil
}

// DeleteRescue is Forget for a rescue that may be wanted. It spares one that
// is being restored, or whose restore was cut short in the last 30 days.
func (m *Manager) DeleteRescue(ctx context.Context, r Rescue, now time.Time) error {
	release, err := r.claim()
	if errors.Is(err, fs.ErrNotExist) {
		return nil
	}
	if err != nil {
		return err
	}
	defer release()
	if r.partlyRestored(now) {
		return fmt.Errorf("%s is partly restored, so its rescue stays; finish with `jig restore %s`", r.Name, proc.Quote(r.Name))
	}
	return m.Forget(ctx, r)
}

func (r Rescue) partlyRestored(now time.Time) bool {
	info, err := os.Lstat(r.restoring())
	if err != nil {
		return !errors.Is(err, fs.ErrNotExist)
	}
	return now.Sub(info.ModTime()) <= keepFor
}

// Prune deletes the entries that are older than 30 days, and those that a
// killed removal left unfinished a day ago or more.
func (m *Manager) Prune(ctx context.Context, now time.Time) error {
	drafts, err := m.entries(draftFile)
	for _, e := range drafts {
		if now.Sub(e.Removed) > 24*time.Hour {
			err = errors.Join(err, m.Forget(ctx, e.Rescue))
		}
	}
	rescues, unlisted := m.Rescues()
	for _, r := range rescues {
		if now.Sub(r.Removed) > keepFor && !r.partlyRestored(now) {
			err = errors.Join(err, m.DeleteRescue(ctx, r, now))
		}
	}
	return errors.Join(err, unlisted)
}
