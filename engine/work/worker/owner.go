package worker

import (
	"path/filepath"

	"jig/config"
	"jig/engine/sys/chars"
	"jig/engine/sys/git"
	"jig/engine/sys/proc"
	"jig/engine/work/checkpoint"
	"jig/engine/work/owner"
	"jig/models"
)

// refsName holds the repository's refs as the worker last saw them, and which of them it made.
const refsName = "refs.json"

// Owner returns what tells the worker's own refs and processes from others'.
func (f Folder) Owner(g *git.Client, origin models.Origin, checkpoints func() *checkpoint.Worker) *owner.Session {
	return &owner.Session{Git: g, Repo: origin.Repo, Root: origin.Worktree, Started: f.started, Worker: &owner.Worker{
		Name: proc.Quote(origin.Name), Branch: origin.Branch, File: f.path(refsName), Checkpoints: checkpoints,
		Tell: func(text string) { _ = f.Append(models.Event{Type: models.EventRefLost, Text: chars.Clip(text, 1000)}) },
	}}
}

// Owner is Folder.Owner for the worker with this id.
func (m *Manager) Owner(id string, origin models.Origin, limits config.Checkpoints) *owner.Session {
	return FolderOf(m.Dirs, id).Owner(m.Git, origin, func() *checkpoint.Worker { return m.Checkpoints(origin, limits) })
}

// started reports whether a process runs below the worker's keeper. On macOS an
// orphan does not, but it still has the worker's id in its environment.
func (f Folder) started(pid int) bool {
	for argv := range proc.Lineage(pid) {
		if isKeeper(argv) {
			return filepath.Base(argv[2]) == f.ID()
		}
	}
	return proc.Getenv(proc.Environment(pid), EnvID) == f.ID()
}
