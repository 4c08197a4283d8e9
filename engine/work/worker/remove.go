package worker

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"syscall"

	"jig/engine/sys/proc"
	"jig/engine/sys/store"
	"jig/engine/work/worktree"
	"jig/models"
)

// Remove ends a worker and deletes its worktree, branch and log. Unless forced,
// it refuses with a *models.UnsavedError while that would lose work, and then
// the agent goes on undisturbed.
func (m *Manager) Remove(ctx context.Context, id string, force bool) (models.Removal, error) {
	l, release, err := m.claim(ctx, id)
	if err != nil {
		return models.Removal{}, err
	}
	defer release()
	if l.Stage == queued {
		return m.dequeue(ctx, l)
	}
	if !force {
		work, err := m.Trees.Unsaved(ctx, treeOf(l))
		if err != nil {
			return models.Removal{}, err
		}
		if len(work) > 0 {
			return models.Removal{}, &models.UnsavedError{Name: l.Origin.Name, Work: work}
		}
	}
	if err := m.stop(ctx, l); err != nil {
		return models.Removal{}, err
	}
	// With the log goes the only other sign that its issue has had a worker.
	if err := m.Dirs.MarkSpawned(*l.Origin); err != nil {
		return models.Removal{}, err
	}
	events, err := os.ReadFile(l.Folder.path(logName))
	if err != nil {
		return models.Removal{}, err
	}
	successors, last := m.successors(l), predecessor{}
	if len(successors) > 0 {
		last = m.describe(ctx, l)
	}
	// This looks again, now that the agent can add nothing.
	removal, err := m.Trees.Remove(ctx, treeOf(l), worktree.RemoveOptions{
		Name: l.Origin.Name, Force: force, Keep: l.Folder.keepFiles(map[string][]byte{logName: events}),
	})
	if err != nil {
		return models.Removal{}, err
	}
	removal.Stranded, err = m.tellSuccessors(ctx, successors, last)
	return removal, errors.Join(err, l.Folder.remove())
}

// Restore brings back a removed worker with its history. It does not start it.
// If it is killed, calling it again finishes.
func (m *Manager) Restore(ctx context.Context, rescue worktree.Rescue) (*Log, error) {
	if m.checkNameFree(rescue.Tree.Repo, rescue.Name) != nil {
		if !rescue.Restored() {
			return nil, fmt.Errorf("%s has a worker %s now; remove that with `jig rm %s` first", rescue.Tree.Repo.Name, rescue.Name, proc.Quote(rescue.Name))
		}
		l, release, err := m.claim(ctx, ID(rescue.Tree.Repo, rescue.Name))
		if err != nil {
			return nil, err
		}
		defer release()
		return l, m.finishRestore(ctx, l, rescue)
	}
	// A worktree is named by its worker's id, which stays when the repository is renamed.
	l, release, err := m.reserve(ctx, filepath.Base(rescue.Tree.Path), rescue.Tree.Repo, rescue.Name)
	if err != nil {
		return nil, err
	}
	defer release()
	_, kept, err := m.Trees.Restore(ctx, rescue)
	if err != nil {
		return nil, errors.Join(err, l.Folder.remove())
	}
	if err := cmp.Or(l.Folder.restoreFiles(kept), store.WriteFile(l.Folder.path(logName), kept[logName])); err != nil {
		return nil, err
	}
	return l, m.finishRestore(ctx, l, rescue)
}

func (m *Manager) finishRestore(ctx context.Context, l *Log, rescue worktree.Rescue) error {
	if err := cmp.Or(l.Folder.Append(models.Event{Type: models.EventRestored}), l.Refresh()); err != nil {
		return err
	}
	return m.Trees.Forget(ctx, rescue)
}

// rescuedFiles are kept with a removed worker, beside its log.
var rescuedFiles = []string{policyName, reviewName}

// keepFiles adds them to kept. A link is made anew after a restore.
func (f Folder) keepFiles(kept map[string][]byte) map[string][]byte {
	for _, name := range rescuedFiles {
		if info, err := os.Lstat(f.path(name)); err == nil && info.Mode().IsRegular() {
			if data, err := os.ReadFile(f.path(name)); err == nil {
				kept[name] = data
			}
		}
	}
	return kept
}

// restoreFiles puts back what keepFiles kept.
func (f Folder) restoreFiles(kept map[string][]byte) (err error) {
	for _, name := range rescuedFiles {
		if data, ok := kept[name]; ok {
			err = errors.Join(err, store.WriteFile(f.path(name), data))
		}
	}
	return err
}

// remove deletes the folder, though the daemon may be saving a cache in it just
// then. No writer makes the folder again, so it is enough to win once.
func (f Folder) remove() (err error) {
	const tries = 1000
	for range tries {
		if err = os.RemoveAll(string(f)); !errors.Is(err, syscall.ENOTEMPTY) {
			break
		}
	}
	return err
}
