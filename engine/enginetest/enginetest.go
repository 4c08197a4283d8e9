// Package enginetest opens an engine for the tests of its parts.
package enginetest

import (
	"os"
	"path/filepath"
	"testing"

	"jig/config"
	"jig/engine"
	"jig/engine/agent/registry"
	"jig/engine/sys/store"
	"jig/engine/sys/testkit"
	"jig/engine/work/worker"
	"jig/engine/work/worktree"
	"jig/models"
)

// Open returns an engine on a throw-away home, started in a new repository named shop.
func Open(t *testing.T) *engine.Engine {
	t.Helper()
	repo := testkit.Repo(t, filepath.Join(testkit.Isolate(t), "shop"))
	dirs, err := store.Locate(os.Getenv)
	testkit.Must(t, err)
	return engine.New(dirs, repo, registry.Supported())
}

// In returns another engine on the same home, started in dir.
func In(e *engine.Engine, dir string) *engine.Engine { return engine.New(e.Dirs, dir, e.Agents) }

// Configure writes the user's config.
func Configure(t *testing.T, e *engine.Engine, toml string) {
	t.Helper()
	testkit.Write(t, filepath.Join(e.Dirs.Config, config.UserTOML), toml)
}

// AddWorker gives the engine's repository a worker that has a worktree, and no terminal or agent.
func AddWorker(t *testing.T, e *engine.Engine, name string) models.Worker {
	t.Helper()
	repo := e.Repos.Here()
	origin := models.Origin{Name: name, Repo: repo, Branch: name, Base: "main", Worktree: repo.Checkout + "-" + name}
	tree := worktree.Tree{Repo: repo, Path: origin.Worktree, Branch: name, Base: origin.Base}
	testkit.Must(t, e.Workers.Manager.Trees.Create(t.Context(), worktree.Planned{Tree: tree}, worktree.Setup{}))
	folder := worker.FolderOf(e.Dirs, worker.ID(repo, name))
	testkit.Must(t, store.MakeDir(string(folder)))
	testkit.Must(t, folder.Append(models.Event{Type: models.EventSpawned, Origin: &origin}))
	return models.Worker{ID: folder.ID(), Origin: origin}
}
