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
	lines, err := d.repoLines()
	if err != nil || slices.Contains(lines, line) {
		return err
	}
	if err := MakeDir(d.State); err != nil {
		return err
	}
	return Append(d.repoLog(), line)
}

// Track has the daemon look after a repository, even while it has no worker.
func (d Dirs) Track(repo models.Repo) error { return d.addRepoLine(repoLine{V: 1, Repo: repo}) }

// Tracked returns the tracked repositories. One may have been deleted since.
func (d Dirs) Tracked() (repos []models.Repo, err error) {
	lines, err := d.repoLines()
	for _, line := range lines {
		if line.Issue == "" {
			repos = append(repos, line.Repo)
		}
	}
	return repos, err
}

// MarkSpawned remembers for good that an issue has had a worker.
func (d Dirs) MarkSpawned(repo models.Repo, issue string) error {
	if issue == "" {
		return nil
	}
	return d.addRepoLine(repoLine{V: 1, Repo: repo, Issue: issue})
}

// Spawned returns the keys that MarkSpawned was given for a repository.
func (d Dirs) Spawned(repo models.Repo) (issues []string, err error) {
	lines, err := d.repoLines()
	for _, line := range lines {
		if line.Issue != "" && line.Repo.GitDir == repo.GitDir {
			issues = append(issues, line.Issue)
		}
	}
	return issues, err
}
