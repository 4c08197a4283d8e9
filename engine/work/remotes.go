package work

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

	"jig/engine/sys/git"
	"jig/engine/sys/proc"
	"jig/engine/work/forge"
	"jig/models"
)

// Remotes fetches repositories, and asks GitHub about their pull requests.
type Remotes struct {
	Repos    *Repos
	Settings *Settings
	Run      proc.Runner
	// Pulls, if set, is asked for pull requests in GitHub's place.
	Pulls func(context.Context, []forge.Branch) []forge.Lookup

	clients sync.Map
}

// onGitHub finds where a repository's pull requests and issues live.
func (r *Remotes) onGitHub(ctx context.Context, repo models.Repo) (*forge.Client, forge.Repo, *git.Handle, error) {
	h, err := r.Repos.Open(ctx, repo)
	if err != nil {
		return nil, forge.Repo{}, nil, err
	}
	remotes, defaults := map[string]string{}, map[string]string{}
	for _, name := range h.Settings.Remotes() {
		remotes[name] = h.Settings.Get("remote." + name + ".url")
		defaults[name] = h.Settings.Get("remote." + name + ".gh-resolved")
	}
	endpoint := r.Settings.Of("").GitHub.APIURL
	client := cached(&r.clients, endpoint, func() *forge.Client { return forge.New(r.Run, os.Getenv, time.Now, endpoint) })
	at, err := client.Locate(ctx, remotes, defaults)
	return client, at, h, err
}

// PullRequests answers for each branch, with forge.ErrNotGitHub on another forge.
func (r *Remotes) PullRequests(ctx context.Context, repo models.Repo, branches []forge.Branch) []forge.Lookup {
	if r.Pulls != nil {
		return r.Pulls(ctx, branches)
	}
	client, at, h, err := r.onGitHub(ctx, repo)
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

// FetchPull makes sure that the repository has a pull request's last commit.
func (r *Remotes) FetchPull(ctx context.Context, repo models.Repo, pr models.PullRequest) error {
	ctx, cancel := context.WithTimeout(ctx, fetchTimeout)
	defer cancel()
	_, at, h, err := r.onGitHub(ctx, repo)
	if err != nil {
		return err
	}
	if have, err := h.Resolve(ctx, pr.Head+"^{commit}"); err != nil || have != "" {
		return err
	}
	return h.Fetch(ctx, at.Remote, fmt.Sprintf("refs/pull/%d/head", pr.Number))
}

// Commit resolves a revision in a folder whose repository is on GitHub.
func (r *Remotes) Commit(ctx context.Context, dir, revision string) (string, error) {
	at, err := r.Repos.Locate(dir)
	if err != nil {
		return "", err
	}
	if _, _, _, err := r.onGitHub(ctx, at.Repo); err != nil {
		return "", err
	}
	h, err := r.Repos.Git.Open(ctx, at.Root)
	if err != nil {
		return "", err
	}
	return h.Resolve(ctx, revision+"^{commit}")
}

// Follow returns how far a pull request or commit has come.
func (r *Remotes) Follow(ctx context.Context, repo models.Repo, subject forge.Subject, since time.Time) (forge.Status, error) {
	client, at, _, err := r.onGitHub(ctx, repo)
	if err != nil {
		return forge.Status{}, err
	}
	tracker := cached(&r.clients, [2]any{client, at}, func() *forge.Tracker { return &forge.Tracker{Client: client, Repo: at} })
	return tracker.Follow(ctx, subject, since)
}

// fetchTimeout is longer than it takes the daemon to flag a fetch as hung.
const fetchTimeout = 15 * time.Minute

// Fetch brings a repository up to date with its remotes.
func (r *Remotes) Fetch(ctx context.Context, repo models.Repo) error {
	ctx, cancel := context.WithTimeout(ctx, fetchTimeout)
	defer cancel()
	h, err := r.Repos.Open(ctx, repo)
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

// HasPulls reports whether a repository is on a forge that jig knows.
func (r *Remotes) HasPulls(ctx context.Context, repo models.Repo) bool {
	_, _, _, err := r.onGitHub(ctx, repo)
	return err == nil
}

// PullSource says where the commits of an open pull request come from.
func (r *Remotes) PullSource(ctx context.Context, repo models.Repo, number int) (models.PullSource, error) {
	client, at, _, err := r.onGitHub(ctx, repo)
	if errors.Is(err, forge.ErrNotGitHub) {
		err = fmt.Errorf("%w. On another forge, name the branch with --branch", err)
	}
	if err != nil {
		return models.PullSource{}, err
	}
	return client.Source(ctx, at, number)
}
