package git

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"strings"
)

// hugeFile is the size past which a Snapshot does not copy an uncommitted file.
const hugeFile = 32 << 20

// Snapshot is a worktree's files at one moment.
type Snapshot struct {
	// Head is its last commit. Tree is what `git add -A` and a commit would make of its files.
	Head, Tree string
	// Uncommitted has the paths in which the two may differ.
	Uncommitted []string
	// Skipped has those that Tree has as they are staged, if at all: huge files, and
	// repositories of their own, which end in a slash.
	Skipped []string
}

// Snapshot stores the worktree's files as a tree, in the handle's object folder.
// It changes neither the index nor any ref.
func (h *Handle) Snapshot(ctx context.Context) (s Snapshot, err error) {
	h, done, err := h.Scratch()
	if err != nil {
		return s, err
	}
	defer done()
	// `git add` would run git in submodules, under config that nobody has audited.
	out, err := h.Text(ctx, "status", "--porcelain=v2", "-z", "--branch", "--no-ahead-behind", "--no-renames", "--untracked-files=all", "--ignore-submodules=dirty")
	if err != nil {
		return s, err
	}
	for _, record := range Records(out) {
		s.read(h.Root, record)
	}
	if !IsHash(s.Head) {
		return s, fmt.Errorf("%s is on a branch with no commit", h.Root)
	}
	if len(s.Uncommitted)+len(s.Skipped) == 0 {
		s.Tree, err = h.Text(ctx, "rev-parse", s.Head+"^{tree}")
		return s, err
	}
	if len(s.Uncommitted) > 0 {
		_, err = h.Feed(ctx, strings.Join(s.Uncommitted, "\x00")+"\x00", "-c", "core.safecrlf=false", "update-index", "--add", "--remove", "--replace", "-z", "--stdin")
	}
	if err == nil {
		s.Tree, err = h.Text(ctx, "write-tree", "--missing-ok")
	}
	return s, err
}

// read takes one record of git's status.
func (s *Snapshot) read(root, record string) {
	if hash, ok := strings.CutPrefix(record, "# branch.oid "); ok {
		s.Head = hash
	}
	fields := map[byte]int{'?': 2, '1': 9, 'u': 11}[record[0]]
	if fields == 0 {
		return
	}
	path := strings.SplitN(record, " ", fields)[fields-1]
	if info, err := os.Lstat(filepath.Join(root, path)); strings.HasSuffix(path, "/") || err == nil && info.Size() > hugeFile {
		s.Skipped = append(s.Skipped, path)
	} else {
		s.Uncommitted = append(s.Uncommitted, path)
	}
}
