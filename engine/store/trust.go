package store

import (
	"path/filepath"

	"jig/models"
)

// trustLine is one line of trust.jsonl. It holds a hash, since a command can
// carry a token.
type trustLine struct {
	V    int    `json:"v"`
	Repo string `json:"repo"`
	Key  string `json:"key"`
	Hash string `json:"sha256"`
}

func trustOf(repo models.Repo, p models.Program) trustLine {
	return trustLine{V: 1, Repo: repo.GitDir, Key: p.Key, Hash: ShortHash(p.Text, 64)}
}

func (d Dirs) trustLog() string { return filepath.Join(d.State, "trust.jsonl") }

// Trusted reports whether the user has trusted this exact text under this key
// in this repository. An unreadable log trusts nothing.
func (d Dirs) Trusted(repo models.Repo, p models.Program) bool {
	want, found := trustOf(repo, p), false
	_, _ = Scan(d.trustLog(), 0, func(line trustLine) { found = found || line == want })
	return found
}

// Trust records the user's consent to run p in repo.
func (d Dirs) Trust(repo models.Repo, p models.Program) error {
	if err := MakeDir(d.State); err != nil {
		return err
	}
	return Append(d.trustLog(), trustOf(repo, p))
}
