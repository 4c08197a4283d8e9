package worktree

import (
	"context"

	"jig/engine/sys/git"
)

// StartingFile reads up to limit bytes of a file in the commit that a worktree
// was made from. One that was restored was made from its own last commit, so
// for that the commit is the one where its branch leaves the base.
func (m *Manager) StartingFile(ctx context.Context, t Tree, restored bool, name string, limit int) (git.CommittedFile, error) {
	s, err := m.find(ctx, t)
	if err != nil {
		return git.CommittedFile{}, err
	}
	h, err := m.open(ctx, t.Repo)
	if err == nil && s.folder && s.admin != "" { // its attributes say which filters apply
		h, err = m.git.At(ctx, git.Location{Repo: t.Repo, Root: s.root, GitDir: s.admin})
	}
	if err != nil {
		return git.CommittedFile{}, err
	}
	start := s.mark.Start
	if start == "" {
		start, restored = t.ref(), true
	}
	if restored {
		// The base may be gone by now, and then the branch is all that is left.
		if fork, err := h.Text(ctx, "merge-base", "--end-of-options", start, t.Base); err == nil {
			start = fork
		}
	}
	commit, err := h.Text(ctx, "rev-parse", "--verify", "--end-of-options", start+"^{commit}")
	if err != nil {
		return git.CommittedFile{}, err
	}
	return h.FileAt(ctx, commit, name, limit)
}
