// Package worktree makes and removes workers' git worktrees. Removal never
// loses work: it is refused while anything is unsaved, and whatever it does
// take is in a rescue entry on disk before the first file goes.
package worktree

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"jig/engine/sys/fspath"
	"jig/engine/sys/git"
	"jig/engine/sys/proc"
	"jig/engine/sys/store"
	"jig/models"
)

const (
	// markFile, in a worktree's git directory, says that jig made it.
	markFile    = "jig.json"
	markVersion = 1
	// lockFile, in the common directory, lets one jig at a time change worktrees.
	lockFile = "jig-worktrees"
)

// Tree is one worker's worktree.
type Tree struct {
	Repo   models.Repo `json:"repo"`
	Path   string      `json:"path"`
	Branch string      `json:"branch"`
	// Base is a ref or a hash that means the same in every worktree.
	Base string `json:"base"`
	// Adopted is set if jig did not make the branch, and so never deletes it.
	Adopted bool `json:"adopted,omitempty"`
	// MergedHead is the head of the branch's merged pull request, if it has one.
	MergedHead string `json:"mergedHead,omitempty"`
	// Landed is the last time that jig put its work on the base.
	Landed models.Landed `json:"landed,omitzero"`
}

func (t Tree) ref() string { return git.Heads + t.Branch }

// Manager is safe for concurrent use, also across processes.
type Manager struct {
	git       *git.Client
	rescueDir string
	// Follow, if set, returns where a recorded repository and one of its worktrees are now.
	Follow func(repo models.Repo, worktree string) (models.Repo, string)
}

// New returns a manager that keeps rescue entries in rescueDir.
func New(g *git.Client, rescueDir string) *Manager {
	return &Manager{git: g, rescueDir: rescueDir}
}

type mark struct {
	V int `json:"v"`
	// ID tells this worktree from an earlier one at the same path.
	ID string `json:"id"`
	// Start is the commit at which the branch was made.
	Start string `json:"start"`
	// Copied is set if that was the tip of a remote's branch of the same name.
	Copied bool `json:"copied,omitempty"`
	// HadWork is set if the branch was taken over with commits that its base lacked.
	HadWork bool `json:"hadWork,omitempty"`
	// Parents counts the folders above the worktree that go once they are empty.
	Parents int `json:"parents"`
}

// site is what exists of a Tree on disk. Any part may be missing.
type site struct {
	Tree
	// root is Path with symlinks resolved; folder, whether it is there.
	root   string
	folder bool
	// admin is the worktree's own git directory, or empty.
	admin string
	mark  mark
	// repo runs git in the main checkout. It is nil if the repository is gone.
	repo *git.Handle
}

// orphan reports a folder whose git directory is gone, so git cannot judge it.
func (s site) orphan() bool { return s.folder && s.admin == "" }

// find looks a Tree up, and fails if something that jig did not make is there.
func (m *Manager) find(ctx context.Context, t Tree) (site, error) {
	if !filepath.IsAbs(t.Path) || !filepath.IsAbs(t.Repo.GitDir) || t.Branch == "" {
		return site{}, fmt.Errorf("the worktree %q has no full record of its path, repository and branch", t.Path)
	}
	s := site{Tree: t, root: rootOf(t.Path)}
	foreign := fmt.Errorf("jig did not make %s, so it will not remove it; move it away, or remove it yourself", t.Path)
	info, err := os.Lstat(s.root)
	switch {
	case errors.Is(err, fs.ErrNotExist):
	case err != nil:
		return s, err
	case !info.IsDir():
		return s, foreign
	}
	s.folder, s.admin = err == nil && !emptyDir(s.root), git.WorktreeDir(t.Repo, s.root)
	dotGit := filepath.Join(s.root, ".git")
	link := store.Pointer(dotGit, "gitdir: ")
	if s.orphan() && (filepath.Dir(link) != filepath.Join(store.Recorded(t.Repo).GitDir, "worktrees") || git.IsGitDir(link)) {
		return s, foreign
	}
	if s.admin != "" {
		err := store.ReadJSON(filepath.Join(s.admin, markFile), markVersion, &s.mark)
		if errors.Is(err, fs.ErrNotExist) || fspath.Exists(dotGit) && link != s.admin {
			return s, foreign
		}
		if err != nil {
			return s, err
		}
	}
	if !git.IsGitDir(t.Repo.GitDir) {
		s.admin = ""
		return s, nil
	}
	s.repo, err = m.open(ctx, t.Repo)
	return s, err
}

// open returns a handle on the main checkout, or on the bare repository.
func (m *Manager) open(ctx context.Context, repo models.Repo) (*git.Handle, error) {
	if !git.IsGitDir(repo.GitDir) {
		return nil, fmt.Errorf("there is no repository at %s any more; put it back first, or run `jig relocate %s` where it is now",
			store.Recorded(repo).GitDir, proc.Quote(store.Recorded(repo).Checkout))
	}
	loc := git.Location{Repo: repo, GitDir: repo.GitDir}
	if repo.Checkout != repo.GitDir && fspath.Exists(repo.Checkout) {
		loc.Root = repo.Checkout
	}
	return m.git.At(ctx, loc)
}

func lock(ctx context.Context, repo models.Repo) (unlock func(), err error) {
	if !git.IsGitDir(repo.GitDir) {
		return func() {}, nil
	}
	return store.Lock(ctx, filepath.Join(repo.GitDir, lockFile))
}

// others returns the commits and branches that other worktrees have checked out.
// The commits leave out a worktree whose folder is gone or goes with this one,
// since git will prune it.
func (s site) others(ctx context.Context) (heads, branches []string, err error) {
	out, err := s.repo.Text(ctx, "worktree", "list", "--porcelain")
	own, lasts := false, false
	for _, record := range lines(out) {
		switch key, value, _ := strings.Cut(record, " "); {
		case key == "worktree":
			root := fspath.Real(value)
			own, lasts = root == s.root, fspath.Exists(root) && !fspath.Within(root, s.root)
		case own:
		case key == "HEAD" && lasts && strings.Trim(value, "0") != "":
			heads = append(heads, value)
		case key == "branch":
			branches = append(branches, value)
		}
	}
	return heads, branches, err
}

// rootOf resolves the symlinks above path, but not one that took its place.
func rootOf(path string) string {
	path = filepath.Clean(path)
	return filepath.Join(fspath.Real(filepath.Dir(path)), filepath.Base(path))
}

func emptyDir(path string) bool {
	entries, err := os.ReadDir(path)
	return err == nil && len(entries) == 0
}
