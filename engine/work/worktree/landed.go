package worktree

import (
	"context"
	"slices"

	"jig/engine/sys/git"
	"jig/models"
)

// LandReason starts the entry that a landing leaves in its branch's reflog.
const LandReason = "jig land"

// StartingBase returns base, or in place of a remote's branch the local one,
// while that holds landed work which the remote's lacks.
func (m *Manager) StartingBase(ctx context.Context, repo models.Repo, base string, report models.Reporter) string {
	if base == "" {
		return ""
	}
	h, err := m.open(ctx, repo)
	if err != nil {
		return base
	}
	refs, _ := h.Refs(ctx) // the spawn reports the same fault
	return withLanded(ctx, h, refs, base, report)
}

func withLanded(ctx context.Context, h *git.Handle, refs git.Refs, base string, report models.Reporter) string {
	meant := refs.Expand(base)
	if len(meant) == 0 {
		return base
	}
	remote := refs[meant[0]]
	if remote.Target != "" {
		meant[0] = remote.Target
	}
	local := h.Settings.BaseBranch(meant[0])
	if refs[local].Hash == "" || refs[local].Hash == remote.Hash {
		return base
	}
	// A commit is known by what `git pull --rebase` keeps of it.
	const identity = "--format=%at %ae %s"
	landed, _ := h.Text(ctx, "log", "--walk-reflogs", "--grep-reflog=^"+LandReason+":", identity, local, "--")
	if landed == "" {
		return base
	}
	ahead, _ := h.Text(ctx, "log", identity, local, "^"+remote.Hash, "--")
	if known := lines(landed); !slices.ContainsFunc(lines(ahead), func(commit string) bool { return slices.Contains(known, commit) }) {
		return base
	}
	if !h.IsAncestor(ctx, remote.Hash, local) {
		report.Tell(models.StepWarning, "the worker starts from %s, which has landed work and lacks commits of %s; `git pull --rebase` there joins the two",
			git.Short(local), git.Short(meant[0]))
	}
	return local
}

// landedIn reports whether the commit that a landing made of the tree's work is
// still in the history of one of the holders. A person may have taken it back.
func (t Tree) landedIn(ctx context.Context, h *git.Handle, holders []string) bool {
	if !git.IsHash(t.Landed.As) || !git.IsHash(t.Landed.Head) {
		return false
	}
	if head, _ := h.Resolve(ctx, t.Landed.Head+"^{commit}"); head == "" {
		return false
	}
	only, err := commitsOf(ctx, h, excluding(t.Landed.As, holders), "--max-count=1")
	return err == nil && len(only) == 0
}

// Stopped describes the operations, such as a rebase, that wait in a worktree's git directory.
func Stopped(gitDir string) []string { return stopped(gitDir) }
