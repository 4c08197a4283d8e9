package work

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"time"

	"jig/config"
	"jig/engine/sys/fspath"
	"jig/engine/sys/git"
	"jig/engine/sys/proc"
	"jig/engine/sys/store"
	"jig/models"
)

// copyPolicyTimeout leaves a hook the time to ask, if git does not answer.
const copyPolicyTimeout = 10 * time.Second

// repositorySources says where a place's repository keeps policy, or why that cannot be found.
func (s *Settings) repositorySources(at Place) config.Sources {
	src := config.Sources{Checkout: at.Checkout}
	var worktrees []string
	switch {
	case at.Checkout == "" && at.Root != "":
		var root string
		root, src.Lost = s.lostAround(at.Root)
		worktrees = []string{root}
	case at.Checkout == "":
	case !fspath.Exists(at.Checkout):
		was := store.Recorded(models.Repo{Checkout: at.Checkout}).Checkout
		src.Lost = &config.Problem{File: was, Message: fmt.Sprintf(
			"the repository is no longer there, so its policy cannot be read; put it back, or run `jig relocate %s` where it is now", proc.Quote(was))}
	default:
		worktrees = []string{git.DefaultWorktree(at.Checkout)}
		if at.Worker == "" && at.Root != at.Checkout {
			worktrees = append(worktrees, at.Root)
		}
	}
	for _, root := range worktrees {
		src.Versions = append(src.Versions, policyFiles(root)...)
	}
	if at.Started != "" {
		src.Versions = append(src.Versions, at.Started)
	}
	if at.Worker == "" {
		return src
	}
	ctx, cancel := context.WithTimeout(context.Background(), copyPolicyTimeout)
	defer cancel()
	if file, err := s.Manager.StartingPolicy(ctx, at.Worker, at.Checkout); err == nil {
		src.Versions = append(src.Versions, file)
	} else {
		src.Lost = cmp.Or(src.Lost, &config.Problem{File: file, Message: fmt.Sprintf(
			"cannot be made (%v); mend the cause, or write the worker's policy there yourself", err)})
	}
	return src
}

// policyFiles lists those of a repository's files that a worktree has, or may have.
func policyFiles(root string) (files []string) {
	if root == "" {
		return nil
	}
	for _, name := range []string{config.RepoFile, config.LocalFile} {
		file := filepath.Join(root, name)
		if _, err := os.Lstat(file); err == nil || errors.Is(err, fs.ErrPermission) {
			files = append(files, file)
		}
	}
	return files
}

// lostAround tells a folder that is in no repository from one whose repository
// cannot be found. For the second it returns the problem, and the worktree if that is there.
func (s *Settings) lostAround(dir string) (root string, lost *config.Problem) {
	_, err := git.Locate(dir)
	if link := new(git.BrokenLinkError); errors.As(err, &link) {
		return link.Root, &config.Problem{File: filepath.Join(link.Root, ".git"),
			Message: "leads to no repository, so its policy cannot be read; run `git worktree repair` where the repository is now"}
	}
	if errors.Is(err, fs.ErrNotExist) && s.Dirs.HeldRepository(dir) || errors.Is(err, fs.ErrPermission) {
		return "", &config.Problem{File: dir,
			Message: "is gone or cannot be read, so its repository's policy cannot be found; put it back, or go to where it is now"}
	}
	for ; dir != filepath.Dir(dir); dir = filepath.Dir(dir) {
		if dotGit := filepath.Join(dir, ".git"); fspath.Exists(dotGit) && policyFiles(dir) != nil {
			return dir, &config.Problem{File: dotGit, Message: "is damaged or cannot be read; mend it, or check its owner and permissions"}
		}
	}
	return "", nil
}
