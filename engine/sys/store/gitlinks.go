package store

import (
	"errors"
	"os"
	"path/filepath"
	"strings"
	"syscall"

	"jig/engine/sys/fspath"
	"jig/models"
)

// CheckoutFile names the main checkout, in a linked worktree's git directory.
const CheckoutFile = "jig-checkout"

// RepoAt describes the repository that has these folders now.
func RepoAt(gitDir, checkout string) models.Repo {
	name := filepath.Base(checkout)
	if name == ".git" || name == ".bare" {
		name = filepath.Base(filepath.Dir(checkout))
	}
	repo := models.Repo{GitDir: gitDir, Checkout: checkout, Name: strings.TrimSuffix(name, ".git"), ID: fspath.Identity(gitDir)}
	if separate(repo) {
		repo.CheckoutID = fspath.Identity(checkout)
	}
	return repo
}

// separate reports whether the checkout can move without the git directory.
func separate(repo models.Repo) bool {
	return repo.GitDir != repo.Checkout && repo.GitDir != filepath.Join(repo.Checkout, ".git")
}

// Pointer returns the real path that a one-line file names after prefix, or ""
// if there is no such file. The path need not exist.
func Pointer(file, prefix string) string {
	path, ok := strings.CutPrefix(strings.TrimRight(string(ReadSmall(file, 64<<10)), "\r\n"), prefix)
	if !ok || path == "" {
		return ""
	}
	return fspath.Real(fspath.From(filepath.Dir(file), path))
}

// GitDirOf returns where a worktree's .git, a file or a folder, leads.
func GitDirOf(root string) string {
	dotGit := filepath.Join(root, ".git")
	if named := Pointer(dotGit, "gitdir: "); named != "" {
		return named
	}
	return fspath.Real(dotGit)
}

// commonDirOf returns the repository that a linked worktree names. It passes over
// the file commondir, which a sandboxed command can write.
func commonDirOf(worktree string) string { return filepath.Dir(filepath.Dir(GitDirOf(worktree))) }

// adminIn returns the git directory that a linked worktree would have in gitDir.
func adminIn(gitDir, worktree string) string {
	return filepath.Join(gitDir, "worktrees", filepath.Base(GitDirOf(worktree)))
}

// lists reports whether the repository at gitDir has this linked worktree.
func lists(gitDir, worktree string) bool {
	return Pointer(filepath.Join(adminIn(gitDir, worktree), "gitdir"), "") == filepath.Join(fspath.Real(worktree), ".git")
}

// relink does what `git worktree repair` would for a worktree that was at from.
// It leaves the worktree alone if that is linked to a different repository.
func relink(repo models.Repo, wasAt func(gitDir string) bool, from, worktree string) error {
	admin, dotGit := adminIn(repo.GitDir, worktree), filepath.Join(worktree, ".git")
	listed := Pointer(filepath.Join(admin, "gitdir"), "")
	if listed != filepath.Join(fspath.Real(from), ".git") && !lists(repo.GitDir, worktree) {
		return nil
	}
	if named := commonDirOf(worktree); named != repo.GitDir && fspath.Exists(named) && !wasAt(named) {
		return nil
	}
	return errors.Join(
		repoint(dotGit, "gitdir: ", admin),
		repoint(filepath.Join(admin, "gitdir"), "", fspath.Real(dotGit)),
		repoint(filepath.Join(admin, CheckoutFile), "", repo.Checkout),
	)
}

// repoint writes in place, since replacing the file would lift its lock in every
// sandbox that is running. It follows no link that a command may have left.
func repoint(file, prefix, target string) error {
	if named := Pointer(file, prefix); named == "" || named == target {
		return nil
	}
	if dir := filepath.Dir(file); prefix == "" && fspath.Real(dir) != dir {
		return nil
	}
	f, err := os.OpenFile(file, os.O_WRONLY|syscall.O_NOFOLLOW, 0)
	if err != nil {
		return err
	}
	n, err := f.WriteString(prefix + target + "\n")
	if err == nil {
		err = f.Truncate(int64(n))
	}
	return errors.Join(err, f.Close())
}
