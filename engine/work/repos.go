package engine

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"

	"jig/engine/sys/fspath"
	"jig/engine/sys/git"
	"jig/engine/sys/store"
	"jig/models"
)

// folder returns where jig was started, which may have been moved since.
func (e *Engine) folder() string {
	if e.cwd == "" || fspath.Exists(e.cwd) {
		return e.cwd
	}
	moved, _ := os.Getwd()
	return cmp.Or(moved, e.cwd)
}

// notice finds the repositories that have moved, above all to where jig was started.
func (e *Engine) notice() {
	at, err := git.Locate(e.cwd)
	e.dirs.Notice(at.Repo, func() bool { return e.PersonOnly() == nil })
	if errors.As(err, new(*git.BrokenLinkError)) {
		e.origins() // which mends the links of workers' worktrees
	}
}

// Relocate makes the repository here the one that was at old, which jig has lost.
func (e *Engine) Relocate(old string) (models.Repo, error) {
	at, err := e.locate("")
	if err := cmp.Or(e.PersonOnly(), err); err != nil {
		return at.Repo, err
	}
	if err := e.dirs.Relocate(fspath.Real(fspath.From(e.cwd, old)), at.Repo); err != nil {
		return at.Repo, err
	}
	e.origins() // which mends the links of its workers' worktrees
	return at.Repo, nil
}

// Tracked returns the repositories whose issues the daemon may spawn workers for.
func (e *Engine) Tracked() ([]models.Repo, error) {
	e.noticed.Do(e.notice)
	return e.dirs.Tracked()
}

// Track adds the repository that holds dir, or else the starting folder.
func (e *Engine) Track(dir string) (models.Repo, error) {
	if err := e.PersonOnly(); err != nil {
		return models.Repo{}, err
	}
	at, err := e.locate(dir)
	if err != nil {
		return models.Repo{}, err
	}
	return at.Repo, e.dirs.Track(at.Repo)
}

// Untrack undoes Track. dir may be the checkout of a repository that is gone.
func (e *Engine) Untrack(dir string) (models.Repo, error) {
	if err := e.PersonOnly(); err != nil {
		return models.Repo{}, err
	}
	repos, err := e.Tracked()
	if err != nil {
		return models.Repo{}, err
	}
	named, _ := filepath.Abs(dir)
	i := slices.IndexFunc(repos, func(repo models.Repo) bool { return store.Recorded(repo).Checkout == named })
	if i < 0 {
		at, err := e.locate(dir)
		if i = slices.IndexFunc(repos, at.Repo.Is); err != nil || i < 0 {
			return models.Repo{}, fmt.Errorf("%s is in no tracked repository; `jig daemon repos` lists them", named)
		}
	}
	return repos[i], e.dirs.Untrack(repos[i])
}
