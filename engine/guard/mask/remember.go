package mask

import (
	"bytes"
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"syscall"
	"time"

	"jig/engine/sys/fspath"
	"jig/engine/sys/store"
)

const (
	fingerprintsVersion = 1
	// maxPrints bounds what a hook loads. A token takes about eight.
	maxPrints = 2048
	// renewAfter spares a write each time a value is used again.
	renewAfter = time.Hour
	lockWait   = 10 * time.Second
)

// ErrTooShort is the error for a value that would match ordinary text.
var ErrTooShort = errors.New("the value is too short to be redacted")

// storedFingerprints is the stored form of the values that every process must redact.
type storedFingerprints struct {
	V       int     `json:"v"`
	Key     []byte  `json:"key"`
	Entries []entry `json:"entries"`
}

// entry holds the fingerprints of one value's spellings, packed to load quickly.
type entry struct {
	Until  time.Time `json:"until"`
	Prints []byte    `json:"prints"`
}

// FingerprintFile returns the file of fingerprints, for Options.
func FingerprintFile(dirs store.Dirs) string { return filepath.Join(keyDir(dirs), "secrets.json") }

// Spellings returns a value raw and in each encoding that is redacted.
func Spellings(value string) []string {
	return newKnown([]string{value}).forms()
}

// Remember adds a value to the fingerprint file, so that every Cleaner that uses the
// file redacts it until keep has passed. The value itself is not stored. A full file
// drops what would expire first.
func Remember(dirs store.Dirs, now time.Time, keep time.Duration, value string) error {
	k := newKnown([]string{value})
	if len(k.plain) == 0 {
		return ErrTooShort
	}
	if len(k.plain)+len(k.encoded) > maxPrints {
		return errors.New("the value has too many lines to be redacted")
	}
	return updateFingerprints(dirs, now, func(l *storedFingerprints) bool {
		fresh := entry{now.Add(keep).UTC().Truncate(time.Second), newHasher(l.Key).pack(k)}
		if i := slices.IndexFunc(l.Entries, func(e entry) bool { return bytes.Equal(e.Prints, fresh.Prints) }); i >= 0 {
			if fresh.Until.Sub(l.Entries[i].Until) < renewAfter {
				return false
			}
			l.Entries = slices.Delete(l.Entries, i, i+1)
		}
		slices.SortStableFunc(l.Entries, func(a, b entry) int { return b.Until.Compare(a.Until) })
		room := maxPrints*printSize - len(fresh.Prints)
		l.Entries = append(slices.DeleteFunc(l.Entries, func(e entry) bool {
			room -= len(e.Prints)
			return room < 0
		}), fresh)
		return true
	})
}

// Forget drops the fingerprints that have expired, and with the last one the key.
func Forget(dirs store.Dirs, now time.Time) error {
	if _, err := os.Stat(FingerprintFile(dirs)); isAbsent(err) {
		return nil
	}
	return updateFingerprints(dirs, now, func(*storedFingerprints) bool { return false })
}

// updateFingerprints changes the fingerprint file under its lock.
func updateFingerprints(dirs store.Dirs, now time.Time, change func(*storedFingerprints) bool) error {
	path := FingerprintFile(dirs)
	if err := store.MakeDir(filepath.Dir(path)); err != nil {
		return err
	}
	ctx, cancel := context.WithTimeout(context.Background(), lockWait)
	defer cancel()
	unlock, err := store.Lock(ctx, path+".lock")
	if err != nil {
		return fmt.Errorf("lock %s: %w", path, err)
	}
	defer unlock()
	l, err := readFingerprints(path)
	if isAbsent(err) {
		l, err = storedFingerprints{V: fingerprintsVersion, Key: make([]byte, keyBytes)}, nil
		_, _ = rand.Read(l.Key) // it never fails
	}
	if err != nil {
		return err
	}
	before := len(l.Entries)
	l.Entries = slices.DeleteFunc(l.Entries, func(e entry) bool { return e.Until.Before(now) })
	expired := len(l.Entries) < before
	if !change(&l) && !expired {
		return nil
	}
	if len(l.Entries) == 0 {
		return os.Remove(path)
	}
	if err := store.WriteJSON(path, l); err != nil {
		return err
	}
	// The kernel's own stamp is too coarse for a reader to tell two quick writes apart.
	return os.Chtimes(path, time.Time{}, time.Now())
}

func readFingerprints(path string) (l storedFingerprints, err error) {
	if err := store.ReadJSON(path, fingerprintsVersion, &l); err != nil {
		return l, err
	}
	if len(l.Key) != keyBytes || slices.ContainsFunc(l.Entries, func(e entry) bool { return !wellPacked(e.Prints) }) {
		return l, fmt.Errorf("%s is damaged; delete it, and jig makes another", path)
	}
	return l, nil
}

func isAbsent(err error) bool {
	return errors.Is(err, fs.ErrNotExist) || errors.Is(err, syscall.ENOTDIR)
}

// refresh learns what was remembered since the last call, at the cost of one
// stat. It runs after a text has arrived, and a value is remembered before it
// is handed out, so no text can hold one that is missed.
func (c *Cleaner) refresh() error {
	if c.fingerprintFile == "" {
		return nil
	}
	c.loading.Lock()
	defer c.loading.Unlock()
	stamp, err := fspath.StampOf(c.fingerprintFile)
	if old := c.prints.Load(); err == nil && old != nil && old.from == stamp {
		return nil
	}
	var l storedFingerprints
	if err == nil {
		l, err = readFingerprints(c.fingerprintFile)
	}
	switch {
	case isAbsent(err):
		c.prints.Store(nil)
	case err != nil:
		return fmt.Errorf("cannot tell which secrets to redact: %w", err)
	default:
		c.prints.Store(newFingerprintIndex(l, stamp))
	}
	return nil
}

// findKnown finds the values that were given, and those that are remembered.
func (c *Cleaner) findKnown(s string, edits []edit) []edit {
	return c.prints.Load().find(s, c.known().find(s, edits))
}
