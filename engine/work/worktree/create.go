package worktree

import (
	"cmp"
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"syscall"

	"jig/engine/sys/fspath"
	"jig/engine/sys/git"
	"jig/engine/sys/store"
	"jig/models"
)

// Create makes a planned worktree, fills its submodules, and copies into it the main
// checkout's hooks and the ignored files that setup names. On failure nothing is left.
func (m *Manager) Create(ctx context.Context, p Planned, setup Setup) error {
	if err := setup.check(); err != nil {
		return err
	}
	repo, err := m.open(ctx, p.Repo)
	if err != nil {
		return err
	}
	start, err := repo.Resolve(ctx, cmp.Or(p.Start, p.Base)+"^{commit}")
	if err != nil {
		return err
	}
	if start == "" {
		return fmt.Errorf("the base %q no longer exists; name another with --base", p.Base)
	}
	s := site{Tree: p.Tree, root: rootOf(p.Path), repo: repo, mark: mark{Copied: p.remote != ""}}
	s.mark.HadWork = (p.Adopted || s.mark.Copied) && !repo.IsAncestor(ctx, start, p.Base)
	if !p.Adopted {
		s.mark.Start = start
	}
	setup.Report.Tell(models.StepBegun, "checking out files")
	return m.build(ctx, s, start, p.ref(), func(h *git.Handle) error {
		if err := checkOut(ctx, h); err != nil {
			return err
		}
		fillSubmodules(ctx, h, setup.Report)
		if err := copyIgnored(ctx, repo, s.root, setup); err != nil {
			return err
		}
		return cmp.Or(ctx.Err(), p.track(ctx, repo))
	})
}

// build makes the branch at s.mark.Start if that is set, registers a worktree
// with HEAD at commit, or on headRef if that is set, and has fill write the
// files. If anything fails, it removes what it made and nothing else.
func (m *Manager) build(ctx context.Context, s site, commit, headRef string, fill func(*git.Handle) error) error {
	if err := s.repo.Trusted(); err != nil {
		return err
	}
	unlock, err := lock(ctx, s.Repo)
	if err != nil {
		return err
	}
	// A git killed half-way through these quick steps would leave its locks.
	steady := context.WithoutCancel(ctx)
	if s.Adopted && headRef == s.ref() {
		err = checkNotCheckedOut(steady, s.repo, s.Branch) // again, now that no other jig can take it
	}
	if err == nil {
		err = s.claim(steady)
	}
	if err != nil {
		unlock()
		return err
	}
	h, err := m.register(steady, &s, commit, headRef)
	unlock() // checkouts are slow, and can go side by side
	if err == nil {
		err = fill(h)
	}
	if err != nil {
		return errors.Join(err, s.discard(steady))
	}
	return nil
}

// claim takes the folder and the branch. Each step fails if its name is in
// use, so what is later undone is known to be jig's own.
func (s *site) claim(ctx context.Context) error {
	if err := checkPath(s.Tree); err != nil {
		return err
	}
	for dir := filepath.Dir(s.root); !fspath.Exists(dir); dir = filepath.Dir(dir) {
		s.mark.Parents++
	}
	if strings.HasSuffix(s.root, "/"+s.Branch) {
		s.mark.Parents = max(s.mark.Parents, strings.Count(s.Branch, "/"))
	}
	var err error
	// A removal in another repository may take an empty parent in between.
	for range 3 {
		if err = os.MkdirAll(filepath.Dir(s.root), 0o755); err == nil {
			err = os.Mkdir(s.root, 0o755)
		}
		if !errors.Is(err, fs.ErrNotExist) {
			break
		}
	}
	if err != nil {
		removeEmpty(filepath.Dir(s.root), s.mark.Parents-1)
		return fmt.Errorf("make the worktree's folder: %w", err)
	}
	if s.mark.Start == "" {
		return nil
	}
	if _, err := s.repo.Text(ctx, "update-ref", "-m", "branch: Created from "+s.Base, s.ref(), s.mark.Start, ""); err != nil {
		removeEmpty(s.root, s.mark.Parents)
		return fmt.Errorf("make the branch %s: %w", s.Branch, err)
	}
	return nil
}

