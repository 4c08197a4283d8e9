package engine

import (
	"fmt"
	"path/filepath"
	"slices"

	"jig/models"
)

// Tracked returns the repositories whose issues the daemon may spawn workers for.
func (e *Engine) Tracked() ([]models.Repo, error) { return e.dirs.Tracked() }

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
	repos, err := e.dirs.Tracked()
	if err != nil {
		return models.Repo{}, err
	}
	named, _ := filepath.Abs(dir)
	i := slices.IndexFunc(repos, func(repo models.Repo) bool { return repo.Checkout == named })
	if i < 0 {
		at, err := e.locate(dir)
		if i = slices.IndexFunc(repos, at.Repo.Is); err != nil || i < 0 {
			return models.Repo{}, fmt.Errorf("%s is in no tracked repository; `jig daemon repos` lists them", named)
		}
	}
	return repos[i], e.dirs.Untrack(repos[i])
}
