package worktree

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"

	"jig/engine/sys/fspath"
	"jig/engine/sys/git"
	"jig/engine/sys/store"
	"jig/models"
)

// RemoveOptions says how to remove a worktree.
type RemoveOptions struct {
	// Name is what the rescue entry is listed as.
	Name string
	// Force rescues unsaved work instead of refusing.
	Force bool
	// Keep holds small files of the caller's, which Restore hands back.
	Keep map[string][]byte
}

// Remove deletes a worktree that jig made, and its branch, after writing a
// rescue entry. Unless forced, it refuses with a *models.UnsavedError if that would
// lose work. If it is killed at any point, nothing is lost, and calling it again
// finishes the job.
func (m *Manager) Remove(ctx context.Context, t Tree, opts RemoveOptions) (models.Removal, error) {
	unlock, err := lock(ctx, t.Repo)
	if err != nil {
		return models.Removal{}, err
	}
	defer unlock()
	s, err := m.find(ctx, t)
	if err != nil {
		return models.Removal{}, err
	}
	if s.admin != "" && fspath.Exists(filepath.Join(s.admin, "locked")) {
		return models.Removal{}, fmt.Errorf("%s is locked; run `git worktree unlock` on it first", t.Path)
	}
	sv, err := m.survey(ctx, s)
	if err != nil {
		return models.Removal{}, fmt.Errorf("cannot tell what removing %s would lose, so it stays: %w", t.Path, err)
	}
	last, err := m.lastEntry(t)
	if err != nil {
		return models.Removal{}, err
	}
	if last.covers(sv) {
		return s.finish(ctx, last)
	}
	if len(sv.unsaved) > 0 && !opts.Force {
		return models.Removal{}, &models.UnsavedError{Name: opts.Name, Work: sv.unsaved}
	}
	m.forgetDrafts(ctx, t)
	e, err := m.save(ctx, sv, opts)
	if err != nil {
		return models.Removal{}, fmt.Errorf("cannot save %s, so it stays: %w", t.Path, err)
	}
	// e replaces the entry of a removal that was killed before it took anything,
	// and that of a restore which was killed before it could forget it.
	if s.folder && s.admin != "" && (last.Mark.ID == s.mark.ID && !last.tookFolder() || last.Restored()) {
		_ = m.Forget(ctx, last.Rescue) // or Prune will
	}
	return s.finish(ctx, e)
}

// lastEntry returns the newest entry for t's path, or the zero entry.
func (m *Manager) lastEntry(t Tree) (entry, error) {
	entries, err := m.entries(entryFile)
	for _, e := range entries {
		if e.isOf(t) {
			return e, nil
		}
	}
	return entry{}, err
}

// forgetDrafts deletes what killed removals of t had begun to save. A half
// written copy could otherwise take the room that the next one needs.
func (m *Manager) forgetDrafts(ctx context.Context, t Tree) {
	drafts, _ := m.entries(draftFile)
	for _, e := range drafts {
		if e.isOf(t) {
			_ = m.Forget(ctx, e.Rescue) // or Prune will
		}
	}
}

func (r Rescue) isOf(t Tree) bool {
	return r.Tree.Path == t.Path && r.Tree.Branch == t.Branch && r.Tree.Repo.GitDir == t.Repo.GitDir
}

func (r Rescue) tookFolder() bool {
	folder, _ := r.trash()
	return fspath.Exists(folder) || fspath.Exists(r.ignored())
}

// covers reports whether e is from a removal that took the folder, and holds
// all that is left. A new entry would hide it behind an empty one.
func (e entry) covers(sv *survey) bool {
	return e.Dir != "" && !sv.folder &&
		(sv.admin == "" || sv.mark.ID == e.Mark.ID && sv.head == e.Head) &&
		(sv.tip == "" || sv.tip == e.Tip || sv.shared || e.Folder && e.Admin == "")
}

// finish deletes what e has saved. The folder and the git directory each leave
// in one rename, so neither is ever seen half deleted.
func (s site) finish(ctx context.Context, e entry) (models.Removal, error) {
	ctx = context.WithoutCancel(ctx)
	removal := models.Removal{Saved: e.Saved, Dropped: e.Dropped}
	st, err := e.state()
	if err != nil {
		return removal, err
	}
	folder, admin := e.trash()
	if s.folder {
		if err := os.Rename(s.root, folder); err != nil {
			return removal, err
		}
	}
	if s.admin != "" {
		if err := os.Rename(s.admin, admin); err != nil {
			return removal, err
		}
	}
	if err := e.storeIgnored(git.Records(string(st.Moved))); err != nil {
		removal.Saved = append(removal.Saved, "what could be neither moved nor deleted, in "+folder)
	}
	err = errors.Join(s.deleteBranch(ctx, e.Tip), store.RemoveAll(admin), unexclude(s.Repo, s.root))
	removeEmpty(s.root, e.Mark.Parents)
	return removal, err
}
