package worktree

import (
	"context"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"jig/engine/sys/fspath"
	"jig/engine/sys/git"
	"jig/models"
)

// Plan checks that a worktree can be made, settles its base, and changes
// nothing. from is where the user stands, which decides what HEAD means.
func (m *Manager) Plan(ctx context.Context, repo models.Repo, from, branch, path, base string) (Tree, error) {
	h, err := m.open(ctx, repo)
	if err != nil {
		return Tree{}, err
	}
	if err := h.Trusted(); err != nil {
		return Tree{}, err
	}
	if loc, err := git.Locate(from); from != "" && err == nil && loc.Repo.GitDir == repo.GitDir {
		if h, err = m.git.At(ctx, loc); err != nil {
			return Tree{}, err
		}
	}
	refs, err := h.Refs(ctx)
	if err != nil {
		return Tree{}, err
	}
	t := Tree{Repo: repo, Branch: branch}
	if t.Path, err = filepath.Abs(path); err != nil {
		return Tree{}, err
	}
	if err := checkBranch(ctx, h, refs, branch); err != nil {
		return Tree{}, err
	}
	if err := checkPath(t); err != nil {
		return Tree{}, err
	}
	if t.Base, err = settleBase(ctx, h, refs, base); err != nil {
		return Tree{}, err
	}
	// A worker named after the tag that it starts from would shadow its base.
	if t.Base == branch {
		t.Base = refs.Expand(branch)[0]
	}
	return t, nil
}

func checkBranch(ctx context.Context, h *git.Handle, refs git.Refs, branch string) error {
	ref := git.Heads + branch
	invalid := fmt.Errorf("%q cannot be the name of a git branch; use letters, digits, - and /", branch)
	if branch == "HEAD" || branch == "@" || strings.HasPrefix(branch, "-") || strings.HasPrefix(branch, "refs/") ||
		strings.ContainsRune(branch, 0) || git.IsHash(branch) {
		return invalid
	}
	if _, err := h.Text(ctx, "check-ref-format", ref); git.SaidNo(err) {
		return invalid
	} else if err != nil {
		return err
	}
	for _, name := range refs.Names() {
		switch {
		case name == ref:
			return fmt.Errorf("a branch named %s already exists; choose another name, or rename the branch with `git branch -m`", branch)
		case strings.HasPrefix(name, ref+"/"), strings.HasPrefix(ref, name+"/"):
			return fmt.Errorf("git cannot have a branch %s beside the branch %s; choose another name", branch, git.Short(name))
		case name == git.Remotes+branch:
			return fmt.Errorf("a branch named %s would hide the remote branch of that name; choose another name", branch)
		}
	}
	return nil
}

func checkPath(t Tree) error {
	// git lists worktrees a line each, and removal has to find its own there.
	if strings.ContainsAny(rootOf(t.Path), "\r\n") {
		return fmt.Errorf("the path %q holds a line break; set worktree.dir to a plainer folder", t.Path)
	}
	if fspath.Exists(t.Path) {
		return fmt.Errorf("%s already exists; move it away, or choose another name", t.Path)
	}
	if git.WorktreeDir(t.Repo, rootOf(t.Path)) != "" {
		return fmt.Errorf("git still lists a worktree at %s; run `git worktree prune`, or choose another name", t.Path)
	}
	return nil
}

// settleBase returns a branch or tag by name, and anything else as a hash.
func settleBase(ctx context.Context, h *git.Handle, refs git.Refs, base string) (string, error) {
	asked := base != ""
	if !asked {
		current, err := h.Branch(ctx)
		if err != nil {
			return "", err
		}
		base = "HEAD"
		for _, ref := range []string{
			refs[git.Remotes+h.Settings.FetchRemote(git.Short(current))+"/HEAD"].Target, refs[git.Remotes+"origin/HEAD"].Target, current,
		} {
			if refs[ref].Hash != "" {
				base = ref
				break
			}
		}
	}
	hash, err := h.Resolve(ctx, base+"^{commit}")
	switch {
	case err != nil:
		return "", err
	case hash == "" && len(refs) == 0:
		return "", fmt.Errorf("%s has no commits yet; make a first commit, then try again", h.Repo.Name)
	case hash == "" && !asked:
		return "", fmt.Errorf("the current branch of %s has no commits; name a base with --base", h.Repo.Name)
	case hash == "":
		return "", fmt.Errorf("the base %q is no branch, tag or commit here; fetch it, or name another with --base", base)
	}
	meant := refs.Expand(base)
	if base == "HEAD" || len(meant) == 0 || git.Short(meant[0]) == meant[0] {
		return hash, nil
	}
	ref := meant[0]
	if target := refs[ref].Target; target != "" {
		ref = target
	}
	if slices.Equal(refs.Expand(git.Short(ref)), []string{ref}) {
		return git.Short(ref), nil
	}
	return ref, nil
}
