package worktree

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"path/filepath"
	"slices"
	"strings"

	"jig/engine/sys/fspath"
	"jig/engine/sys/git"
)

// nestedRepo is a repository checked out inside the worktree.
type nestedRepo struct {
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
	gitDirs, busy := moduleDirs(sv.admin), []string(nil)
	for i, repo := range repos {
		work, err := m.innerWork(ctx, sv, &repos[i])
		if err != nil && ctx.Err() == nil && inAny(repo.dir, sv.kept) {
			work = []string{"what git cannot read"} // it is kept whole all the same
		} else if err != nil {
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
		if !sv.wouldDelete(gitDir) || slices.ContainsFunc(repos, func(repo nestedRepo) bool { return repo.GitDir == gitDir }) {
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
	// one takes them all along.
	sv.modules = len(busy) > 0 || slices.ContainsFunc(sv.submodules, func(name string) bool { return slices.Contains(sv.changed, name) })
	for _, repo := range repos {
		holdsWork := slices.ContainsFunc(busy, func(dir string) bool { return fspath.Within(dir, repo.dir) })
		// A clean one goes with the dropped folder that it lies in.
		if holdsWork || inAny(repo.dir, sv.kept) || sv.modules && !inAny(repo.dir, sv.dropped) {
			sv.takeWhole(repo.dir)
			if filepath.Dir(repo.GitDir) == filepath.Dir(sv.admin) {
				sv.linked = append(sv.linked, repo)
			}
		}
	}
	return nil
}

// takeWhole has the rescue take the folder of a repository.
func (sv *survey) takeWhole(dir string) {
	if inAny(dir, sv.kept) || inAny(dir, sv.dropped) {
		sv.keep(dir)
	} else {
		sv.files = append(sv.files, dir)
	}
}

// wouldDelete reports whether removal deletes path.
func (s site) wouldDelete(path string) bool {
	return fspath.Within(path, s.root) || fspath.Within(path, s.admin)
}

// findInner walks the folder itself, since git reports no repository that lies
// in an ignored folder or among tracked files. It returns each after those
// around it.
func (sv *survey) findInner(ctx context.Context) (repos []nestedRepo, err error) {
	if !sv.folder {
		return nil, nil
	}
	err = filepath.WalkDir(sv.root, func(path string, entry fs.DirEntry, err error) error {
		dir := filepath.Dir(path)
		rel := strings.TrimPrefix(dir, sv.root+"/")
		switch {
		case errors.Is(err, fs.ErrNotExist), errors.Is(err, fs.ErrPermission):
			return nil // git reports a closed folder, unless it is ignored
		case err != nil:
			return err
		case entry.Name() == "HEAD" && inAny(rel, sv.dropped) && git.IsGitDir(dir):
			sv.keep(rel) // a bare repository, which may be someone's only remote
			return nil
		case entry.Name() != ".git" || dir == sv.root:
			return ctx.Err()
		}
		if loc, err := git.Locate(dir); err == nil && loc.Root == dir {
			repos = append(repos, nestedRepo{Location: loc, dir: rel})
		} else if entry.IsDir() && fspath.Exists(filepath.Join(path, "objects")) {
			sv.unsaved = append(sv.unsaved, "a repository that git cannot read: "+rel)
			sv.takeWhole(rel)
		}
		if entry.IsDir() {
			return fs.SkipDir
		}
		return nil
	})
	slices.SortFunc(repos, func(a, b nestedRepo) int { return strings.Compare(a.dir, b.dir) })
	return repos, err
}

func (m *Manager) innerWork(ctx context.Context, sv *survey, repo *nestedRepo) ([]string, error) {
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
	if !inAny(repo.dir, sv.kept) && !inAny(repo.dir, sv.dropped) {
		sv.addIgnored(repo.dir, st)
	}
	var commits []string
	if sv.wouldDelete(repo.Repo.GitDir) {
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
