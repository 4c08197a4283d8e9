package worker

import (
	"context"
	"os"
	"path/filepath"
	"runtime"
	"time"

	"jig/engine/sys/fspath"
	"jig/engine/sys/fswatch"
	"jig/engine/sys/git"
	"jig/engine/work/rebuilt"
)

// touchedName is a file whose time says when a person last looked at a worker, or its files changed while they did.
const touchedName = "touched.cache"

// IsTouch reports whether a file in a worker's folder asks for a look at its worktree.
func IsTouch(path string) bool { return filepath.Base(path) == touchedName }

const (
	// dwell is how long a worker must stay selected, so that a cursor which passes over it costs nothing.
	dwell = 300 * time.Millisecond
	// settle gathers the writes of one save.
	settle = 100 * time.Millisecond
	// mostWatched bounds the folders that are watched. A larger worktree is polled, as is any on macOS, where a watch opens each file.
	mostWatched = 10_000
	pollEvery   = 5 * time.Second
)

// Follow has the daemon look at a worker's files now, and whenever they change,
// until ctx ends. That is how an edit by hand shows at once.
func (m *Manager) Follow(ctx context.Context, id string) {
	folder := FolderOf(m.Dirs, id)
	origin := folder.Origin()
	if origin == nil || pause(ctx, dwell) != nil {
		return
	}
	w := treeWatch{files: fswatch.New(ctx), watched: map[string]bool{}, relist: true}
	for ctx.Err() == nil {
		if w.relist && !m.watchFolders(ctx, origin.Worktree, w.files, w.watched) {
			w.poll = time.Tick(pollEvery)
		}
		_ = os.WriteFile(folder.path(touchedName), nil, 0o600) // the worker may have been removed
		w.await(ctx)
	}
}

type treeWatch struct {
	files   *fswatch.Watcher
	watched map[string]bool
	// relist is set when there is a new folder. poll ticks if not all can be watched.
	relist bool
	poll   <-chan time.Time
}

// await returns once something may have changed.
func (w *treeWatch) await(ctx context.Context) {
	var settled <-chan time.Time
	for w.relist = false; ; {
		select {
		case change := <-w.files.Changes:
			if change.Removed {
				delete(w.watched, change.Path)
			}
			if info, err := os.Lstat(change.Path); change.Created && err == nil && info.IsDir() && !rebuilt.Known(change.Path) && len(w.watched) < mostWatched {
				w.files.Add(change.Path) // git lists no folder that is still empty
				w.watched[change.Path], w.relist = true, true
			}
			if settled == nil {
				settled = time.After(settle)
			}
		case <-settled:
			return
		case <-w.poll:
			return
		case <-ctx.Done():
			return
		}
	}
}

// watchFolders watches the folders of the files that git does not ignore, and reports whether it could.
func (m *Manager) watchFolders(ctx context.Context, root string, files *fswatch.Watcher, watched map[string]bool) bool {
	h, err := m.Git.Open(ctx, root)
	if err != nil || runtime.GOOS != "linux" {
		return false
	}
	out, err := h.Text(ctx, "ls-files", "-z", "--cached", "--others", "--exclude-standard")
	folders := map[string]bool{".": true}
	for _, path := range git.Records(out) {
		for dir := filepath.Dir(path); !folders[dir]; dir = filepath.Dir(dir) {
			folders[dir] = true
		}
	}
	if err != nil || len(folders) > mostWatched {
		return false
	}
	for dir := range folders {
		// A sparse checkout lacks some.
		if dir = filepath.Join(root, dir); !watched[dir] && fspath.Exists(dir) {
			watched[dir] = true
			files.Add(dir)
		}
	}
	return true
}
