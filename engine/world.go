package engine

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"jig/config"
	"jig/engine/sys/git"
	"jig/engine/sys/store"
	"jig/engine/work/issues"
	"jig/engine/work/nudge"
	"jig/models"
)

// fetchTimeout is longer than it takes the daemon to flag a fetch as hung.
const fetchTimeout = 15 * time.Minute

// world is the engine as the supervisor sees it.
type world struct {
	*Engine
	notify func(models.Notification)
}

func (w world) Config(repo models.Repo) config.Config { return w.configOf(repo.Checkout) }
func (w world) Notify(n models.Notification)          { w.notify(n) }

func (w world) InUse(ctx context.Context, id string) bool { return w.workers.InUse(ctx, id) }

func (w world) Nudge(ctx context.Context, id string, due nudge.Due) error {
	return w.workers.Nudge(ctx, id, due)
}

func (w world) Progress(ctx context.Context, of models.Worker) *models.Progress {
	progress, _ := w.workers.Git.Progress(ctx, of.Worktree, of.Base) // it only colours a nudge's wording
	return &progress
}

func (e *Engine) openRepo(ctx context.Context, repo models.Repo) (*git.Handle, error) {
	repo = e.dirs.Follow(repo)
	// Without this, a repository that encloses a deleted one would be found.
	if !git.IsGitDir(repo.GitDir) {
		return nil, fmt.Errorf("the repository at %s is gone; if it has moved, run `jig ps` there, and else remove its workers", store.Recorded(repo).Checkout)
	}
	return e.workers.Git.Open(ctx, repo.Checkout)
}

func (w world) Fetch(ctx context.Context, repo models.Repo) error {
	ctx, cancel := context.WithTimeout(ctx, fetchTimeout)
	defer cancel()
	h, err := w.openRepo(ctx, repo)
	if err != nil {
		return err
	}
	remotes := h.Settings.Remotes()
	if len(remotes) > 1 {
		remotes = slices.DeleteFunc(remotes, func(name string) bool { return name != "origin" && name != "upstream" })
	}
	for _, remote := range remotes {
		err = errors.Join(err, h.Fetch(ctx, remote))
	}
	return err
}

func (w world) Issues(ctx context.Context, repo models.Repo) (issues.Provider, error) {
	return w.providerOf(ctx, repo)
}
