package worktree

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"jig/engine/fspath"
	"jig/engine/git"
	"jig/engine/store"
)

// Restore brings back a removed worktree with its branch, index and files, and
// returns the caller's Keep. It overwrites nothing, leaves nothing if it fails,
// and keeps the entry either way.
func (m *Manager) Restore(ctx context.Context, r Rescue) (Tree, map[string][]byte, error) {
	e, err := readEntry(r.Dir, entryFile)
	if err != nil {
		return Tree{}, nil, err
	}
	var st state
	if err := store.ReadJSON(filepath.Join(r.Dir, stateFile), entryVersion, &st); err != nil {
		return Tree{}, nil, err
	}
	if fspath.Exists(e.Tree.Path) {
		return Tree{}, nil, fmt.Errorf("%s already exists; move it away, then restore again", e.Tree.Path)
	}
	if e.Folder && e.Admin == "" {
		err = restoreFolder(e)
	} else {
		err = m.restoreTree(ctx, e, st)
	}
	if err != nil {
		return Tree{}, nil, err
	}
	return e.Tree, st.Keep, nil
}

// restoreFolder puts back a folder that had lost its repository.
func restoreFolder(e entry) error {
	if err := errors.Join(os.MkdirAll(filepath.Dir(e.Tree.Path), 0o755), os.Mkdir(e.Tree.Path, 0o755)); err != nil {
		return err
	}
	if err := unpack(filepath.Join(e.Dir, filesTar), e.Tree.Path, strings.NewReplacer()); err != nil {
		return errors.Join(err, removeAll(e.Tree.Path))
	}
	return nil
}

func (m *Manager) restoreTree(ctx context.Context, e entry, st state) error {
	repo, err := m.open(ctx, e.Tree.Repo)
	if err != nil {
		return fmt.Errorf("%w (the saved files are in %s)", err, filepath.Join(e.Dir, filesTar))
	}
	s := site{Tree: e.Tree, root: rootOf(e.Tree.Path), repo: repo, mark: mark{Start: e.Tip}}
	refs, err := repo.Refs(ctx)
	if err != nil {
		return err
	}
	if e.Tip != "" {
		for name := range refs {
			if strings.HasPrefix(name+"/", s.ref()+"/") || strings.HasPrefix(s.ref(), name+"/") {
				return fmt.Errorf("the branch %s is in the way; rename it with `git branch -m`, then restore again", git.Short(name))
			}
		}
	}
	commit, err := repo.Resolve(ctx, cmp.Or(e.Head, e.Tip, e.Tree.Base)+"^{commit}")
	if err != nil {
		return err
	}
	if commit == "" {
		return fmt.Errorf("the repository no longer has this worker's commits (the saved files are in %s)", filepath.Join(e.Dir, filesTar))
	}
	headRef, err := s.headFor(ctx, e, refs)
	if err != nil {
		return err
	}
	return m.build(ctx, s, commit, headRef, func(h *git.Handle) error {
		if unborn := e.Head == "" && e.HeadRef != ""; !unborn {
			if err := checkOut(ctx, h); err != nil {
				return err
			}
		}
		if err := restoreFiles(ctx, h, e, st); err != nil {
			return err
		}
		for name, value := range e.BranchConfig {
			if _, err := h.Text(ctx, "config", "--local", "--replace-all", "--", "branch."+s.Branch+"."+name, value); err != nil {
				return err
			}
		}
		return s.restoreLinked(e, git.Records(string(st.Linked)))
	})
}

// headFor returns the branch to put HEAD on. A branch that removal left alone
// may have moved or been checked out since, and then HEAD stays detached.
func (s site) headFor(ctx context.Context, e entry, refs git.Refs) (string, error) {
	if e.Tip != "" && (e.Admin == "" || e.HeadRef == s.ref()) {
		return s.ref(), nil
	}
	_, inUse, err := s.others(ctx)
	if refs[e.HeadRef].Hash != e.Head || slices.Contains(inUse, e.HeadRef) {
		return "", err
	}
	return e.HeadRef, err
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
		if err := widen(ctx, h, absent); err != nil {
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

// widen checks out what the worktree had and a fresh one lacks: git gives that
// the main checkout's sparse patterns, whose flags would hide restored edits.
func widen(ctx context.Context, h *git.Handle, absent []string) error {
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
