package worktree

import (
	"context"
	"errors"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"jig/engine/sys/fspath"
	"jig/engine/sys/git"
)

// refill writes the files and the index of a removed worktree into a new one.
func refill(ctx context.Context, h *git.Handle, e entry, st state) error {
	if unborn := e.Head == "" && e.HeadRef != ""; !unborn {
		if err := checkOut(ctx, h); err != nil {
			return err
		}
	}
	if err := restoreFiles(ctx, h, e, st); err != nil {
		return err
	}
	for name, value := range e.BranchConfig {
		if _, err := h.Text(ctx, "config", "--local", "--replace-all", "--", "branch."+e.Tree.Branch+"."+name, value); err != nil {
			return err
		}
	}
	return nil
}

// restoreFiles turns a fresh checkout of HEAD into the worktree as it was.
func restoreFiles(ctx context.Context, h *git.Handle, e entry, st state) error {
	updateIndex := func(input []byte, args ...string) error {
		if len(input) == 0 {
			return nil
		}
		_, err := h.Feed(ctx, string(input), append([]string{"update-index", "-z"}, args...)...)
		return err
	}
	absent := git.Records(string(st.Absent))
	if e.Folder {
		if err := checkOutMissing(ctx, h, absent); err != nil {
			return err
		}
	}
	if !e.Folder && len(st.Staged) > 0 {
		// Only the index was left, so the files follow it.
		if err := removeFiles(h.Root, stagedPaths(st.Staged)); err != nil {
			return err
		}
	}
	if err := errors.Join(updateIndex(st.Staged, "--index-info"), removeFiles(h.Root, append(git.Records(string(st.Replaced)), absent...))); err != nil {
		return err
	}
	if !e.Folder {
		if _, err := h.Run(ctx, git.Cmd{Args: []string{"checkout-index", "--all", "--force", "--index"}, Checkout: true}); err != nil {
			return err
		}
	}
	// Submodules point into the git directory, whose name may be taken by now.
	relink := strings.NewReplacer("/worktrees/"+e.Admin+"/modules/", "/worktrees/"+filepath.Base(h.GitDir)+"/modules/")
	return errors.Join(
		unpack(filepath.Join(e.Dir, filesTar), h.Root, relink),
		updateIndex(slices.Concat(st.Skipped, st.Absent), "--skip-worktree", "--stdin"),
		updateIndex(st.Assumed, "--assume-unchanged", "--stdin"),
		// git copied this from the main checkout. The worktree's own, if any, follows.
		os.RemoveAll(filepath.Join(h.GitDir, "config.worktree")),
		// Last, since it can bring config that h has not audited.
		unpack(filepath.Join(e.Dir, adminTar), h.GitDir, relink),
	)
}

// checkOutMissing checks out what the worktree had and a fresh one lacks: git gives that
// the main checkout's sparse patterns, whose flags would hide restored edits.
func checkOutMissing(ctx context.Context, h *git.Handle, absent []string) error {
	var fresh status
	if _, err := fresh.readIndex(ctx, h); err != nil {
		return err
	}
	missing := string(joinRecords(slices.DeleteFunc(fresh.absent, func(path string) bool {
		_, found := slices.BinarySearch(absent, path)
		return found
	})))
	if missing == "" {
		return nil
	}
	if _, err := h.Feed(ctx, missing, "update-index", "-z", "--no-skip-worktree", "--stdin"); err != nil {
		return err
	}
	_, err := h.Run(ctx, git.Cmd{Args: []string{"checkout-index", "--all", "--force", "--index"}, Checkout: true})
	return err
}

func stagedPaths(staged []byte) []string {
	var paths []string
	for _, record := range git.Records(string(staged)) {
		_, path, _ := strings.Cut(record, "\t")
		paths = append(paths, path)
	}
	return paths
}

// removeFiles deletes files of a fresh checkout, and the folders that this
// empties. It follows no symlink: what lies behind one is another file.
func removeFiles(root string, names []string) error {
	for _, name := range names {
		file := filepath.Join(root, name)
		if !filepath.IsLocal(name) || rootOf(file) != file || !fspath.Exists(file) {
			continue
		}
		if err := os.RemoveAll(file); err != nil {
			return err
		}
		removeEmpty(filepath.Dir(file), strings.Count(name, "/")-1)
	}
	return nil
}
