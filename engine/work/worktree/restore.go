package worktree

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"syscall"

	"jig/engine/sys/fspath"
	"jig/engine/sys/git"
	"jig/engine/sys/store"
)

// draftDir, in the worktree's folder, holds the files until a restore has them all.
const draftDir = ".jig-restoring"

// Restore brings back a removed worktree with its branch, index and files, and
// returns the files of RemoveOptions.Keep. It overwrites nothing, and leaves nothing if it
// fails. If it is killed, calling it again finishes. The caller then forgets
// the entry.
//
// The folder with the ignored files is fetched to beside the worktree's path,
// the other files are written apart and merged into it, and one rename puts it
// in place. So git never writes over an ignored file, and nobody can begin to
// work in half a worktree.
func (m *Manager) Restore(ctx context.Context, r Rescue) (Tree, map[string][]byte, error) {
	release, err := r.claim()
	if err != nil {
		return Tree{}, nil, err
	}
	defer release()
	e, err := m.readEntry(r.Dir, entryFile)
	if err != nil {
		return Tree{}, nil, err
	}
	st, err := e.state()
	if err != nil {
		return Tree{}, nil, err
	}
	s := site{Tree: e.Tree, root: rootOf(e.Tree.Path), mark: mark{Start: e.Tip, Parents: e.Mark.Parents}}
	if !e.Restored() {
		err = m.restore(ctx, s, e, st)
	}
	if err == nil {
		err = s.restoreLinked(e, git.Records(string(st.Linked)))
	}
	if err != nil {
		return Tree{}, nil, err
	}
	return e.Tree, st.Keep, nil
}

// Restored reports whether a restore has put the worktree in place.
func (r Rescue) Restored() bool {
	folder, _ := r.trash()
	noted, _ := os.ReadFile(r.restoring())
	return string(noted) == r.placed() && !fspath.Exists(folder) && fspath.Exists(r.Tree.Path)
}

// placed is what restoringFile holds once only the last rename is left. It
// names the worktree, since another could be made at the same path.
func (r Rescue) placed() string {
	var made mark
	if admin := git.WorktreeDir(r.Tree.Repo, rootOf(r.Tree.Path)); admin != "" {
		_ = store.ReadJSON(filepath.Join(admin, markFile), markVersion, &made)
	}
	return "placed " + made.ID
}

func (r Rescue) restoring() string { return filepath.Join(r.Dir, restoringFile) }

func (m *Manager) restore(ctx context.Context, s site, e entry, st state) (err error) {
	// A folder that had lost its repository comes back without one.
	if !e.Folder || e.Admin != "" {
		if s.repo, err = m.open(ctx, s.Repo); err != nil {
			return fmt.Errorf("%w (the saved files are in %s)", err, e.Dir)
		}
	}
	if err := s.rollBackRestore(ctx, e); err != nil {
		return err
	}
	if fspath.Exists(s.Path) {
		return s.occupied()
	}
	write, err := m.planRestore(ctx, s, e, st)
	if err != nil {
		return err
	}
	kept := git.Records(string(st.Moved))
	err = e.retrieveIgnored(ctx, kept)
	if err == nil {
		err = store.WriteFile(e.restoring(), nil)
	}
	if err == nil {
		err = write(filepath.Join(s.root, draftDir))
	}
	if err == nil {
		err = s.putInPlace(e)
	}
	if err == nil {
		return nil
	}
	if failed := s.rollBackRestore(context.WithoutCancel(ctx), e); failed != nil {
		return errors.Join(err, failed)
	}
	_ = e.storeIgnored(kept) // or the next restore finds it where it is
	removeEmpty(filepath.Dir(s.root), s.mark.Parents-1)
	return err
}

func (s site) occupied() error {
	return fmt.Errorf("%s already exists; move it away, then restore again", s.Path)
}

// planRestore checks that the branch and the worktree can be made. It returns a
// function that makes them, and writes the files into draft.
func (m *Manager) planRestore(ctx context.Context, s site, e entry, st state) (func(draft string) error, error) {
	if s.repo == nil {
		return func(draft string) error {
			return errors.Join(os.MkdirAll(draft, 0o755), unpack(filepath.Join(e.Dir, filesTar), draft, strings.NewReplacer()))
		}, nil
	}
	refs, err := s.repo.Refs(ctx)
	if err != nil {
		return nil, err
	}
	for name := range refs {
		if e.Tip != "" && (strings.HasPrefix(name+"/", s.ref()+"/") || strings.HasPrefix(s.ref(), name+"/")) {
			return nil, fmt.Errorf("the branch %s is in the way; rename it with `git branch -m`, then restore again", git.Short(name))
		}
	}
	commit, err := s.repo.Resolve(ctx, cmp.Or(e.Head, e.Tip, e.Tree.Base)+"^{commit}")
	if err != nil {
		return nil, err
	}
	if commit == "" {
		return nil, fmt.Errorf("the repository no longer has this worker's commits (the saved files are in %s)", e.Dir)
	}
	headRef, err := s.headFor(ctx, e, refs)
	return func(draft string) error {
		return m.build(ctx, s, commit, headRef, func(h *git.Handle) error {
			if err := os.Mkdir(draft, 0o755); err != nil {
				return err
			}
			apart := *h
			apart.Root = draft
			return refill(ctx, &apart, e, st)
		})
	}, cmp.Or(err, checkPath(s.Tree))
}

// putInPlace replaces the worktree's folder with the fetched one, after moving
// all that was written into that.
func (s site) putInPlace(e entry) error {
	folder, _ := e.trash()
	if err := merge(filepath.Join(s.root, draftDir), folder); err != nil {
		return err
	}
	if s.repo != nil {
		if err := os.Rename(filepath.Join(s.root, ".git"), filepath.Join(folder, ".git")); err != nil {
			return err
		}
	}
	if err := store.WriteFile(e.restoring(), []byte(e.placed())); err != nil {
		return err
	}
	// Unlike os.Rename, this replaces an empty folder.
	if err := syscall.Rename(folder, s.root); err != nil {
		return fmt.Errorf("put %s in place: %w", s.Path, err)
	}
	return nil
}

// rollBackRestore removes the folder, git directory and branch that an unfinished
// restore has made. It refuses if someone has put anything else in the folder.
func (s site) rollBackRestore(ctx context.Context, e entry) error {
	if !fspath.Exists(e.restoring()) {
		return nil
	}
	entries, err := os.ReadDir(s.root)
	foreign := func(entry fs.DirEntry) bool {
		return entry.Name() != draftDir && (entry.Name() != ".git" || entry.IsDir())
	}
	if err != nil && !errors.Is(err, fs.ErrNotExist) || slices.ContainsFunc(entries, foreign) {
		return s.occupied()
	}
	s.admin = git.WorktreeDir(s.Repo, s.root)
	if err := s.discard(ctx); err != nil {
		return err
	}
	return os.Remove(e.restoring())
}

// headFor returns the branch to put HEAD on. A branch that removal left alone
// may have moved or been checked out since, and then HEAD stays detached.
func (s site) headFor(ctx context.Context, e entry, refs git.Refs) (string, error) {
	if e.Tip != "" && (e.Admin == "" || e.HeadRef == s.ref()) {
		return s.ref(), nil
	}
	_, inUse, err := s.others(ctx)
	if refs[e.HeadRef].Hash != e.Head || slices.Contains(inUse, e.HeadRef) {
		return "", err
	}
	return e.HeadRef, err
}
