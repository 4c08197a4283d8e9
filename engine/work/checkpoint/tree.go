package checkpoint

import (
	"context"
	"fmt"
	"strings"

	"jig/engine/sys/git"
	"jig/models"
)

// Tree returns the git tree of a checkpoint's tracked and untracked files. It
// has no ignored file. Only a handle from Read sees it.
func (w *Worker) Tree(ctx context.Context, id string) (tree string, err error) {
	c, err := w.resolve(id)
	if err != nil {
		return "", err
	}
	at, err := w.locate()
	if err != nil { // the worker was removed
		at = git.Location{Repo: w.repo, GitDir: w.repo.GitDir}
	}
	leave, err := w.enter(ctx)
	if err != nil {
		return "", err
	}
	defer leave()
	h, err := w.git.At(ctx, at)
	if err != nil {
		return "", err
	}
	return w.tree(ctx, h, c)
}

// tree lays a resolved checkpoint's edits over its tree, but for those of ignored files.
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
// until the next Prune.
func (s *Store) Read(ctx context.Context, use func(*git.Handle) error) error {
	leave, err := s.enter(ctx)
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

// Diff shows the change from one tree or commit to another.
func (s *Store) Diff(ctx context.Context, from, to string) (p models.Preview, err error) {
	err = s.Read(ctx, func(h *git.Handle) error { return h.DiffTrees(ctx, &p, from, to) })
	return p, err
}
