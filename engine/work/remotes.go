package engine

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"jig/engine/sys/git"
	"jig/engine/work/forge"
	"jig/models"
)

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

// watchedGitHub is GitHub as the watches see it.
type watchedGitHub struct{ *Engine }

func (g watchedGitHub) Commit(ctx context.Context, dir, revision string) (string, error) {
	at, err := g.locate(dir)
	if err != nil {
		return "", err
	}
	if _, _, _, err := g.onGitHub(ctx, at.Repo); err != nil {
		return "", err
	}
	h, err := g.workers.Git.Open(ctx, at.Root)
	if err != nil {
		return "", err
	}
	return h.Resolve(ctx, revision+"^{commit}")
}

func (g watchedGitHub) Follow(ctx context.Context, repo models.Repo, subject forge.Subject, since time.Time) (forge.Status, error) {
	client, at, _, err := g.onGitHub(ctx, repo)
	if err != nil {
		return forge.Status{}, err
	}
	board := keep(&g.kept, [3]any{"board", client, at}, func() *forge.Tracker { return &forge.Tracker{Client: client, Repo: at} })
	return board.Follow(ctx, subject, since)
}
