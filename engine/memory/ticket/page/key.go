// Package page reads and writes the Markdown pages of a ticket, its notes and
// its card, as people and agents really save them. It touches no file.
package page

import (
	"fmt"
	"strings"
)

// The pages' names in a ticket's folder.
const (
	NotesFile = "notes.md"
	CardFile  = "card.md"
	DraftFile = "card.draft.md"
)

// MaxKey is the length of the longest ticket key.
const MaxKey = 64

// ValidKey reports whether key can name a ticket. A valid key is one path
// element that is neither hidden nor a flag, so it cannot leave the folder.
func ValidKey(key string) bool { return wellFormed(key) && !reserved(key) }

// CheckKey is ValidKey with the reason.
func CheckKey(key string) error {
	switch {
	case reserved(key):
		return fmt.Errorf("%q is a word of `jig ticket` and cannot name a ticket; choose another key", key)
	case !wellFormed(key):
		return fmt.Errorf("%.80q is not a ticket key: use up to %d letters, digits, '_', '.' and '-', starting with a letter or digit, as in ENG-123", key, MaxKey)
	}
	return nil
}

func reserved(key string) bool { return key == "close" || key == "recall" || key == "off" }

func wellFormed(key string) bool {
	const alphanumeric = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789"
	return key != "" && len(key) <= MaxKey && strings.Contains(alphanumeric, key[:1]) && strings.Trim(key, alphanumeric+"_.-") == ""
}
