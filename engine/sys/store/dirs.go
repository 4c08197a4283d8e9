// Package store knows where jig's files are and how they are written. A whole
// file is replaced atomically, a log survives a torn last line, and everything
// is private to the user.
package store

import (
	"cmp"
	"errors"
	"os"
	"path/filepath"

	"jig/engine/sys/fspath"
)

// Dirs holds the absolute folders that jig uses. None of them need exist.
type Dirs struct {
	Home string
	// Config holds the user's config; Data, worktrees and tickets.
	Config, Data string
	// State holds event logs, records and rescued work.
	State string
	// Runtime holds the daemon's socket and pid file.
	Runtime string
}

// Locate finds the folders from the environment.
func Locate(getenv func(string) string) (Dirs, error) {
	// The XDG specification says to ignore a relative value.
	absolute := func(name string) string {
		if value := getenv(name); filepath.IsAbs(value) {
			return filepath.Clean(value)
		}
		return ""
	}
	home := absolute("HOME")
	if home == "" {
		return Dirs{}, errors.New("HOME is not an absolute path; set it to your home folder")
	}
	d := Dirs{
		Home:   home,
		Config: filepath.Join(cmp.Or(absolute("XDG_CONFIG_HOME"), filepath.Join(home, ".config")), "jig"),
		Data:   filepath.Join(cmp.Or(absolute("XDG_DATA_HOME"), filepath.Join(home, ".local", "share")), "jig"),
	}
	d.State = filepath.Join(d.Config, "state")
	if state := getenv("JIG_STATE_DIR"); state != "" {
		var err error
		if d.State, err = filepath.Abs(state); err != nil {
			return Dirs{}, err
		}
	}
	d.Runtime = d.State
	if runtime := absolute("XDG_RUNTIME_DIR"); runtime != "" {
		d.Runtime = filepath.Join(runtime, "jig")
	}
	return d, nil
}

// Events holds a folder per worker.
func (d Dirs) Events() string { return filepath.Join(d.State, "events") }

// Records holds a log of calls per UTC day.
func (d Dirs) Records() string { return filepath.Join(d.State, "records") }

// Sessions holds what a person has allowed for each agent session.
func (d Dirs) Sessions() string { return filepath.Join(d.State, "sessions") }

// Permits holds what hooks have allowed, until it runs.
func (d Dirs) Permits() string { return filepath.Join(d.State, "permits") }

// Spill holds the results that were too long for a model.
func (d Dirs) Spill() string { return filepath.Join(d.State, "spill") }

// Sandbox holds what the sandbox keeps between commands, and its quarantine.
func (d Dirs) Sandbox() string { return filepath.Join(d.State, "sandbox") }

// Rescue holds the work that removals saved.
func (d Dirs) Rescue() string { return filepath.Join(d.State, "rescue") }

// Checkpoints holds the saved states of workers' files, in a folder per repository.
func (d Dirs) Checkpoints() string { return filepath.Join(d.State, "checkpoints") }

// Logs holds the daemon's activity logs.
func (d Dirs) Logs() string { return filepath.Join(d.State, "logs") }

// Terminals holds the sockets and last screens of jig's own terminals.
func (d Dirs) Terminals() string { return filepath.Join(d.State, "terminals") }

// Agents holds what an agent's adapter keeps for all workers of a repository.
func (d Dirs) Agents() string { return filepath.Join(d.State, "agents") }

// LastAsked is a file whose time says when the daemon last asked GitHub.
func (d Dirs) LastAsked() string { return filepath.Join(d.State, "asked") }

// Worktrees is the default parent of workers' worktrees.
func (d Dirs) Worktrees() string { return filepath.Join(d.Data, "worktrees") }

// Hosts holds a folder for each machine on which this one runs workers.
func (d Dirs) Hosts() string { return filepath.Join(d.State, "hosts") }

// Mirrors holds, on a host, the repositories that other machines have sent it. A checkout is KEY/NAME there.
func (d Dirs) Mirrors() string { return filepath.Join(d.Data, "mirrors") }

// Carried returns the file with the person's policy for a mirror's checkout, or "" for any other checkout.
func (d Dirs) Carried(checkout string) string {
	folder := filepath.Dir(checkout)
	if filepath.Dir(folder) != d.Mirrors() && !fspath.Same(filepath.Dir(folder), d.Mirrors()) {
		return ""
	}
	return filepath.Join(d.State, "carried", filepath.Base(folder)+".json")
}

// MakeDir creates a private folder and its parents.
func MakeDir(path string) error { return os.MkdirAll(path, 0o700) }
