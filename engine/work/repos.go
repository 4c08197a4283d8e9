package work

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"sync"

	"jig/engine/sys/fspath"
	"jig/engine/sys/git"
	"jig/engine/sys/store"
	"jig/engine/work/person"
	"jig/engine/work/worker"
	"jig/models"
)

// Repos finds repositories, and keeps the list of those that the daemon looks after.
type Repos struct {
	Dirs store.Dirs
	Git  *git.Client
	// Cwd is the folder that jig was started in.
	Cwd string

	// noticed is done once jig has looked for a repository that has moved to Cwd.
	noticed sync.Once
}

// WorkerHere returns the worker whose worktree jig was started in. If there is none, its ID is empty.
func (r *Repos) WorkerHere() models.Worker {
	if at, _ := r.Locate(""); at.Root != "" {
		for _, w := range worker.Origins(r.Dirs) {
			if fspath.Same(w.Worktree, at.Root) {
				return w
			}
		}
	}
	return models.Worker{}
}

// folder returns where jig was started, which may have been moved since.
func (r *Repos) folder() string {
	if r.Cwd == "" || fspath.Exists(r.Cwd) {
		return r.Cwd
	}
	moved, _ := os.Getwd()
	return cmp.Or(moved, r.Cwd)
}

// notice finds the repositories that have moved, above all to where jig was started.
func (r *Repos) notice() {
	at, err := git.Locate(r.Cwd)
	r.Dirs.Notice(at.Repo, func() bool { return person.Only(r.Dirs) == nil })
	if errors.As(err, new(*git.BrokenLinkError)) {
		worker.Origins(r.Dirs) // which mends the links of workers' worktrees
	}
}

// Relocate makes the repository here the one that was at old, which jig has lost.
func (r *Repos) Relocate(old string) (models.Repo, error) {
	at, err := r.Locate("")
	if err := cmp.Or(person.Only(r.Dirs), err); err != nil {
		return at.Repo, err
	}
	if err := r.Dirs.Relocate(fspath.Real(fspath.From(r.Cwd, old)), at.Repo); err != nil {
		return at.Repo, err
	}
	worker.Origins(r.Dirs) // which mends the links of its workers' worktrees
	return at.Repo, nil
}

// Tracked returns the repositories whose issues the daemon may spawn workers for.
func (r *Repos) Tracked() ([]models.Repo, error) {
	r.noticed.Do(r.notice)
	return r.Dirs.Tracked()
}

// Track adds the repository that holds dir, or else the starting folder.
func (r *Repos) Track(dir string) (models.Repo, error) {
	if err := person.Only(r.Dirs); err != nil {
		return models.Repo{}, err
	}
	at, err := r.Locate(dir)
	if err != nil {
		return models.Repo{}, err
	}
	return at.Repo, r.Dirs.Track(at.Repo)
}

// Untrack undoes Track. dir may be the checkout of a repository that is gone.
func (r *Repos) Untrack(dir string) (models.Repo, error) {
	if err := person.Only(r.Dirs); err != nil {
		return models.Repo{}, err
	}
	repos, err := r.Tracked()
	if err != nil {
		return models.Repo{}, err
	}
	named, _ := filepath.Abs(dir)
	i := slices.IndexFunc(repos, func(repo models.Repo) bool { return store.Recorded(repo).Checkout == named })
	if i < 0 {
		at, err := r.Locate(dir)
		if i = slices.IndexFunc(repos, at.Repo.Is); err != nil || i < 0 {
			return models.Repo{}, fmt.Errorf("%s is in no tracked repository; `jig daemon repos` lists them", named)
		}
	}
	return repos[i], r.Dirs.Untrack(repos[i])
}

// Here returns the repository that jig was started in, or the zero Repo.
func (r *Repos) Here() models.Repo {
	at, _ := r.Locate("")
	return at.Repo
}

// Locate finds the repository that holds dir, or else the starting folder.
func (r *Repos) Locate(dir string) (git.Location, error) {
	r.noticed.Do(r.notice)
	if dir = cmp.Or(fspath.Expand(dir, r.Dirs.Home), r.folder()); dir == "" {
		return git.Location{}, errors.New("the current folder no longer exists; cd into a git repository")
	}
	at, err := git.Locate(dir)
	if errors.Is(err, git.ErrNoRepo) {
		return at, fmt.Errorf("%s is not in a git repository; cd into one, or make one with `git init`", dir)
	}
	return at, err
}

// Open opens a repository wherever it is now.
func (r *Repos) Open(ctx context.Context, repo models.Repo) (*git.Handle, error) {
	repo = r.Dirs.Follow(repo)
	// Without this, a repository that encloses a deleted one would be found.
	if !git.IsGitDir(repo.GitDir) {
		return nil, fmt.Errorf("the repository at %s is gone; if it has moved, run `jig ps` there, and else remove its workers", store.Recorded(repo).Checkout)
	}
	return r.Git.Open(ctx, repo.Checkout)
}

// Trust records that the user has read these commands, and lets them run.
func (r *Repos) Trust(repo models.Repo, programs []models.Program) error {
	if err := person.Only(r.Dirs); err != nil {
		return err
	}
	for _, p := range programs {
		if err := r.Dirs.Trust(repo, p); err != nil {
			return err
		}
	}
	return r.Dirs.Track(repo)
}
