// Package record keeps the account of calls and model turns: one JSON line
// each, in a file per UTC day, with no arguments and no output.
package record

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"time"

	"jig/engine/sys/store"
	"jig/models"
)

// Append adds a finished record to the file of its day.
func Append(dirs store.Dirs, r models.Record) error {
	r.V, r.Time = models.RecordVersion, r.Time.UTC()
	if err := store.MakeDir(dirs.Records()); err != nil {
		return err
	}
	return store.Append(dayFile(dirs, r.Time), r)
}

func dayFile(dirs store.Dirs, t time.Time) string {
	return filepath.Join(dirs.Records(), t.UTC().Format(time.DateOnly)+".jsonl")
}

// Prune deletes the records and agent sessions that are older than the
// retention, and closes the calls that a dead agent left open a day ago.
func Prune(dirs store.Dirs, now time.Time, retentionDays int) error {
	cutoff := now.AddDate(0, 0, -retentionDays)
	var problems []error
	sessions, _ := os.ReadDir(dirs.Sessions())
	for _, entry := range sessions {
		session := Session{dirs: dirs, dir: filepath.Join(dirs.Sessions(), entry.Name())}
		if info, err := entry.Info(); err == nil && info.ModTime().Before(cutoff) {
			problems = append(problems, os.RemoveAll(session.dir))
			continue
		}
		session.Abandon(func(r models.Record) bool { return now.Sub(r.Time) > 24*time.Hour })
	}
	days, err := os.ReadDir(dirs.Records())
	if !errors.Is(err, fs.ErrNotExist) {
		problems = append(problems, err)
	}
	for _, entry := range days {
		day, err := time.Parse(time.DateOnly, strings.TrimSuffix(entry.Name(), ".jsonl"))
		if err == nil && day.AddDate(0, 0, 1).Before(cutoff) {
			problems = append(problems, os.Remove(filepath.Join(dirs.Records(), entry.Name())))
		}
	}
	return errors.Join(problems...)
}
