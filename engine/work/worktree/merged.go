package worktree

import (
	"context"
	"path/filepath"
	"slices"
	"strings"
)

// Merged reports whether commits were made in a worktree, and all of its branch
// is now on the base or the default branch, by a merge, a rebase or a squash.
// Any failure means no.
func (m *Manager) Merged(ctx context.Context, t Tree) bool {
	s, err := m.find(ctx, t)
	if err != nil || s.admin == "" || s.repo == nil {
		return false
	}
	refs, err := s.repo.Refs(ctx)
	tip, targets := refs[s.ref()].Hash, s.targets(refs)
	if err != nil || tip == "" || tip == s.mark.Start || !s.hasCommitted(ctx) {
		return false
	}
	only, err := commitsOf(ctx, s.repo, excluding(tip, targets))
	return err == nil && (len(only) == 0 || squashed(ctx, s.repo, tip, targets, targets))
}

// hasCommitted tells work that has merged from a branch that has only caught up with its base.
func (s site) hasCommitted(ctx context.Context) bool {
	head := "worktrees/" + filepath.Base(s.admin) + "/HEAD"
	out, _ := s.repo.Text(ctx, "log", "--walk-reflogs", "--no-show-signature", "--format=%gs", head, "--") // with no reflog, nothing is known
	return slices.ContainsFunc(lines(out), func(entry string) bool {
		return strings.HasPrefix(entry, "commit") || strings.HasPrefix(entry, "cherry-pick") || strings.HasPrefix(entry, "revert")
	})
}
