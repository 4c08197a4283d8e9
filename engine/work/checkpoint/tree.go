package checkpoint

import (
	"context"
	"errors"
	"fmt"
	"strings"

	"jig/engine/sys/git"
)

// tree returns a resolved checkpoint's git tree with its edits applied, except those of ignored files.
func (w *Worker) tree(ctx context.Context, h *git.Handle, c Checkpoint) (string, error) {
	if len(c.Edits) == 0 {
		return c.State.Tree, nil
	}
	scratch, done, err := w.inStore(h).Scratch()
	if err != nil {
		return "", err
	}
	defer done()
	files, err := w.flatten(ctx, scratch, c.State.Tree)
	if err != nil {
		return "", err
	}
	var paths []string
	for _, edit := range c.Edits {
		paths = append(paths, edit.Path)
	}
	// If git cannot tell, only the files that the tree has are known not to be ignored.
	ignored, unknown := matchIgnored(ctx, h, paths)
	for _, edit := range c.Edits {
		if _, listed := files[edit.Path]; listed || unknown == nil && !ignored[edit.Path] {
			files.overlay([]Edit{edit})
		}
	}
	var records strings.Builder
	for name, e := range files {
		switch {
		case e.kind() == modeGitlink:
			fmt.Fprintf(&records, "%o %s\t%s\x00", e.mode, e.id, name)
		case e.mode != 0 && e.kind() != modeDir:
			fmt.Fprintf(&records, "%o %s\t%s\x00", gitMode(e.mode), e.id, name)
		}
	}
	if _, err := scratch.Text(ctx, "read-tree", "--empty"); err != nil {
		return "", err
	}
	if _, err := scratch.Feed(ctx, records.String(), "update-index", "-z", "--index-info"); err != nil {
		return "", err
	}
	return scratch.Text(ctx, "write-tree", "--missing-ok")
}

// Read calls use with a handle that sees the trees and commits of checkpoints
// beside the repository's own. Objects that it writes go to the store, and last
// at least until the next Prune.
func (s *Store) Read(ctx context.Context, use func(*git.Handle) error) error {
	leave, err := s.lockShared(ctx)
	if err != nil {
		return err
	}
	defer leave()
	h, err := s.open(ctx)
	if err != nil {
		return err
	}
	return use(s.inStore(h))
}

// ReadWorktree is Read with a handle on the worker's worktree. That one obeys
// the worktree's own .gitattributes, so it is not for what a person is shown.
func (w *Worker) ReadWorktree(ctx context.Context, use func(repo, worktree *git.Handle) error) error {
	return w.Read(ctx, func(repo *git.Handle) error {
		at, err := w.locate()
		if err != nil {
			return err
		}
		h, err := w.git.At(ctx, at)
		if err != nil {
			return err
		}
		return use(repo, w.inStore(h))
	})
}

// TurnStart returns the files, as they were on disk, and the commit with which the last turn began.
func (w *Worker) TurnStart(ctx context.Context, h *git.Handle) (tree, head string, err error) {
	id, err := w.LastTurn()
	if id == "" {
		return "", "", errors.Join(err, errors.New("no checkpoint has the start of its last turn"))
	}
	c, err := w.resolve(id)
	if err != nil {
		return "", "", err
	}
	tree, err = w.tree(ctx, h, c)
	return tree, c.State.Head, err
}
