package worker

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"os"
	"slices"
	"strings"
	"time"

	"jig/engine/sys/fspath"
	"jig/engine/sys/store"
	"jig/models"
)

// Letter is a message that waits in a worker's folder until its agent is free.
type Letter struct {
	// Key is a few plain words for what it is about. It replaces a letter with the same key that still waits.
	Key  string `json:"-"`
	Text string `json:"text"`
	// FromPerson is set for a person's words. Others are marked as jig's.
	FromPerson bool `json:"fromPerson,omitempty"`
}

// Fate is what has become of a letter.
type Fate int

// The fates. Undelivered is also that of a letter which was withdrawn, or never posted.
const (
	Undelivered Fate = iota
	Waiting
	Delivered
)

// A letter's file is renamed as it goes, so it is typed at most once, whoever is killed when.
const (
	letterWaits = ".letter"
	letterTyped = ".typed"
	letterSent  = ".sent"
)

type storedLetter struct {
	V int `json:"v"`
	Letter
}

// Post leaves a letter, for Manager.DeliverPost or else the daemon to type.
func (f Folder) Post(letter Letter) error {
	if err := CheckMessage(letter.Text); err != nil {
		return err
	}
	if f.Origin() == nil {
		return ErrUnknown
	}
	return store.WriteJSON(f.path(letter.Key+letterWaits), storedLetter{1, letter})
}

// postLock is held from before a letter is taken until its fate is written down.
func (f Folder) postLock() string { return f.path("post.lock") }

// Withdraw takes back a letter that still waits.
func (f Folder) Withdraw(key string) { _ = os.Remove(f.path(key + letterWaits)) }

// Fate says what has become of the last letter with this key.
func (f Folder) Fate(key string) Fate {
	switch {
	case fspath.Exists(f.path(key + letterWaits)), fspath.Exists(f.path(key+letterTyped)) && store.Held(f.postLock()):
		return Waiting
	case fspath.Exists(f.path(key + letterSent)):
		return Delivered
	default:
		return Undelivered
	}
}

// sentLife is how long Fate remembers a delivery.
const sentLife = 30 * 24 * time.Hour

// forgetLetters deletes the marks of old deliveries. One that the review names
// stays, since without it a queued comment would become a draft again.
func (f Folder) forgetLetters(now time.Time) {
	review, err := os.ReadFile(f.ReviewFile())
	if err != nil && !errors.Is(err, os.ErrNotExist) {
		return
	}
	entries, _ := os.ReadDir(string(f))
	for _, entry := range entries {
		key, sent := strings.CutSuffix(entry.Name(), letterSent)
		if !sent || bytes.Contains(review, store.Marshal(key)) {
			continue
		}
		if info, err := entry.Info(); err == nil && now.Sub(info.ModTime()) > sentLife {
			_ = os.Remove(f.path(entry.Name())) // the next pruning tries again
		}
	}
}

// IsLetter reports whether a file in a worker's folder is a letter that waits.
func IsLetter(path string) bool { return strings.HasSuffix(path, letterWaits) }

// Letters returns the keys of those that wait, the oldest first.
func (f Folder) Letters() (keys []string) {
	entries, _ := os.ReadDir(string(f))
	posted := map[string]time.Time{}
	for _, entry := range entries {
		if key, waits := strings.CutSuffix(entry.Name(), letterWaits); waits {
			if info, err := entry.Info(); err == nil {
				keys, posted[key] = append(keys, key), info.ModTime()
			}
		}
	}
	slices.SortStableFunc(keys, func(a, b string) int { return posted[a].Compare(posted[b]) })
	return keys
}

// DeliverPost types the oldest letter, if any waits. It returns ErrNotNow unless the agent is between turns.
func (m *Manager) DeliverPost(ctx context.Context, id string) error {
	f := FolderOf(m.Dirs, id)
	keys := f.Letters()
	if keys == nil {
		return nil
	}
	file := f.path(keys[0])
	var letter storedLetter
	if err := store.ReadJSON(file+letterWaits, 1, &letter); err != nil {
		return fmt.Errorf("%w: %w", ErrNotNow, err)
	}
	start := OwnStart
	if letter.FromPerson {
		start = messageStart
	}
	unlock, err := store.Lock(ctx, f.postLock())
	if err != nil {
		return fmt.Errorf("%w: %w", ErrNotNow, err)
	}
	defer unlock()
	err = m.tell(ctx, id, start, letter.Text, func() error {
		var now storedLetter
		if store.ReadJSON(file+letterWaits, 1, &now) != nil || now != letter || os.Rename(file+letterWaits, file+letterTyped) != nil {
			return fmt.Errorf("%w: the message was replaced, or someone else has typed it", ErrNotNow)
		}
		_ = os.Remove(file + letterSent) // that of an earlier letter with this key
		return nil
	})
	switch {
	case err == nil:
		return errors.Join(os.WriteFile(file+letterSent, nil, 0o600), os.Remove(file+letterTyped))
	case !errors.Is(err, ErrNotNow):
		_ = os.Remove(file + letterTyped)
		_ = f.Append(models.Event{Type: models.EventNotice, Text: "a message did not arrive: " + err.Error()})
	}
	return err
}
