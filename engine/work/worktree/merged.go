package worktree

import (
	"context"
	"path/filepath"
	"slices"
	"strings"

	"jig/engine/sys/git"
	"jig/models"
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
	if err == nil && tip == s.Landed.Head && s.landedIn(ctx, s.repo, targets) {
		return true
	}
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

// OwnTip returns the tip of a worktree's branch if it holds work: commits that
// were made there, or those that it was taken over with. Otherwise it returns "".
func (m *Manager) OwnTip(ctx context.Context, t Tree) string {
	s, err := m.find(ctx, t)
	if err != nil || s.admin == "" || s.repo == nil || !s.mark.HadWork && !s.hasCommitted(ctx) {
		return ""
	}
	tip, _ := s.repo.Resolve(ctx, t.ref())
	return tip
}

// BaseWith returns the base of t, or else its local or remote namesake, whichever
// first has the work that ends at tip. It returns "" if none has.
func (m *Manager) BaseWith(ctx context.Context, t Tree, tip string, pull *models.PullRequest) (string, error) {
	h, err := m.open(ctx, t.Repo)
	if err != nil {
		return "", err
	}
	var fetched string
	if pull != nil && pull.State == models.PullMerged {
		// The work is what was merged, whatever the branch has gained or lacks.
		fetched, tip = fetchMerged(ctx, h, t, *pull), ""
		if git.IsHash(pull.Head) {
			tip, _ = h.Resolve(ctx, pull.Head+"^{commit}")
		}
	}
	refs, err := h.Refs(ctx)
	if err != nil {
		return "", err
	}
	bases := t.namesakes(refs)
	for _, base := range bases {
		has := []string{refs[base].Hash}
		if tip != "" && (h.IsAncestor(ctx, tip, base) || squashed(ctx, h, tip, has, has)) {
			return base, nil
		}
	}
	// The forge's word is enough for a branch that was fetched after it was given, even if that is not the base.
	if refs[fetched].Hash != "" {
		return fetched, nil
	}
	return "", ctx.Err()
}

// fetchMerged returns the remote branch that a pull request was merged into, if it could bring that up to date.
func fetchMerged(ctx context.Context, h *git.Handle, t Tree, pull models.PullRequest) string {
	ctx, cancel := context.WithTimeout(ctx, adoptPatience)
	defer cancel()
	remote := remoteOf(ctx, h, t.Base)
	if remote == "" || h.Fetch(ctx, remote) != nil {
		return ""
	}
	return git.Remotes + remote + "/" + pull.Base
}

// namesakes lists the branches, local and remote, that have the name of the base, which comes first.
func (t Tree) namesakes(refs git.Refs) []string {
	found, names := refs.Expand(t.Base), []string{"main", "master"}
	if len(found) > 0 {
		found, names = found[:1], []string{branchName(found[0])}
	}
	for _, ref := range refs.Names() {
		if slices.Contains(names, branchName(ref)) && !slices.Contains(found, ref) {
			found = append(found, ref)
		}
	}
	return found
}

// branchName returns a branch's name without its remote.
func branchName(ref string) string {
	if rest, ok := strings.CutPrefix(ref, git.Remotes); ok {
		_, name, _ := strings.Cut(rest, "/")
		return name
	}
	return strings.TrimPrefix(ref, git.Heads)
}
