package store

import (
	"cmp"
	"path/filepath"

	"jig/models"
)

// trustLine is one line of trust.jsonl. It holds a hash, since a command can
// carry a token.
type trustLine struct {
	V    int    `json:"v"`
	Repo string `json:"repo"`
	ID   string `json:"id,omitempty"`
	Key  string `json:"key"`
	Hash string `json:"sha256"`
}

func trustOf(repo models.Repo, p models.Program) trustLine {
	return trustLine{V: 1, Repo: repo.GitDir, ID: repo.ID, Key: p.Key, Hash: ShortHash(p.Text, 64)}
}

func (d Dirs) trustLog() string { return filepath.Join(d.State, "trust.jsonl") }

// Trusted reports whether the user has trusted this exact text under this key
// in this repository, wherever it was then. An unreadable log trusts nothing.
func (d Dirs) Trusted(repo models.Repo, p models.Program) bool {
	want := trustOf(repo, p)
	var trusted []models.Repo
	_, _ = Scan(d.trustLog(), 0, func(line trustLine) {
		if line.V == want.V && line.Key == want.Key && line.Hash == want.Hash {
			trusted = append(trusted, models.Repo{GitDir: line.Repo, ID: line.ID})
		}
	})
	return trusted != nil && len(d.Aliases(repo, func(alias models.Repo) bool { return isAmong(trusted, alias) })) > 0
}

// Trust records the user's consent to run p in repo.
func (d Dirs) Trust(repo models.Repo, p models.Program) error {
	if err := cmp.Or(MakeDir(d.State), d.Register(repo)); err != nil {
		return err
	}
	return Append(d.trustLog(), trustOf(repo, p))
}
