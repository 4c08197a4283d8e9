package git

import (
	"cmp"
	"crypto/rand"
	"errors"
	"fmt"
	"io"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"jig/engine/sys/fspath"
)

// largeIndex is the size of an index of some thousands of files.
const largeIndex = 300 << 10

// WithIndexIn returns a handle that looks at a large worktree through a copy of
// its index, which is kept in dir until the index changes.
//
// git leaves notes in an index that make its next status faster, and after a
// checkout it rereads files until it has. jig may not write the agent's index,
// so without a copy each look would be as slow as the first.
func (h *Handle) WithIndexIn(dir string) *Handle {
	index := filepath.Join(h.GitDir, "index")
	stamp, err := fspath.StampOf(index)
	if err != nil || stamp.Size < largeIndex {
		return h
	}
	// The name has the stamp, so a git that is still at work on an older copy cannot replace this one.
	own := filepath.Join(dir, fmt.Sprintf("index-%x.cache", stamp.Hash()))
	if !fspath.Exists(own) {
		removeOldCopies(dir)
		partial := own + "." + rand.Text()
		if copyIndex(index, partial) != nil || os.Rename(partial, own) != nil {
			_ = os.Remove(partial)
			return h
		}
	}
	copied := h.withIndex(own)
	copied.ownIndex = true
	return copied
}

// removeOldCopies spares the newest, which another jig may be about to open: git takes a missing index for an empty one.
func removeOldCopies(dir string) {
	entries, _ := os.ReadDir(dir)
	changed := map[string]int64{}
	for _, entry := range entries {
		if file := filepath.Join(dir, entry.Name()); strings.HasPrefix(entry.Name(), "index-") {
			stamp, _ := fspath.StampOf(file)
			changed[file] = stamp.Changed
		}
	}
	files := slices.SortedFunc(maps.Keys(changed), func(a, b string) int { return cmp.Compare(changed[a], changed[b]) })
	for _, file := range files[:max(len(files)-1, 0)] {
		_ = os.Remove(file)
	}
}

func (h *Handle) withIndex(file string) *Handle {
	copied := *h
	copied.index, copied.ownIndex = file, false
	copied.off = append(slices.Clone(h.off), Setting{Key: "core.splitIndex", Value: "false"})
	return &copied
}

// Scratch returns a handle on a private copy of the index, which can be changed
// without the agent noticing. Call done to delete the copy.
func (h *Handle) Scratch() (scratch *Handle, done func(), err error) {
	dir, err := os.MkdirTemp("", "jig-index")
	if err != nil {
		return nil, nil, err
	}
	done = func() { _ = os.RemoveAll(dir) }
	copied := h.withIndex(filepath.Join(dir, "index"))
	from := filepath.Join(h.GitDir, "index")
	if h.ownIndex && fspath.Exists(h.index) {
		from = h.index
	}
	if err := copyIndex(from, copied.index); err != nil {
		done()
		return nil, nil, err
	}
	return copied, done, nil
}

func copyIndex(from, to string) error {
	f, err := os.Open(from)
	if errors.Is(err, os.ErrNotExist) {
		return nil
	}
	if err != nil {
		return err
	}
	defer f.Close()
	info, err := f.Stat()
	if err != nil {
		return err
	}
	data, err := io.ReadAll(f)
	if err != nil {
		return err
	}
	// git rereads files as new as the index, so a later time would hide edits.
	return errors.Join(os.WriteFile(to, data, 0o600), os.Chtimes(to, time.Time{}, info.ModTime()))
}
