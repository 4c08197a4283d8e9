package work

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"sync"

	"jig/engine/sys/fspath"
	"jig/engine/work/issues"
	"jig/engine/work/issues/file"
	"jig/engine/work/issues/github"
	"jig/engine/work/issues/linear"
	"jig/models"
)

// Issues reads a repository's issues from the tracker that its config chooses.
type Issues struct {
	Repos    *Repos
	Settings *Settings
	Remotes  *Remotes
	// Secret returns the secret that a reference in a checkout's config names.
	Secret func(checkout, reference string) linear.Secret

	clients sync.Map
}

func (is *Issues) provider(ctx context.Context, dir string) (issues.Provider, error) {
	at, err := is.Repos.Locate(dir)
	if err != nil {
		return nil, err
	}
	return is.Provider(ctx, at.Repo)
}

// List lists the unfinished issues of the repository that holds dir, or of this one.
func (is *Issues) List(ctx context.Context, dir string) ([]models.Issue, error) {
	provider, err := is.provider(ctx, dir)
	if err != nil {
		return nil, err
	}
	return provider.List(ctx, nil)
}

// Get returns one of this repository's issues.
func (is *Issues) Get(ctx context.Context, key string) (models.Issue, error) {
	provider, err := is.provider(ctx, "")
	if err != nil {
		return models.Issue{}, err
	}
	return provider.Get(ctx, key)
}

// Provider returns a repository's tracker.
func (is *Issues) Provider(ctx context.Context, repo models.Repo) (issues.Provider, error) {
	switch cfg := is.Settings.Of(repo.Checkout).Issues; cfg.Provider {
	case "github":
		client, at, _, err := is.Remotes.onGitHub(ctx, repo)
		if err != nil {
			return nil, err
		}
		return cached(&is.clients, [2]any{client, at}, func() issues.Provider { return github.New(client, at) }), nil
	case "linear":
		var stored linear.Secret
		if cfg.LinearKey != "" {
			stored = is.Secret(repo.Checkout, cfg.LinearKey)
		}
		return cached(&is.clients, [3]any{cfg.Team, cfg.LinearURL, stored}, func() issues.Provider {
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

// Text returns an issue that is a file in the repository, or "". A hook
// does not wait for any other provider.
func (is *Issues) Text(ctx context.Context, repo models.Repo, key string) string {
	if repo.Checkout == "" || is.Settings.Of(repo.Checkout).Issues.Provider != "file" {
		return ""
	}
	provider, err := is.Provider(ctx, repo)
	if err != nil {
		return ""
	}
	issue, err := provider.Get(ctx, key)
	if err != nil {
		return ""
	}
	return issue.Title + "\n\n" + issue.Body
}
