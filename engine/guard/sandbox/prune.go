package sandbox

import (
	"errors"
	"os"
	"path/filepath"
	"strings"
	"time"

	"jig/engine/sys/fspath"
	"jig/engine/sys/store"
)

// cacheLife is how long a file that can be made again is kept.
const cacheLife = 30 * 24 * time.Hour

// Prune deletes, in a Spec's Scratch, what is cached for worktrees that are gone
// and what killed commands left. It never deletes a quarantined file.
func Prune(scratch string, now time.Time) (err error) {
	remove := func(dir string, stale func(path string, age time.Duration) bool) {
		entries, _ := os.ReadDir(dir)
		for _, entry := range entries {
			path := filepath.Join(dir, entry.Name())
			if at := changedAt(path); !at.IsZero() && stale(path, now.Sub(at)) {
				err = errors.Join(err, store.RemoveAll(path))
			}
		}
	}
	old := func(_ string, age time.Duration) bool { return age > cacheLife }
	remove(filepath.Join(scratch, standInDir), old)
	remove(filepath.Join(scratch, acceptedDir), old)
	remove(filepath.Join(scratch, draftDir), old)
	remove(filepath.Join(scratch, foundDir), func(path string, age time.Duration) bool {
		var known findings
		if store.ReadJSON(path, findingsVersion, &known) != nil || known.Tree == "" {
			return age > cacheLife
		}
		_, err := os.Lstat(known.Tree)
		return absent(err)
	})
	remove(filepath.Join(scratch, backupDir), func(path string, age time.Duration) bool {
		return age > orphanLife && !fspath.Exists(filepath.Join(scratch, foundDir, filepath.Base(path)+".json"))
	})
	repositories, _ := os.ReadDir(filepath.Join(scratch, runningDir))
	for _, entry := range repositories {
		if !strings.HasSuffix(entry.Name(), ".lock") {
			remove(filepath.Join(scratch, runningDir, entry.Name()), func(path string, age time.Duration) bool {
				return age > orphanLife && !store.Held(strings.TrimSuffix(path, claimsSuffix))
			})
		}
	}
	return err
}
