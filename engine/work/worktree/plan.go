package worktree

import (
	"cmp"
	"context"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"jig/engine/sys/fspath"
	"jig/engine/sys/git"
	"jig/engine/sys/proc"
	"jig/models"
)

// Request asks for a worktree.
type Request struct {
	Repo models.Repo
	// From is where the user stands, which decides what HEAD means.
	From, Path, Branch, Base string
	// Adopt is set if Branch exists, here or on a remote. Pull may say where.
	Adopt bool
	Pull  *models.PullSource
	// Fetched is set if the caller has just fetched.
	Fetched bool
	Report  models.Reporter
}

// Planned is a worktree that can be made.
type Planned struct {
	Tree
	// Start is the commit of a branch that exists. A new one starts at Base.
	Start string
	// remote and merge are what a branch that is made of a remote's pulls from.
	remote, merge string
}

// Plan fetches, checks that a worktree can be made, and settles its base. It makes nothing.
func (m *Manager) Plan(ctx context.Context, r Request) (Planned, error) {
	h, err := m.open(ctx, r.Repo)
	if err != nil {
		return Planned{}, err
	}
	if loc, err := git.Locate(r.From); r.From != "" && err == nil && loc.Repo.GitDir == r.Repo.GitDir {
		if err := h.Trusted(); err != nil {
			return Planned{}, err
		}
		if h, err = m.git.At(ctx, loc); err != nil {
			return Planned{}, err
		}
	}
	p := Planned{Tree: Tree{Repo: r.Repo, Branch: r.Branch}}
	if p.Path, err = filepath.Abs(r.Path); err != nil {
		return p, err
	}
	if err := cmp.Or(h.Trusted(), checkBranchName(ctx, h, r.Branch)); err != nil {
		return p, err
	}
	remote := fetchFirst(ctx, h, r)
	refs, err := h.Refs(ctx)
	if err != nil {
		return p, err
	}
	if r.Adopt {
		err = p.adopt(ctx, h, refs, r, remote)
	} else {
		err = cmp.Or(checkBranchFree(refs, r.Branch), checkRemoteFree(ctx, h, refs, r.Branch))
	}
	if err := cmp.Or(err, checkPath(p.Tree)); err != nil {
		return p, err
	}
	if p.Base, err = settleBase(ctx, h, refs, r); err != nil {
		return p, err
	}
	if p.Base == r.Branch && r.Adopt {
		return p, fmt.Errorf("%s would be its own base; name what it merges into with --base", r.Branch)
	}
	// A worker named after the tag that it starts from would shadow its base.
	if p.Base == r.Branch {
		p.Base = refs.Expand(r.Branch)[0]
	}
	return p, nil
}

func checkBranchName(ctx context.Context, h *git.Handle, branch string) error {
	ref := git.Heads + branch
	invalid := fmt.Errorf("%q cannot be the name of a git branch; use letters, digits, - and /", branch)
	if branch == "HEAD" || branch == "@" || strings.HasPrefix(branch, "-") || strings.HasPrefix(branch, "refs/") ||
		strings.ContainsRune(branch, 0) || git.IsHash(branch) {
		return invalid
	}
	_, err := h.Text(ctx, "check-ref-format", ref)
	if git.SaidNo(err) {
		return invalid
	}
	return err
}

func checkBranchFree(refs git.Refs, branch string) error {
	ref := git.Heads + branch
	for _, name := range refs.Names() {
		switch {
		case name == ref:
			return fmt.Errorf("a branch named %s already exists; work on it with --branch %s, or choose another name", branch, proc.Quote(branch))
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
func settleBase(ctx context.Context, h *git.Handle, refs git.Refs, r Request) (string, error) {
	base, asked := r.Base, r.Base != ""
	switch remotes := remotesWith(h, refs, base); {
	case !asked:
		var err error
		if base, err = defaultBase(ctx, h, refs); err != nil {
			return "", err
		}
		base = withLanded(ctx, h, refs, base, r.Report)
	case len(refs.Expand(base)) == 0 && len(remotes) > 0:
		base = git.Remotes + remotes[0] + "/" + base
	default:
		if newer := aheadOf(ctx, h, refs, base); newer != "" {
			r.Report.Tell(models.StepWarning, "%s is behind %s; to start from that, give --base %[2]s", base, git.Short(newer))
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
		return "", fmt.Errorf("the base %q is no branch, tag or commit here; `git branch -a` lists the branches to name with --base", base)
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

// defaultBase is the remote's default branch, or else the current one at its newest.
func defaultBase(ctx context.Context, h *git.Handle, refs git.Refs) (string, error) {
	current, err := h.Branch(ctx)
	for _, ref := range []string{refs[git.Remotes+h.Settings.FetchRemote(git.Short(current))+"/HEAD"].Target, refs[git.Remotes+"origin/HEAD"].Target} {
		if refs[ref].Hash != "" {
			return ref, err
		}
	}
	if refs[current].Hash == "" {
		return "HEAD", err
	}
	return cmp.Or(aheadOf(ctx, h, refs, git.Short(current)), current), err
}
