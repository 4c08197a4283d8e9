package git

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	"jig/models"
)

// BaseBranch returns the local branch that a worker's base stands for: main for origin/main.
func (s Settings) BaseBranch(base string) string {
	name := strings.TrimPrefix(base, Remotes)
	for _, remote := range s.Remotes() {
		if rest, found := strings.CutPrefix(name, remote+"/"); found {
			return Heads + rest
		}
	}
	return Heads + strings.TrimPrefix(base, Heads)
}

// Upstream returns the ref that a local branch follows, or "".
func (s Settings) Upstream(branch string) string {
	key := "branch." + strings.TrimPrefix(branch, Heads)
	switch remote, merge := s.Get(key+".remote"), s.Get(key+".merge"); {
	case remote == "" || remote == "." || merge == "":
		return ""
	default:
		return Remotes + remote + "/" + strings.TrimPrefix(merge, Heads)
	}
}

// BaseTips returns the commits whose history is not a worker's own work: its base,
// the local branch of that name, and that branch's upstream. own is the worker's branch.
func (h *Handle) BaseTips(ctx context.Context, base, own string) (tips []string, err error) {
	local := h.Settings.BaseBranch(base)
	// Branches go by their full names: a tag called origin/main, which any worker can make, would win over the short one.
	var names []string
	if local != Heads+strings.TrimPrefix(base, Heads) {
		names = append(names, Remotes+strings.TrimPrefix(base, Remotes))
	}
	if local != Heads+own {
		names = append(names, local, cmp.Or(h.Settings.Upstream(local), local))
	}
	if tips, err = h.commitsOf(ctx, names...); err == nil && tips == nil { // it is a tag or a commit
		tips, err = h.commitsOf(ctx, base)
	}
	if err == nil && tips == nil {
		err = fmt.Errorf("the base %s no longer exists; fetch it, or create it again", base)
	}
	return tips, err
}

// commitsOf returns the distinct commits of those names that have one.
func (h *Handle) commitsOf(ctx context.Context, names ...string) (commits []string, err error) {
	if names == nil {
		return nil, nil
	}
	out, err := h.Feed(ctx, strings.Join(names, "^{commit}\n")+"^{commit}\n", "cat-file", "--batch-check=%(objectname)")
	for hash := range strings.SplitSeq(out, "\n") {
		if IsHash(hash) && !slices.Contains(commits, hash) {
			commits = append(commits, hash)
		}
	}
	return commits, err
}

// Fork returns a commit that has all which some heads have taken from the tips
// of their base, and nothing else. If they share no history, it is the first tip.
func (h *Handle) Fork(ctx context.Context, tips []string, heads ...string) (string, error) {
	var forks []string
	for _, head := range heads {
		out, err := h.Text(ctx, append([]string{"merge-base", "--all", head}, tips...)...)
		if err != nil && !SaidNo(err) {
			return "", err
		}
		forks = append(forks, strings.Fields(out)...)
	}
	if len(forks) == 0 {
		return tips[0], nil
	}
	fork := forks[0]
	for _, other := range forks[1:] {
		switch {
		case h.IsAncestor(ctx, other, fork):
		case h.IsAncestor(ctx, fork, other):
			fork = other
		default: // it has merged both a local branch and its upstream, which have diverged
			merged, err := h.MergeTrees(ctx, fork, other)
			if err == nil && merged.Clean {
				fork, err = h.WorkingCommit(ctx, merged.Tree, fork, other)
			}
			if err != nil {
				return "", err
			}
		}
	}
	return fork, nil
}

// SinceLanding returns the commit at which a worker's own work starts: its fork, or
// else where its last landing on a branch ended. A squash leaves no other trace of that.
func (h *Handle) SinceLanding(ctx context.Context, fork, head, branch string, last models.Landed) string {
	if last.As != "" && h.IsAncestor(ctx, fork, last.Head) && h.IsAncestor(ctx, last.Head, head) && h.StillHas(ctx, branch, last) {
		return last.Head
	}
	return fork
}

// StillHas reports whether a branch has kept a landing. `git pull --rebase` keeps it as another commit with the same patch.
func (h *Handle) StillHas(ctx context.Context, branch string, landed models.Landed) bool {
	missing, err := h.Text(ctx, "rev-list", "--cherry-pick", "--right-only", "--no-merges", "--max-count=1", branch+"..."+landed.As, "--")
	return err == nil && missing == ""
}
