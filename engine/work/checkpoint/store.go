// Package checkpoint saves and restores the state of a worker's files, index
// and branch.
//
// Each repository has a store in jig's state folder: git objects, and a log of
// checkpoints for each worker. The repository gets no ref and no object, so no
// push carries a checkpoint, and no gc there can prune one. A store has its own
// copy of every object, except that it borrows the history of the default branch
// from a large repository.
//
// Files are saved as they are on disk, past git's filters and whatever the
// index says of them, so they come back byte for byte.
package checkpoint

import (
	"cmp"
	"context"
	"errors"
	"path/filepath"
	"time"

	"jig/engine/sys/fspath"
	"jig/engine/sys/git"
	"jig/engine/sys/store"
	"jig/models"
)

// Retention is how long a checkpoint or a held commit is kept.
const Retention = 30 * 24 * time.Hour

const formatVersion = 1

// Store holds the checkpoints of one repository's workers. Any number of
// processes may use it at once.
type Store struct {
	dir     string
	repo    models.Repo
	git     *git.Client
	objects objects
}

// storeInfo is the file that says whose store a folder is.
type storeInfo struct {
	V    int         `json:"v"`
	Repo models.Repo `json:"repo"`
}

// Open returns a repository's store, which need not exist yet. It stays the
// same when the repository moves.
func Open(dirs store.Dirs, g *git.Client, repo models.Repo) *Store {
	folder := func(repo models.Repo) string {
		return filepath.Join(dirs.Checkpoints(), store.ShortHash(cmp.Or(repo.ID, repo.GitDir), 16))
	}
	if !fspath.Exists(folder(repo)) {
		if former := dirs.Aliases(repo, func(alias models.Repo) bool { return fspath.Exists(folder(alias)) }); len(former) > 0 {
			return at(folder(former[0]), g, repo)
		}
	}
	return at(folder(repo), g, repo)
}

func at(dir string, g *git.Client, repo models.Repo) *Store {
	return &Store{dir: dir, repo: repo, git: g, objects: objects{filepath.Join(dir, "objects"), git.UsesSHA256(repo)}}
}

func (s *Store) path(names ...string) string {
	return filepath.Join(append([]string{s.dir}, names...)...)
}

// lockShared makes the store if need be, and keeps Prune from deleting objects
// until leave is called.
func (s *Store) lockShared(ctx context.Context) (leave func(), err error) {
	if err := store.MakeDir(s.dir); err != nil {
		return nil, err
	}
	leave, err = store.LockShared(ctx, s.path("store.lock"))
	if err != nil || fspath.Exists(s.path("store.json")) {
		return leave, err
	}
	err = errors.Join(store.MakeDir(s.path("objects", "pack")), store.MakeDir(s.path("workers")))
	if err == nil {
		err = store.WriteJSON(s.path("store.json"), storeInfo{formatVersion, s.repo})
	}
	if err != nil {
		leave()
		return nil, err
	}
	return leave, nil
}

// open returns a handle on the repository, with no worktree.
func (s *Store) open(ctx context.Context) (*git.Handle, error) {
	return s.git.At(ctx, git.Location{Repo: s.repo, GitDir: s.repo.GitDir})
}

// inStore returns a handle that sees all objects, and writes to the store.
func (s *Store) inStore(h *git.Handle) *git.Handle {
	return h.WithObjects(s.path("objects"), git.ObjectsDir(s.repo))
}

// inRepo returns a handle that sees all objects, and writes to the repository.
func (s *Store) inRepo(h *git.Handle) *git.Handle {
	return h.WithObjects(git.ObjectsDir(s.repo), s.path("objects"))
}
