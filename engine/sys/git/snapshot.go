package git

import (
	"cmp"
	"context"
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"golang.org/x/sync/errgroup"
	"golang.org/x/sys/unix"

	"jig/engine/sys/fspath"
)

// hugeFile is the size past which a Snapshot does not copy an uncommitted file.
const hugeFile = 32 << 20

// Snapshot is a worktree's files at one moment.
type Snapshot struct {
	// Head is its last commit. Tree is what `git add -A` and a commit would make of its files.
	Head, Tree string
	// Uncommitted has the paths in which the two may differ.
	Uncommitted []string
	// Skipped has those that Tree has as they are staged, if at all: huge and unreadable
	// files, and repositories of their own, which end in a slash.
	Skipped []string
}

// Snapshot stores the worktree's files as a tree, in the handle's object folder.
// It changes neither the index nor any ref.
func (h *Handle) Snapshot(ctx context.Context) (Snapshot, error) { return h.SnapshotAfter(ctx, Look{}) }

// SnapshotAfter is Snapshot for a caller that has just had a Look. It may miss
// a file that has first changed since, so it is only for showing to people.
func (h *Handle) SnapshotAfter(ctx context.Context, look Look) (s Snapshot, err error) {
	var only []string
	if look.NamesChanges() && h.overlooksNothing(ctx) {
		only = Records(look.uncommitted)
	}
	h, done, err := h.Scratch()
	if err != nil {
		return s, err
	}
	defer done()
	out, err := h.fullStatus(ctx, only)
	if err != nil {
		return s, err
	}
	var gone, changed strings.Builder
	for _, record := range Records(out) {
		if hash, ok := strings.CutPrefix(record, "# branch.oid "); ok {
			s.Head = hash
		}
		switch path, deleted := statusOf(record); {
		case path == "":
		case deleted: // a folder or a link may have taken its place
			s.Uncommitted = append(s.Uncommitted, path)
			gone.WriteString(path + "\x00")
		case storable(h.Root, path):
			s.Uncommitted = append(s.Uncommitted, path)
			changed.WriteString(path + "\x00")
		default:
			s.Skipped = append(s.Skipped, path)
		}
	}
	if !IsHash(s.Head) {
		return s, fmt.Errorf("%s is on a branch with no commit", h.Root)
	}
	if len(s.Uncommitted)+len(s.Skipped) == 0 {
		s.Tree, err = h.Text(ctx, "rev-parse", s.Head+"^{tree}")
		return s, err
	}
	if gone.Len() > 0 {
		_, err = h.Feed(ctx, gone.String(), "update-index", "--force-remove", "-z", "--stdin")
	}
	if err == nil && changed.Len() > 0 {
		_, err = h.Feed(ctx, changed.String(), "-c", "core.safecrlf=false", "update-index", "--add", "--remove", "--replace", "-z", "--stdin")
	}
	if err == nil {
		s.Tree, err = h.Text(ctx, "write-tree", "--missing-ok")
	}
	return s, err
}

// fullStatus is git's status, with the files that a flag in the index tells it to overlook.
// It takes those flags away, so it is for a Scratch handle. A caller that knows of no flag may name the only paths to look at.
func (h *Handle) fullStatus(ctx context.Context, only []string) (string, error) {
	status := func() (string, error) {
		// `git add` would run git in submodules, under config that nobody has audited.
		args := []string{"-c", "core.untrackedCache=false", "status", "--porcelain=v2", "-z", "--branch", "--no-ahead-behind", "--no-renames", "--untracked-files=all", "--ignore-submodules=dirty", "--"}
		return h.Text(ctx, append(args, only...)...)
	}
	if only != nil {
		return status()
	}
	var flagged strings.Builder
	var listing errgroup.Group
	listing.Go(func() error {
		entries, err := h.flaggedEntries(ctx)
		for _, e := range entries {
			// A skipped file that is absent is outside a sparse checkout, and not deleted.
			if !e.skipped || fspath.Exists(filepath.Join(h.Root, e.path)) {
				flagged.WriteString(e.record + "\x00")
			}
		}
		return err
	})
	out, err := status()
	if err = cmp.Or(listing.Wait(), err); err != nil || flagged.Len() == 0 {
		return out, err
	}
	if _, err := h.Feed(ctx, flagged.String(), "-c", "core.ignoreStat=false", "update-index", "-z", "--index-info"); err != nil {
		return "", err
	}
	return status()
}

// flaggedEntry is a file that the index tells git to assume unchanged, or to skip.
type flaggedEntry struct {
	record, path string
	skipped      bool
}

func (h *Handle) flaggedEntries(ctx context.Context) (entries []flaggedEntry, err error) {
	out, err := h.Text(ctx, "ls-files", "-z", "-v", "--stage")
	for line := range strings.SplitSeq(out, "\x00") {
		if tag, record, _ := strings.Cut(line, " "); tag == "h" || strings.EqualFold(tag, "s") {
			_, path, _ := strings.Cut(record, "\t")
			entries = append(entries, flaggedEntry{record, path, tag != "h"})
		}
	}
	return entries, err
}

// overlooksNothing reports whether a lasting copy of the index has no flagged entry. git is asked once for each copy.
func (h *Handle) overlooksNothing(ctx context.Context) bool {
	if !h.ownIndex || h.Settings.Get("core.ignorestat") != "" { // with that, git sets flags in the copy
		return false
	}
	c := h.client
	c.mu.Lock()
	known := c.flags[h.GitDir]
	c.mu.Unlock()
	if known.index != h.index {
		entries, err := h.flaggedEntries(ctx)
		if err != nil {
			return false
		}
		known = indexFlags{h.index, entries == nil}
		c.mu.Lock()
		c.flags[h.GitDir] = known
		c.mu.Unlock()
	}
	return known.none
}

// indexFlags says whether one copy of an index has flagged entries.
type indexFlags struct {
	index string
	none  bool
}

// statusOf returns the path of a record of git's status, if it has one.
func statusOf(record string) (path string, deleted bool) {
	n := map[byte]int{'?': 2, '1': 9, 'u': 11}[record[0]]
	if n == 0 {
		return "", false
	}
	fields := strings.SplitN(record, " ", n)
	return fields[n-1], record[0] == '1' && strings.Contains(fields[1], "D")
}

func storable(root, path string) bool {
	file := filepath.Join(root, path)
	info, err := os.Lstat(file)
	switch {
	case err != nil: // git will find it gone too
		return true
	case info.Mode().IsRegular():
		return info.Size() <= hugeFile && unix.Access(file, unix.R_OK) == nil
	default:
		return !strings.HasSuffix(path, "/") && (info.IsDir() || info.Mode()&os.ModeSymlink != 0)
	}
}
