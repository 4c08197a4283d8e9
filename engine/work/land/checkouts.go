package land

import (
	"context"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"jig/engine/sys/fspath"
	"jig/engine/sys/git"
	"jig/engine/sys/store"
	"jig/engine/work/worker"
	"jig/engine/work/worktree"
	"jig/models"
)

// checkouts returns the worktrees that have the branch checked out, or why it must not move now.
func (r *run) checkouts(ctx context.Context) (found []*git.Handle, err error) {
	out, err := r.Text(ctx, "worktree", "list", "--porcelain", "-z")
	if err != nil {
		return nil, err
	}
	for i, record := range strings.Split(out, "\x00\x00") {
		lines := git.Records(record)
		if len(lines) == 0 || slices.Contains(lines, "bare") {
			continue
		}
		root, on := strings.TrimPrefix(lines[0], "worktree "), slices.Contains(lines, "branch "+r.target.Branch)
		if i == 0 { // git does not know where a checkout is that lies apart from its git directory
			root = r.Repo.Checkout
		}
		if err := r.checkQuiet(root, on); err != nil {
			return nil, err
		}
		if !on || !fspath.Exists(root) {
			continue
		}
		h, err := r.Workers.Git.Open(ctx, root)
		if err != nil {
			return nil, err
		}
		if !h.Repo.Is(r.Repo) || !fspath.Same(h.Root, root) || r.old == "" {
			return nil, fmt.Errorf("git lists it as checked out in %s, where its files are not; mend that with `git worktree repair`, or switch branches there", root)
		}
		found = append(found, h)
	}
	return found, nil
}

// checkQuiet refuses while a worktree is in the middle of something on the branch.
// A rebase or a bisect leaves the branch for a while, and comes back to it.
func (r *run) checkQuiet(root string, on bool) error {
	gitDir := store.GitDirOf(root)
	holds := on || slices.ContainsFunc([]string{"rebase-merge/head-name", "rebase-apply/head-name", "BISECT_START"}, func(file string) bool {
		named := strings.TrimSpace(string(store.ReadSmall(filepath.Join(gitDir, file), 4<<10)))
		return named == r.target.Branch || named == r.target.Name()
	})
	if !holds {
		return nil
	}
	if stopped := worktree.Stopped(gitDir); stopped != nil {
		return fmt.Errorf("it has %s in %s; finish or abort that first", stopped[0], root)
	}
	for _, w := range worker.Origins(r.Workers.Dirs) {
		if fspath.Same(w.Worktree, root) {
			if l, err := r.Workers.Load(w.ID); err == nil && l.AtWork() {
				return fmt.Errorf("%s is in the middle of a turn on it; land when that ends", w.Name)
			}
		}
	}
	return nil
}

// planUpdates returns how each checkout's files follow, unless something of the person's is in the way.
func (r *run) planUpdates(ctx context.Context, j journal) (updates []*update, err error) {
	checkouts, err := r.checkouts(ctx)
	if err != nil || len(checkouts) == 0 {
		return nil, err
	}
	all, err := changesBetween(ctx, r.Handle, j.Old, j.New)
	if err != nil {
		return nil, err
	}
	for _, h := range checkouts {
		u, blocked, err := planUpdate(ctx, h, all)
		if err != nil {
			return nil, err
		}
		if blocked = append(blocked, u.stagedInTheWay()...); len(blocked) > 0 {
			return nil, inTheWay(h.Root, slices.Compact(slices.Sorted(slices.Values(blocked)))...)
		}
		if slices.ContainsFunc(all, func(c change) bool { return c.to.Mode == gitlink }) {
			r.report.Tell(models.StepWarning, "A submodule moves. Run `git submodule update --init` in %s.", h.Root)
		}
		updates = append(updates, u)
	}
	return updates, nil
}

func inTheWay(root string, paths ...string) error {
	return fmt.Errorf("your own changes to %s in %s are in the way; commit them or move them away, and land again", list(paths), root)
}

// putBack undoes what a landing that did not move its branch has done in a checkout. It
// touches only what is still exactly as the landing wrote it, and has not been committed since.
func (ld *Lander) putBack(ctx context.Context, root string, j journal) error {
	if at, _ := git.Locate(root); at.Root == "" || !fspath.Same(at.Root, root) {
		return nil // it has been removed
	}
	h, err := ld.Workers.Git.Open(ctx, root)
	if err != nil {
		return err
	}
	if err := removeWorkshop(h); err != nil || worktree.Stopped(h.GitDir) != nil {
		return err
	}
	all, err := changesBetween(ctx, h, j.Old, j.New)
	if err != nil {
		return err
	}
	head, err := h.Entries(ctx, "HEAD", all.paths())
	if err != nil {
		return err
	}
	u, _, err := planUpdate(ctx, h, slices.DeleteFunc(all, func(c change) bool { return head[c.path] != c.from }).reversed())
	if err != nil {
		return err
	}
	return u.write(ctx)
}
