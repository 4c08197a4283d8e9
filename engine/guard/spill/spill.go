// Package spill keeps a long result out of a model's context: the model gets
// its head, and the path of a file that holds it all.
package spill

import (
	"bufio"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"
	"unicode/utf8"

	"jig/engine/sys/store"
	"jig/models"
)

const (
	// limit is the most characters that a result may have, and kept is how many
	// of a longer one the model sees.
	limit, kept = 50_000, 8_000
	maxName     = 100
	// maxBytes bounds all the files together, however young they are.
	maxBytes = 1 << 30
)

// File returns where a call's result would be spilled.
func File(dirs store.Dirs, session, callID string) string {
	return filepath.Join(dirs.Spill(), fileName(session), fileName(callID)+".txt")
}

// fileName keeps an id as it is, unless it could be more than a name.
func fileName(id string) string {
	const plain = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_-"
	if id == "" || len(id) > maxName || strings.Trim(id, plain) != "" {
		return store.ShortHash(id, 24)
	}
	return id
}

// Cap writes a result that is over the limit to file, and returns what the
// model sees in its place. For any other it returns nothing.
func Cap(file string, r models.Result) (string, error) {
	separators := max(0, len(r.Texts)-1)
	characters, size := separators, separators
	for _, text := range r.Texts {
		characters, size = characters+utf8.RuneCountInString(text), size+len(text)
	}
	// Structured content mostly repeats the text.
	var data []byte
	if characters <= limit {
		more := countRunes(r.Data)
		if more <= limit+2*size {
			return "", nil
		}
		if data, characters = r.Data, characters+more; size > 0 {
			r.Texts, characters = append(slices.Clip(r.Texts), ""), characters+1
		}
	}
	err := store.WriteStream(file, func(w *bufio.Writer) {
		for i, text := range r.Texts {
			if i > 0 {
				_ = w.WriteByte('\n')
			}
			_, _ = w.WriteString(text)
		}
		_, _ = w.Write(data)
	})
	if err != nil {
		return "", fmt.Errorf("it is over %d characters, and could not be saved: %w", limit, err)
	}
	return fmt.Sprintf("%.*s\n\n[jig kept the first %d of %d characters. Search or read the whole result in %s]",
		kept, head(r.Texts, data), kept, characters, file), nil
}

// head returns enough of the start of a file to hold the characters that are kept.
func head(texts []string, data []byte) string {
	const enough = kept * utf8.UTFMax
	var start []byte
	for i, text := range texts {
		if i > 0 {
			start = append(start, '\n')
		}
		if start = append(start, text[:min(len(text), enough)]...); len(start) >= enough {
			return string(start)
		}
	}
	return string(append(start, data[:min(len(data), enough)]...))
}

// countRunes is utf8.RuneCount, which copies all that follows the first byte that is not ASCII.
func countRunes(data []byte) (n int) {
	for ; len(data) > 0; n++ {
		_, size := utf8.DecodeRune(data)
		data = data[size:]
	}
	return n
}

// Trim deletes the oldest files until the rest are within maxBytes.
func Trim(dirs store.Dirs) {
	type spilled struct {
		path string
		fs.FileInfo
	}
	var all []spilled
	_ = filepath.WalkDir(dirs.Spill(), func(path string, _ fs.DirEntry, _ error) error {
		if info, err := os.Lstat(path); err == nil && info.Mode().IsRegular() {
			all = append(all, spilled{path, info})
		}
		return nil
	})
	slices.SortFunc(all, func(a, b spilled) int { return b.ModTime().Compare(a.ModTime()) })
	var total int64
	for _, file := range all {
		if total += file.Size(); total > maxBytes {
			_ = os.Remove(file.path)
		}
	}
}

// Prune deletes the files that are older than the retention.
func Prune(dirs store.Dirs, now time.Time, retentionDays int) error {
	var problems []error
	sessions, _ := os.ReadDir(dirs.Spill())
	for _, session := range sessions {
		dir := filepath.Join(dirs.Spill(), session.Name())
		problems = append(problems, store.RemoveOlder(dir, now.AddDate(0, 0, -retentionDays)))
		_ = os.Remove(dir) // only if that emptied it
	}
	return errors.Join(problems...)
}
