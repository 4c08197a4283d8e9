package store

import (
	"cmp"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"time"

	"jig/engine/sys/fspath"
	"jig/models"
)

// All that a person has allowed jig to run is stored here, in the state folder,
// where no agent can write. A repository's command is approved as a text, which
// follows the repository when it moves. The programs of a panel or a plugin are
// approved by the contents of their files, in one place.

// Approvals holds one document for each folder of programs and working directory.
type Approvals string

// PanelApprovals holds those of all panels.
func (d Dirs) PanelApprovals() Approvals { return Approvals(filepath.Join(d.State, "panels")) }

// PluginApprovals holds one plugin's. With no name, it is the parent of them all.
func (d Dirs) PluginApprovals(name string) Approvals {
	return Approvals(filepath.Join(d.State, "plugins", "approved", name))
}

func (a Approvals) file(folder, dir string) string {
	return filepath.Join(string(a), ShortHash(folder, 32), ShortHash(dir, 32)+".json")
}

// Save stores an approval, in place of the last one for the same place.
func (a Approvals) Save(folder, dir string, approved any) error {
	return WriteJSON(a.file(folder, dir), approved)
}

// Find reads what was approved for a folder in a directory, as ReadJSON does.
// Failing that it reads the folder's newest approval, so that a refusal can name
// the directory that this is for. With none, it leaves approved as it is.
func (a Approvals) Find(folder, dir string, version int, approved any) error {
	file := a.file(folder, dir)
	if others, _ := os.ReadDir(filepath.Dir(file)); !fspath.Exists(file) {
		var latest time.Time
		for _, other := range others {
			if info, err := other.Info(); err == nil && filepath.Ext(other.Name()) == ".json" && info.ModTime().After(latest) {
				file, latest = filepath.Join(filepath.Dir(file), other.Name()), info.ModTime()
			}
		}
	}
	if err := ReadJSON(file, version, approved); !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	return nil
}

// Forget revokes every approval.
func (a Approvals) Forget() error { return os.RemoveAll(string(a)) }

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
