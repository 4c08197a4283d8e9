package sandbox

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"jig/engine/sys/fspath"
	"jig/engine/sys/store"
)

// A person can reverse a sweep. What they restore or allow is marked, for the
// sweeps of running commands, since one of those may have claimed everything.

const (
	acceptedDir    = "accepted"
	receiptVersion = 1
)

// receipt is what one sweep took. It lies beside that sweep's folder.
type receipt struct {
	Version int `json:"v"`
	// Root is the worktree of the command that swept.
	Root  string  `json:"root"`
	Taken []taken `json:"taken"`
}

// taken is a path that was moved To the quarantine, or git settings that were stripped from it.
type taken struct {
	Path string `json:"path"`
	// Guard is the protected path that it fell under.
	Guard string `json:"guard,omitempty"`
	To    string `json:"to,omitempty"`
	// Replaced is set if jig put something else in its place.
	Replaced bool      `json:"replaced,omitempty"`
	Settings []setting `json:"settings,omitempty"`
}

func (s Spec) mark(what string) string { return filepath.Join(s.Scratch, acceptedDir, digest(what)) }

func (s Spec) accept(what string) error { return writeUnsynced(s.mark(what), nil) }

// accepted reports whether a path was marked after this sweep's command began. An
// older mark does not count: the command found the path there, and could not change it.
func (w *sweeper) accepted(path string) bool { return !changedAt(w.mark(path)).Before(w.began) }

func (s Spec) settingName(set setting) string {
	return s.GitDir + "\x00" + strings.ToLower(set.Key) + "\x00" + set.Value
}

// AcceptSetting lets this repository's git config have a value that a person has approved.
func (s Spec) AcceptSetting(key, value string) error {
	s = s.resolved(disk{})
	return s.accept(s.settingName(setting{key, value}))
}

// Opening readies a guarded folder for a change that the gate has allowed, and
// keeps the sweeps of running commands from taking it.
func (s Spec) Opening(dir string) error {
	if p := (disk{}).find(dir); p.path != dir {
		return fmt.Errorf("%s has become a link", dir)
	}
	errs := []error{s.accept(dir)}
	if filepath.Ext(dir) == "" { // else it is one file, such as CLAUDE.md
		return errors.Join(append(errs, os.MkdirAll(dir, 0o755))...)
	}
	errs = append(errs, os.MkdirAll(filepath.Dir(dir), 0o755))
	if !fspath.Exists(dir) {
		errs = append(errs, os.WriteFile(dir, nil, 0o644))
	}
	return errors.Join(errs...)
}

// AcceptChanges is called before a command that a person has let out of the sandbox.
// Calling done after it keeps other commands' sweeps from undoing what it did.
func (s Spec) AcceptChanges(ctx context.Context, env []string) (done func()) {
	s.SweepRepository(ctx)
	l := s.plan(env).normalize()
	before := l.observe()
	return func() {
		l.acceptNew(before.Absent)
		for name, now := range l.gitFiles() {
			if filepath.Base(name) == pointer {
				continue
			}
			fresh, _ := l.newSettings(ctx, before.Git[name], now)
			for _, set := range fresh {
				_ = l.accept(l.settingName(set)) // else it is swept, and a person told
			}
		}
	}
}

// acceptNew marks those of some absent paths that now exist.
func (s Spec) acceptNew(paths []string) {
	for _, path := range paths {
		if fspath.Exists(path) {
			_ = s.accept(path) // else it is swept, and a person told
		}
	}
}

// Restore reverses the last sweep by a command in Root that has not been reversed,
// and returns what it brought back. Only a person may ask for this.
func (s Spec) Restore(ctx context.Context) (restored []string, err error) {
	s = s.resolved(disk{})
	entries, _ := os.ReadDir(filepath.Join(s.Scratch, quarantineDir))
	for _, entry := range slices.Backward(entries) {
		var r receipt
		file := filepath.Join(s.Scratch, quarantineDir, entry.Name())
		if filepath.Ext(file) != ".json" || store.ReadJSON(file, receiptVersion, &r) != nil || r.Root != s.Root {
			continue
		}
		defer s.lockSweeps(ctx)()
		for _, t := range r.Taken {
			if failed := s.restoreTaken(ctx, t); failed != nil {
				err = errors.Join(err, failed)
			} else {
				restored = append(restored, t.String())
			}
		}
		return restored, errors.Join(err, os.Remove(file))
	}
	return nil, errors.New("its sandbox has taken nothing that could be put back")
}

func (t taken) String() string {
	if len(t.Settings) > 0 {
		return "git's " + keyNames(t.Settings)
	}
	return t.Path
}

func (s Spec) restoreTaken(ctx context.Context, t taken) error {
	if len(t.Settings) > 0 {
		name := relativeTo(s.GitDir, t.Path)
		defer s.lockGitFile(name)()
		text, err := readIn(s.GitDir, name)
		for _, set := range t.Settings {
			err = errors.Join(err, s.accept(s.settingName(set)))
		}
		if err == nil {
			text, err = s.rewrite(ctx, text, t.Settings, t.Settings)
		}
		if err != nil {
			return fmt.Errorf("cannot set %s again: %w", t, err)
		}
		return s.writeGitFile(name, text)
	}
	if dir := filepath.Dir(t.Path); (disk{}).find(dir).path != dir {
		return fmt.Errorf("%s has become a link, so what was taken stays at %s", dir, t.To)
	}
	if fspath.Exists(t.Path) && (!t.Replaced || moveAside(t.Path, t.To+".replaced") != nil) {
		return fmt.Errorf("%s exists again, so the one that was taken stays at %s", t.Path, t.To)
	}
	return errors.Join(s.accept(t.Guard), moveAside(t.To, t.Path))
}

// moveAside renames a path, and overwrites nothing.
func moveAside(path, to string) error {
	if fspath.Exists(to) {
		return fmt.Errorf("%s: %w", to, os.ErrExist)
	}
	return errors.Join(os.MkdirAll(filepath.Dir(to), 0o700), os.Rename(path, to))
}
