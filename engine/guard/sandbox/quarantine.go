package sandbox

import (
	"context"
	"errors"
	"os"
	"path/filepath"
	"strings"
	"time"

	"jig/engine/sys/store"
)

// quarantineStamp starts the name of whatever is put in the quarantine.
const quarantineStamp = "20060102-150405.000000"

// Quarantined is what one sweep took, or one changed copy of a guarded file.
type Quarantined struct {
	Path string
	Time time.Time
	Size int64
	// Taken names where its files came from, if a receipt says so.
	Taken []string
}

// Quarantine lists the quarantine in a Spec's Scratch, oldest first. It leaves
// out what jig cannot date, so that is never deleted.
func Quarantine(ctx context.Context, scratch string) (all []Quarantined) {
	entries, _ := os.ReadDir(filepath.Join(scratch, quarantineDir))
	for _, entry := range entries {
		name := entry.Name()
		at, err := time.Parse(quarantineStamp, name[:min(len(name), len(quarantineStamp))])
		if err != nil {
			continue
		}
		q := Quarantined{Path: filepath.Join(scratch, quarantineDir, name), Time: at}
		q.Size = store.DiskUsage(ctx, q.Path)
		// A receipt sorts just after its sweep's folder.
		if last := len(all) - 1; last >= 0 && q.Path == all[last].Path+".json" {
			var r receipt
			_ = store.ReadJSON(q.Path, receiptVersion, &r) // it only adds the names
			for _, t := range r.Taken {
				all[last].Taken = append(all[last].Taken, t.String())
			}
			all[last].Size += q.Size
			continue
		}
		all = append(all, q)
	}
	return all
}

func (q Quarantined) String() string {
	if q.Taken == nil {
		return filepath.Base(q.Path)
	}
	return strings.Join(q.Taken, ", ")
}

// Delete deletes it for good. The receipt goes first, so that nobody restores half of it.
func (q Quarantined) Delete() error {
	if err := os.Remove(q.Path + ".json"); err != nil && !errors.Is(err, os.ErrNotExist) {
		return err
	}
	return store.RemoveAll(q.Path)
}