func (m *Manager) register(ctx context.Context, s *site, commit, headRef string) (*git.Handle, error) {
	if err := exclude(s.Repo, s.root); err != nil {
		return nil, err
	}
	// The checkout comes later, under an audit of the new worktree's own config.
	_, err := s.repo.Text(ctx, "worktree", "add", "--quiet", "--no-checkout", "--detach", "--", s.root, commit)
	s.admin = git.WorktreeDir(s.Repo, s.root)
	if err != nil {
		return nil, err
	}
	if s.admin == "" {
		return nil, fmt.Errorf("git did not register the worktree at %s; choose a plainer path", s.Path)
	}
	s.mark.V, s.mark.ID = markVersion, rand.Text()
	if err := errors.Join(store.WriteJSON(filepath.Join(s.admin, markFile), s.mark), git.RememberCheckout(s.admin, s.Repo), s.shareCryptKeys()); err != nil {
		return nil, err
	}
	loc := git.Location{Repo: s.Repo, Root: s.root, GitDir: s.admin}
	h, err := m.git.At(ctx, loc)
	if err != nil || headRef == "" {
		return h, err
	}
	if _, err := h.Text(ctx, "symbolic-ref", "HEAD", headRef); err != nil {
		return nil, err
	}
	return m.git.At(ctx, loc) // config can depend on the branch
}

// cryptDir is where git-crypt keeps its keys. It looks only in a worktree's own git directory.
const cryptDir = "git-crypt"

// shareCryptKeys links to the keys, so that locking the repository leaves no copy of them.
func (s site) shareCryptKeys() error {
	if !fspath.Exists(filepath.Join(s.Repo.GitDir, cryptDir)) {
		return nil
	}
	return os.Symlink(filepath.Join("..", "..", cryptDir), filepath.Join(s.admin, cryptDir))
}

func checkOut(ctx context.Context, h *git.Handle) error {
	_, err := h.Run(ctx, git.Cmd{Args: []string{"read-tree", "--reset", "-u", "--no-recurse-submodules", "HEAD"}, Checkout: true})
	return err
}

// Discard undoes a Create whose worker never started. It rescues no files, but
// keeps the branch if a commit has moved it.
func (m *Manager) Discard(ctx context.Context, t Tree) error {
	ctx = context.WithoutCancel(ctx)
	s, err := m.find(ctx, t)
	switch {
	case err != nil:
		return err
	case s.orphan():
		return fmt.Errorf("git no longer knows %s; remove the folder yourself", t.Path)
	case s.admin == "":
		return nil
	}
	return s.discard(ctx)
}

func (s site) discard(ctx context.Context) error {
	unlock, err := lock(ctx, s.Repo)
	if err != nil {
		return err
	}
	defer unlock()
	if err := errors.Join(store.RemoveAll(s.root), store.RemoveAll(s.admin)); err != nil {
		return err
	}
	removeEmpty(s.root, s.mark.Parents)
	return errors.Join(unexclude(s.Repo, s.root), s.deleteBranch(ctx, s.mark.Start))
}

// deleteBranch deletes the branch if it is still at tip and no other worktree
// has it checked out.
func (s site) deleteBranch(ctx context.Context, tip string) error {
	if tip == "" || s.repo == nil {
		return nil
	}
	refs, err := s.repo.Refs(ctx)
	if err != nil || refs[s.ref()].Hash != tip {
		return err
	}
	if _, inUse, err := s.others(ctx); err != nil || slices.Contains(inUse, s.ref()) {
		return err
	}
	if _, err := s.repo.Text(ctx, "update-ref", "--no-deref", "-d", s.ref(), tip); err != nil {
		return err
	}
	if len(s.branchConfig()) > 0 {
		// Left behind, an upstream would attach itself to the next branch of
		// this name. That is no reason to fail once the branch is gone.
		_, _ = s.repo.Text(ctx, "config", "--local", "--remove-section", "branch."+s.Branch)
	}
	return nil
}

// branchConfig returns where the branch pulls from and pushes to.
func (s site) branchConfig() map[string]string {
	config := map[string]string{}
	for _, name := range []string{"remote", "pushremote", "merge"} {
		if value := s.repo.Settings.Get("branch." + s.Branch + "." + name); value != "" {
			config[name] = value
		}
	}
	return config
}

// removeEmpty removes dir and that many parents, as far as they are empty.
func removeEmpty(dir string, parents int) {
	for range parents + 1 {
		_ = syscall.Rmdir(dir)
		dir = filepath.Dir(dir)
	}
}
