package git

import (
	"context"
	"path/filepath"
	"strings"
	"time"

	"jig/engine/sys/fspath"
	"jig/models"
)

// StashEntry is one entry of the stash, which all worktrees share.
type StashEntry struct {
	Hash    string `json:"hash"`
	Subject string `json:"subject"`
}

// Branch returns the short name of the branch that the entry was made on, if it says.
func (e StashEntry) Branch() string {
	where, _, _ := strings.Cut(e.Subject, ": ")
	for _, start := range []string{"WIP on ", "On "} {
		if branch, ok := strings.CutPrefix(where, start); ok {
			return branch
		}
	}
	return ""
}

// Tips is where a repository's branches, tags and stash stand.
type Tips struct {
	// Refs maps the full name of each branch and tag to its hash.
	Refs map[string]string `json:"refs"`
	// Stash has the newest entry first.
	Stash []StashEntry `json:"stash,omitempty"`
}

// Tips reads the repository's branches, tags and stash.
func (h *Handle) Tips(ctx context.Context) (Tips, error) {
	refs, err := h.Refs(ctx, Heads, Tags, "refs/stash")
	tips := Tips{Refs: map[string]string{}}
	for name, ref := range refs {
		tips.Refs[name] = ref.Hash
	}
	if err != nil || tips.Refs["refs/stash"] == "" {
		return tips, err
	}
	delete(tips.Refs, "refs/stash")
	out, err := h.Text(ctx, "log", "--walk-reflogs", "--no-show-signature", "--format=%H %gs", "refs/stash", "--")
	for line := range strings.Lines(out) {
		hash, subject, _ := strings.Cut(strings.TrimSpace(line), " ")
		tips.Stash = append(tips.Stash, StashEntry{hash, subject})
	}
	return tips, err
}

// TipsStamp returns a text that changes when Tips would, without starting git.
// It is empty if a change could go unnoticed.
func TipsStamp(repo models.Repo) string { return refsStamp(repo, Heads, Tags) }

// BranchesStamp is TipsStamp for the local and remote branches.
func BranchesStamp(repo models.Repo) string { return refsStamp(repo, Heads, Remotes) }

func refsStamp(repo models.Repo, prefixes ...string) string {
	s := &stamp{taken: time.Now()}
	for _, name := range []string{"packed-refs", "reftable/tables.list", "refs/stash", "logs/refs/stash"} {
		s.files([]string{filepath.Join(repo.GitDir, name)})
	}
	for _, name := range prefixes {
		if dir := filepath.Join(repo.GitDir, name); fspath.Exists(dir) {
			s.tree(dir, nil)
		}
	}
	return s.sum()
}
