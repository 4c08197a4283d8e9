package engine

import (
	"context"
	"fmt"
	"os"
	"path/filepath"

	"jig/engine/sys/fspath"
	"jig/engine/work/issues"
	"jig/engine/work/issues/file"
	"jig/engine/work/issues/github"
	"jig/engine/work/issues/linear"
	"jig/models"
)

func (e *Engine) provider(ctx context.Context, dir string) (issues.Provider, error) {
	at, err := e.locate(dir)
	if err != nil {
		return nil, err
	}
	return e.providerOf(ctx, at.Repo)
}

// Issues lists the unfinished issues of the repository that holds dir, or of this one.
func (e *Engine) Issues(ctx context.Context, dir string) ([]models.Issue, error) {
	provider, err := e.provider(ctx, dir)
	if err != nil {
		return nil, err
	}
	return provider.List(ctx, nil)
}

// Issue returns one of this repository's issues.
func (e *Engine) Issue(ctx context.Context, key string) (models.Issue, error) {
	provider, err := e.provider(ctx, "")
	if err != nil {
		return models.Issue{}, err
	}
	return provider.Get(ctx, key)
}

// providerOf returns the tracker that a repository's config chooses.
func (e *Engine) providerOf(ctx context.Context, repo models.Repo) (issues.Provider, error) {
	switch cfg := e.configOf(repo.Checkout).Issues; cfg.Provider {
	case "github":
		client, at, _, err := e.onGitHub(ctx, repo)
		if err != nil {
			return nil, err
		}
		return keep(&e.kept, [2]any{client, at}, func() issues.Provider { return github.New(client, at) }), nil
	case "linear":
		var stored linear.Secret
		if cfg.LinearKey != "" {
			stored = e.hold(repo.Checkout, cfg.LinearKey)
		}
		return keep(&e.kept, [3]any{cfg.Team, cfg.LinearURL, stored}, func() issues.Provider {
			return linear.New(linear.Options{Key: os.Getenv("LINEAR_API_KEY"), Stored: stored, Team: cfg.Team, Endpoint: cfg.LinearURL})
		}), nil
	default:
		dir := filepath.Join(repo.Checkout, cfg.Folder)
		if !fspath.Within(fspath.Real(dir), fspath.Real(repo.Checkout)) {
			return nil, fmt.Errorf("%s leads out of the repository; set issues.folder to a folder inside it", dir)
		}
		return file.New(dir), nil
	}
}
