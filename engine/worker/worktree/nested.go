package worktree

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"path/filepath"
	"slices"
	"strings"

	"jig/engine/fspath"
	"jig/engine/git"
)

// inner is a repository checked out inside the worktree.
type inner struct {
	git.Location
	// dir is relative to the worktree's top.
	dir string
	// objects holds its HEAD and its staged content.
	objects []string
}

// surveyNested looks into submodules and every other repository that would go
// with the worktree, also in ignored folders, each under its own config.
func (m *Manager) surveyNested(ctx context.Context, sv *survey) error {
	repos, err := sv.findInner(ctx)
	if err != nil {
		return err
	}
	ignored := slices.Clone(sv.dropped)
	covers := func(dirs []string, path string) bool {
		return slices.ContainsFunc(dirs, func(dir string) bool { return fspath.Within(path, dir) })
	}
	gitDirs, busy := moduleDirs(sv.admin), []string(nil)
	for i, repo := range repos {
		work, err := m.innerWork(ctx, sv, &repos[i], !covers(ignored, repo.dir))
		if err != nil {
			return fmt.Errorf("look into %s: %w", repo.dir, err)
		}
		gitDirs = append(gitDirs, moduleDirs(repo.GitDir)...)
		if len(work) > 0 {
			busy = append(busy, repo.dir)
			sv.unsaved = append(sv.unsaved, prefixed("in "+repo.dir+", ", work)...)
		}
	}
	// A submodule's repository stays after deinit, or after its folder is deleted.
	for _, gitDir := range slices.Compact(slices.Sorted(slices.Values(gitDirs))) {
		if !sv.doomed(gitDir) || slices.ContainsFunc(repos, func(repo inner) bool { return repo.GitDir == gitDir }) {
			continue
		}
		work, err := m.moduleWork(ctx, gitDir)
		if err != nil {
			return fmt.Errorf("look into %s: %w", gitDir, err)
		}
		if len(work) > 0 {
			busy = append(busy, strings.TrimPrefix(gitDir, sv.root+"/"))
			sv.unsaved = append(sv.unsaved, prefixed("in the submodule "+filepath.Base(gitDir)+", ", work)...)
		}
	}
	// A submodule is of no use without the repositories around it, so work in
	// one takes them all along. Clean ones in ignored folders still go.
	sv.modules = len(busy) > 0 || slices.ContainsFunc(sv.submodules, func(name string) bool { return slices.Contains(sv.changed, name) })
	for _, repo := range repos {
		holdsWork := slices.ContainsFunc(busy, func(dir string) bool { return fspath.Within(dir, repo.dir) })
		if holdsWork || sv.modules && !covers(ignored, repo.dir) {
			sv.files = append(sv.files, repo.dir)
			sv.dropped = slices.DeleteFunc(sv.dropped, func(dir string) bool { return dir == repo.dir })
			if filepath.Dir(repo.GitDir) == filepath.Dir(sv.admin) {
				sv.linked = append(sv.linked, repo)
			}
		}
	}
	return nil
}

// doomed reports whether removal deletes path.
func (s site) doomed(path string) bool {
	return fspath.Within(path, s.root) || fspath.Within(path, s.admin)
}

// findInner walks the folder itself, since git reports no repository that lies
// in an ignored folder or among tracked files.
func (sv *survey) findInner(ctx context.Context) (repos []inner, err error) {
	if !sv.folder {
		return nil, nil
	}
	err = filepath.WalkDir(sv.root, func(path string, entry fs.DirEntry, err error) error {
		switch {
		case errors.Is(err, fs.ErrNotExist):
			return nil
		case err != nil:
			return err
		case entry.Name() != ".git" || filepath.Dir(path) == sv.root:
			return ctx.Err()
		}
		dir := filepath.Dir(path)
		rel := strings.TrimPrefix(dir, sv.root+"/")
		if loc, err := git.Locate(dir); err == nil && loc.Root == dir {
			repos = append(repos, inner{Location: loc, dir: rel})
		} else if entry.IsDir() && fspath.Exists(filepath.Join(path, "objects")) {
			sv.unsaved = append(sv.unsaved, "a repository that git cannot read: "+rel)
			sv.files = append(sv.files, rel)
			sv.dropped = slices.DeleteFunc(sv.dropped, func(dropped string) bool { return dropped == rel })
		}
		if entry.IsDir() {
			return fs.SkipDir
		}
		return nil
	})
	return repos, err
}

func (m *Manager) innerWork(ctx context.Context, sv *survey, repo *inner, keepLoose bool) ([]string, error) {
	h, err := m.git.At(ctx, repo.Location)
	if err != nil {
		return nil, err
	}
	st, err := readStatus(ctx, h)
	if err != nil {
		return nil, err
	}
	st.findStrays(repo.Root)
	repo.objects = append([]string{st.head}, st.blobs...)
	sv.addIgnored(repo.dir, st, keepLoose)
	var commits []string
	if sv.doomed(repo.Repo.GitDir) {
		commits, err = unpushed(ctx, h)
	} else if st.head != "" {
		// Its repository lives on, with every branch.
		commits, err = commitsOf(ctx, h, st.head+"\n", "--not", "--branches", "--tags", "--remotes")
		commits = listing("commits on no branch", commits)
	}
	return slices.Concat(st.work(), stopped(repo.GitDir), commits), err
}

func (m *Manager) moduleWork(ctx context.Context, gitDir string) ([]string, error) {
	loc, err := git.Locate(gitDir)
	if err != nil {
		return nil, err
	}
	loc.Root = gitDir // its core.worktree may lead nowhere
	h, err := m.git.At(ctx, loc)
	if err != nil {
		return nil, err
	}
	commits, err := unpushed(ctx, h)
	return slices.Concat(stopped(gitDir), commits), err
}

// unpushed describes the commits, stashes included, that no remote has. Tags
// that came with the clone are packed; a tag made here is a loose file.
func unpushed(ctx context.Context, h *git.Handle) ([]string, error) {
	refs, err := h.Refs(ctx)
	if err != nil {
		return nil, err
	}
	var revs strings.Builder
	for name, ref := range refs {
		if strings.HasPrefix(name, git.Tags) && fspath.Exists(filepath.Join(h.Repo.GitDir, name)) {
			revs.WriteString(ref.Hash + "\n")
		}
	}
	commits, err := commitsOf(ctx, h, revs.String(), "--exclude=refs/tags/*", "--all", "--not", "--remotes")
	return listing("commits that no remote has", commits), err
}

// moduleDirs returns the submodules' repositories in a git directory, at any depth.
func moduleDirs(gitDir string) []string {
	var dirs []string
	_ = filepath.WalkDir(filepath.Join(gitDir, "modules"), func(path string, entry fs.DirEntry, err error) error {
		if err != nil || !entry.IsDir() || !git.IsGitDir(path) {
			return nil
		}
		dirs = append(append(dirs, path), moduleDirs(path)...)
		return fs.SkipDir
	})
	return dirs
}

func prefixed(prefix string, lines []string) []string {
	var out []string
	for _, line := range lines {
		out = append(out, prefix+line)
	}
	return out
}
