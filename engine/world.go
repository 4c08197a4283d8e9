package engine

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"time"

	"jig/config"
	"jig/engine/forge"
	"jig/engine/git"
	"jig/engine/issues"
	"jig/engine/issues/file"
	"jig/engine/issues/github"
	"jig/engine/issues/linear"
	"jig/engine/nudge"
	"jig/models"
)

// fetchTimeout is longer than it takes the daemon to flag a fetch as hung.
const fetchTimeout = 15 * time.Minute

// world is the engine as the supervisor sees it.
type world struct {
	*Engine
	notify func(models.Notification)
}

// kept holds clients by the settings that they were made with. They remember
// logins, rate limits and what has not changed, so they must outlast a tick.
type kept struct{ clients sync.Map }

func keep[T any](k *kept, key any, build func() T) T {
	client, ok := k.clients.Load(key)
	if !ok {
		client, _ = k.clients.LoadOrStore(key, build())
	}
	return client.(T)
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
	// Without this, a repository that encloses a deleted one would be found.
	if !git.IsGitDir(repo.GitDir) {
		return nil, fmt.Errorf("the repository at %s is gone; bring it back, or remove its workers", repo.Checkout)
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

// onGitHub finds where a repository's pull requests and issues live.
func (e *Engine) onGitHub(ctx context.Context, repo models.Repo) (*forge.Client, forge.Repo, *git.Handle, error) {
	h, err := e.openRepo(ctx, repo)
	if err != nil {
		return nil, forge.Repo{}, nil, err
	}
	remotes := map[string]string{}
	for _, name := range h.Settings.Remotes() {
		remotes[name] = h.Settings.Get("remote." + name + ".url")
	}
	endpoint := e.configOf("").GitHub.APIURL
	client := keep(&e.kept, endpoint, func() *forge.Client { return forge.New(e.workers.Run, os.Getenv, time.Now, endpoint) })
	at, err := client.Locate(ctx, remotes)
	return client, at, h, err
}

func (w world) PullRequests(ctx context.Context, repo models.Repo, branches []forge.Branch) []forge.Lookup {
	if w.pulls != nil {
		return w.pulls(ctx, branches)
	}
	client, at, h, err := w.onGitHub(ctx, repo)
	if err == nil {
		return client.PullRequests(ctx, at, branches)
	}
	// Another host may be a forge that jig cannot read, or GitHub with no login.
	// Only a repository that never leaves this machine certainly has none.
	if errors.Is(err, forge.ErrNotGitHub) && !slices.ContainsFunc(h.Settings.Remotes(), func(name string) bool {
		url := h.Settings.Get("remote." + name + ".url")
		return strings.Contains(url, ":") && !filepath.IsAbs(url) && !strings.HasPrefix(url, "file:")
	}) {
		err = nil
	}
	return slices.Repeat([]forge.Lookup{{Err: err}}, len(branches))
}

func (w world) FetchPull(ctx context.Context, repo models.Repo, pr models.PullRequest) error {
	ctx, cancel := context.WithTimeout(ctx, fetchTimeout)
	defer cancel()
	_, at, h, err := w.onGitHub(ctx, repo)
	if err != nil {
		return err
	}
	if have, err := h.Resolve(ctx, pr.Head+"^{commit}"); err != nil || have != "" {
		return err
	}
	return h.Fetch(ctx, at.Remote, fmt.Sprintf("refs/pull/%d/head", pr.Number))
}

func (w world) Issues(ctx context.Context, repo models.Repo) (issues.Provider, error) {
	switch cfg := w.configOf(repo.Checkout).Issues; cfg.Provider {
	case "github":
		client, at, _, err := w.onGitHub(ctx, repo)
		if err != nil {
			return nil, err
		}
		return keep(&w.kept, [2]any{client, at}, func() issues.Provider { return github.New(client, at) }), nil
	case "linear":
		var stored linear.Secret
		if cfg.LinearKey != "" {
			stored = w.hold(repo.Checkout, cfg.LinearKey)
		}
		return keep(&w.kept, [3]any{cfg.Team, cfg.LinearURL, stored}, func() issues.Provider {
			return linear.New(linear.Options{Key: os.Getenv("LINEAR_API_KEY"), Stored: stored, Team: cfg.Team, Endpoint: cfg.LinearURL})
		}), nil
	default:
		dir := filepath.Join(repo.Checkout, cfg.Folder)
		if !git.Inside(git.RealPath(repo.Checkout), git.RealPath(dir)) {
			return nil, fmt.Errorf("%s leads out of the repository; set issues.folder to a folder inside it", dir)
		}
		return file.New(dir), nil
	}
}
