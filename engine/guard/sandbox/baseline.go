package sandbox

import (
	"context"
	"crypto/rand"
	"encoding/json"
	"errors"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"jig/engine/sys/store"
)

const (
	runningDir      = "running"
	baselineVersion = 1
	// orphanLife is how long the baseline of a killed command is still acted on.
	// After that, what has changed is more likely the user's doing.
	orphanLife = 10 * time.Minute
	sweepWait  = 30 * time.Second
)

// baseline is how things stood when a command began, for what no mount can
// protect. It is kept in a file, locked while the command runs, so that killing
// jig does not escape the sweep.
type baseline struct {
	Version int      `json:"v"`
	Trees   []string `json:"trees"`
	// Open holds the folders that the command could write.
	Open []string `json:"open"`
	// Absent holds the protected paths that it could have made.
	Absent []string `json:"absent"`
	Links  []link   `json:"links"`
	// Git holds git's config files and pointers, by their path in its folder.
	Git map[string][]byte `json:"git"`
	// ReadOnly is set if the command could not write those.
	ReadOnly bool `json:"readOnly,omitempty"`
	// Watched holds the guarded paths that git may update, and Backups their files.
	Watched []string          `json:"watched,omitempty"`
	Backups map[string]backup `json:"held,omitempty"`
	// Mounted holds the protected files that it can reach if another program replaces them, which takes their mounts away.
	Mounted []string `json:"mounted,omitempty"`
	// Witnessed is set if the command's claims are in a log beside this file.
	Witnessed bool `json:"witnessed,omitempty"`

	path  string
	file  *os.File
	began time.Time
}

func (s Spec) baselines() string { return filepath.Join(s.Scratch, runningDir, digest(s.GitDir)) }

func (l *layout) observe() *baseline {
	b := &baseline{Version: baselineVersion, Trees: l.trees(), Git: l.gitFiles(), Watched: l.watched, ReadOnly: l.ReadOnly && !l.at(l.GitDir).kind.writable()}
	for _, r := range l.rules {
		switch {
		case r.kind.writable():
			b.Open = append(b.Open, r.path)
		case r.kind == secret && slices.Contains(onlyLogins, relativeTo(l.Home, r.path)):
		case r.absent && !guardsAbsent && r.outer.writable() && r.kind != socket && r.kind != runtimeDir && r.kind != shown && r.kind != public:
			b.Absent = append(b.Absent, r.path)
		case !r.absent && !r.dir && r.outer.writable() && r.kind != overlay && !slices.Contains(l.watched, r.path):
			b.Mounted = append(b.Mounted, r.path)
		}
	}
	for _, met := range l.links {
		if l.at(met.Path).kind.writable() && !slices.Contains(b.Links, met) {
			b.Links = append(b.Links, met)
		}
	}
	return b
}

// record saves the baseline for a command that is about to start.
func (l *layout) record() (b *baseline, err error) {
	b = l.observe()
	b.Witnessed = !guardsAbsent
	if b.Backups, err = l.backUp(); err != nil {
		return nil, err
	}
	data, err := json.Marshal(b)
	if err = errors.Join(err, os.MkdirAll(l.baselines(), 0o700)); err != nil {
		return nil, err
	}
	// It gets its name only once it is locked and whole.
	if b.file, err = os.CreateTemp(l.baselines(), ".new"); err != nil {
		return nil, err
	}
	b.path = filepath.Join(l.baselines(), rand.Text()+".json")
	_, err = b.file.Write(data)
	err = errors.Join(err, store.LockOpen(int(b.file.Fd()), sweepWait), os.Rename(b.file.Name(), b.path))
	if err != nil {
		return nil, errors.Join(err, b.file.Close())
	}
	b.began = changedAt(b.path)
	return b, nil
}

// finish undoes what the command should not have done, and says what that was.
func (b *baseline) finish(ctx context.Context, s Spec) []string {
	defer b.file.Close()
	defer s.lockSweeps(ctx)()
	notes := b.sweep(ctx, s, s.gitFiles(), true)
	b.remove()
	return notes
}

func (b *baseline) remove() {
	_, _ = os.Remove(b.path), os.Remove(b.claimLog())
}

// lockSweeps keeps two sweeps from repairing one file at once. A late sweep would
// be worse, so after sweepWait it goes on without the lock.
func (s Spec) lockSweeps(ctx context.Context) (unlock func()) {
	ctx, cancel := context.WithTimeout(ctx, sweepWait)
	defer cancel()
	unlock, err := store.Lock(ctx, s.baselines()+".lock")
	if err != nil {
		return func() {}
	}
	return unlock
}

// SweepRepository removes the git keys that can run a program and that commands still
// running in this repository have added. It also sweeps for commands that were killed.
// It returns a note for everything that it found, repaired or not. Any goroutine or
// process may call it.
func (s Spec) SweepRepository(ctx context.Context) (notes []string) {
	s = s.resolved(disk{})
	entries, _ := os.ReadDir(s.baselines())
	if len(entries) == 0 {
		return nil
	}
	defer s.lockSweeps(ctx)()
	var all []*baseline
	for _, entry := range entries {
		b := &baseline{path: filepath.Join(s.baselines(), entry.Name())}
		b.began = changedAt(b.path)
		if strings.HasSuffix(b.path, ".json") && store.ReadJSON(b.path, baselineVersion, b) == nil {
			all = append(all, b)
		}
	}
	// The oldest has seen the least tampering.
	slices.SortFunc(all, func(a, b *baseline) int { return a.began.Compare(b.began) })
	git := s.gitFiles()
	for _, b := range all {
		killed := !store.Held(b.path)
		if !killed || time.Since(b.began) < orphanLife {
			if found := b.sweep(ctx, s, git, killed); len(found) > 0 {
				notes, git = append(notes, found...), s.gitFiles()
			}
		}
		if killed {
			b.remove()
		}
	}
	return notes
}
