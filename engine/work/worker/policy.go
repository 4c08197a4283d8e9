package worker

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"

	"jig/config"
	"jig/engine/sys/fspath"
	"jig/engine/sys/store"
	"jig/models"
)

// policyName is the copy of jig.toml from the commit that a worker started from.
// It is empty if that commit has none. It lies in the state, which no worker can
// write, and a hook reads it without starting git.
const policyName = "start." + config.RepoFile

// StartingPolicy returns the file that holds the policy of the commit that a
// worker started from. If the worker has no copy yet, it makes one.
func (m *Manager) StartingPolicy(ctx context.Context, f Folder, checkout string) (string, error) {
	file := f.path(policyName)
	info, err := os.Lstat(file)
	if errors.Is(err, fs.ErrNotExist) {
		if err = m.copyPolicy(ctx, f); err == nil {
			info, err = os.Lstat(file)
		}
	}
	if err != nil || info.Mode().Type() != fs.ModeSymlink {
		return file, err
	}
	// The commit's file is a link out of the commit, so it means what it does in the main checkout.
	target, err := os.Readlink(file)
	return fspath.From(checkout, target), err
}

func (m *Manager) copyPolicy(ctx context.Context, f Folder) error {
	l := &Log{Folder: f}
	if err := l.Refresh(); err != nil || l.Origin == nil {
		return errors.Join(ErrUnknown, err)
	}
	restored := false
	_, _ = store.Scan(f.path(logName), 0, func(e models.Event) { restored = restored || e.Type == models.EventRestored })
	// One byte too many, so that a file which is too large is refused when it is read.
	file, err := m.Trees.StartingFile(ctx, treeOf(l), restored, config.RepoFile, config.MaxFileSize+1)
	switch {
	case err != nil:
		return fmt.Errorf("read %s in the commit that %s started from: %w", config.RepoFile, l.Origin.Name, err)
	case file.Link == "":
		return store.WriteFile(f.path(policyName), file.Data)
	}
	if err := os.Symlink(file.Link, f.path(policyName)); !errors.Is(err, fs.ErrExist) {
		return err
	}
	return nil
}
