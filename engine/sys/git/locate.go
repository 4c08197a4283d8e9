package git

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"jig/engine/sys/fspath"
	"jig/engine/sys/store"
	"jig/models"
)

// ErrNoRepo is wrapped by the error for a folder that no repository holds.
var ErrNoRepo = errors.New("not in a git repository")

// BrokenLinkError reports a worktree whose repository is gone or has moved.
type BrokenLinkError struct{ Root string }

func (e *BrokenLinkError) Error() string {
	return fmt.Sprintf("%s is %s: its .git file leads nowhere; try `git worktree repair`", e.Root, ErrNoRepo)
}

func (e *BrokenLinkError) Unwrap() error { return ErrNoRepo }

// Location says which repository and worktree hold a folder. Its paths are absolute,
// with symlinks resolved.
type Location struct {
	Repo models.Repo
	// Root is the top of the worktree that holds the folder. It is empty in a
	// bare repository and inside a git directory.
	Root string
	// GitDir is that worktree's own git directory.
	GitDir string
}

// Locate finds the repository that holds dir. It only reads a few small files,
// so every hook can afford it.
func Locate(dir string) (Location, error) {
	at, err := filepath.Abs(dir)
	if err == nil {
		at, err = filepath.EvalSymlinks(at)
	}
	if err != nil {
		return Location{}, fmt.Errorf("%s is %w: %w", dir, ErrNoRepo, err)
	}
	for {
		dotGit := filepath.Join(at, ".git")
		if info, err := os.Stat(dotGit); err == nil && !info.IsDir() {
			// A broken link must not fall through to an outer repository.
			gitDir := store.Pointer(dotGit, "gitdir: ")
			if !IsGitDir(gitDir) {
				return Location{}, &BrokenLinkError{Root: at}
			}
			return locationOf(gitDir, at), nil
		} else if err == nil && IsGitDir(dotGit) {
			return locationOf(fspath.Real(dotGit), at), nil
		}
		if IsGitDir(at) {
			return locationOf(at, ""), nil
		}
		parent := filepath.Dir(at)
		if parent == at {
			return Location{}, fmt.Errorf("%s is %w; go to one, or run `git init`", dir, ErrNoRepo)
		}
		at = parent
	}
}

// IsGitDir reports whether dir is a git directory, main or linked.
func IsGitDir(dir string) bool {
	if dir == "" || !fspath.Exists(filepath.Join(dir, "HEAD")) {
		return false
	}
	common := commonDir(dir)
	return fspath.Exists(filepath.Join(common, "objects")) && fspath.Exists(filepath.Join(common, "refs"))
}

// RememberCheckout lets Locate find the main checkout from the linked worktree
// that gitDir belongs to. After --separate-git-dir, git keeps no such record.
func RememberCheckout(gitDir string, repo models.Repo) error {
	return store.WriteFile(filepath.Join(gitDir, store.CheckoutFile), []byte(repo.Checkout+"\n"))
}

func locationOf(gitDir, root string) Location {
	common := commonDir(gitDir)
	core := readSettings(filepath.Join(common, "config"), filepath.Join(common, "config.worktree"))
	checkout := common
	switch {
	case core.Bool("core.bare"):
		if gitDir == common {
			root = ""
		}
	case gitDir == common && root != "":
		checkout = root
	case core.Get("core.worktree") != "":
		checkout = fspath.Real(fspath.From(common, core.Get("core.worktree")))
	case filepath.Base(common) == ".git":
		checkout = filepath.Dir(common)
	default:
		if noted := store.Pointer(filepath.Join(gitDir, store.CheckoutFile), ""); noted != "" && store.GitDirOf(noted) == common {
			checkout = noted
		}
	}
	return Location{Repo: store.RepoAt(common, checkout), Root: root, GitDir: gitDir}
}

func commonDir(gitDir string) string {
	if common := store.Pointer(filepath.Join(gitDir, "commondir"), ""); common != "" {
		return common
	}
	return gitDir
}

func readSmall(path string) string { return string(store.ReadSmall(path, 16<<20)) }

// WorktreeDir returns the git directory that a repository has for a linked
// worktree, whose folder need not exist, or "" if it lists none there.
func WorktreeDir(repo models.Repo, root string) string {
	dir := filepath.Join(repo.GitDir, "worktrees")
	entries, _ := os.ReadDir(dir)
	for _, entry := range entries {
		gitDir := filepath.Join(dir, entry.Name())
		if store.Pointer(filepath.Join(gitDir, "gitdir"), "") == filepath.Join(root, ".git") {
			return gitDir
		}
	}
	return ""
}

// DefaultWorktree returns the linked worktree that has a bare repository's
// default branch checked out. It returns "" if there is none, or if dir is a checkout.
func DefaultWorktree(dir string) string {
	head := readSmall(filepath.Join(dir, "HEAD"))
	// With the reftable format, every HEAD file names the same made-up branch.
	if !strings.HasPrefix(head, "ref: ") || strings.Contains(head, "/.invalid") {
		return ""
	}
	entries, _ := os.ReadDir(filepath.Join(dir, "worktrees"))
	for _, entry := range entries {
		gitDir := filepath.Join(dir, "worktrees", entry.Name())
		if readSmall(filepath.Join(gitDir, "HEAD")) != head {
			continue
		}
		dotGit := store.Pointer(filepath.Join(gitDir, "gitdir"), "")
		if dotGit == "" {
			return ""
		}
		// After a move, git names the old place until `git worktree repair` is run.
		if beside := filepath.Join(filepath.Dir(dir), filepath.Base(filepath.Dir(dotGit))); !fspath.Exists(dotGit) &&
			filepath.Base(store.GitDirOf(beside)) == entry.Name() {
			return beside
		}
		return filepath.Dir(dotGit)
	}
	return ""
}
