package store

import (
	"errors"
	"io/fs"
	"path/filepath"
	"slices"

	"jig/models"
)

// repoLine is one line of repos.jsonl: a repository that the daemon looks
// after, or with Issue, an issue there that has had a worker.
type repoLine struct {
	V     int         `json:"v"`
	Repo  models.Repo `json:"repo"`
	Issue string      `json:"issue,omitempty"`
	URL   string      `json:"url,omitempty"`
	// Untracked ends what an earlier line for the repository began.
	Untracked bool `json:"untracked,omitempty"`
}

func (d Dirs) repoLog() string { return filepath.Join(d.State, "repos.jsonl") }

func (d Dirs) repoLines() (lines []repoLine, err error) {
	_, err = Scan(d.repoLog(), 0, func(line repoLine) {
		if line.V == 1 {
			lines = append(lines, line)
		}
	})
	if errors.Is(err, fs.ErrNotExist) {
		err = nil
	}
	return lines, err
}

func (d Dirs) addRepoLine(line repoLine) error {
	if err := MakeDir(d.State); err != nil {
		return err
	}
	return Append(d.repoLog(), line)
}

// Track has the daemon look after a repository, even while it has no worker.
func (d Dirs) Track(repo models.Repo) error {
	if err := d.Register(repo); err != nil {
		return err
	}
	repos, err := d.Tracked()
	if err != nil || slices.Contains(repos, repo) {
		return err
	}
	return d.addRepoLine(repoLine{V: 1, Repo: repo})
}

// Untrack undoes Track. It adds a line, since rewriting the log could lose an
// issue that is marked at the same moment.
func (d Dirs) Untrack(repo models.Repo) error {
	return d.addRepoLine(repoLine{V: 1, Repo: repo, Untracked: true})
}

// Tracked returns the tracked repositories, where they are now. One may be Lost.
func (d Dirs) Tracked() (repos []models.Repo, err error) {
	lines, err := d.repoLines()
	s := d.newSearch()
	s.thorough = true
	for _, line := range lines {
		if line.Issue != "" {
			continue
		}
		repo := s.moves().last(Recorded(line.Repo)).To
		repos = slices.DeleteFunc(repos, func(other models.Repo) bool { return key(other) == key(repo) })
		if !line.Untracked {
			repos = append(repos, repo)
		}
	}
	var now []models.Repo
	for _, repo := range repos {
		repo = s.follow(repo)
		now = append(slices.DeleteFunc(now, repo.Is), repo)
	}
	return now, err
}

// MarkSpawned records permanently that a worker was spawned for its issue, if it has one.
func (d Dirs) MarkSpawned(o models.Origin) error {
	if o.Issue == "" {
		return nil
	}
	line := repoLine{V: 1, Repo: o.Repo, Issue: o.Issue, URL: o.IssueURL}
	if lines, err := d.repoLines(); err != nil || slices.Contains(lines, line) {
		return err
	}
	return d.addRepoLine(line)
}

// Spawned returns the keys of a repository's marked issues, and the addresses of all.
func (d Dirs) Spawned(repo models.Repo) (issues []string, err error) {
	lines, err := d.repoLines()
	aliases := d.Aliases(repo, func(models.Repo) bool { return true })
	for _, line := range lines {
		if line.Issue != "" && isAmong(aliases, line.Repo) {
			issues = append(issues, line.Issue)
		}
		if line.URL != "" {
			issues = append(issues, line.URL)
		}
	}
	return issues, err
}
