package check

import (
	"context"
	"errors"
	"io"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"jig/engine/sys/fspath"
	"jig/engine/sys/git"
	"jig/engine/sys/store"
	"jig/engine/work/worktree"
	"jig/models"
)

const submoduleMode = "160000"

// fill makes a scratch folder hold a job's commit, what a new worker would be given, and nothing else.
// If withheld is set, it gets no file of worktree.copy, and borrows none for which that is true.
func (r Runner) fill(ctx context.Context, job Job, s *scratch, withheld func(path string) bool, out io.Writer) (lent, error) {
	c := &checkout{git: r.Manager.Git, scratch: s, out: out, repo: job.Repo, lenders: job.lenders()}
	var files listing
	var loans []loan
	err := r.checkpoints(job).Read(ctx, func(h *git.Handle) (err error) {
		if files, err = list(ctx, h, job.Commit); err != nil {
			return err
		}
		if r.Config.Worktree.OnCreate == "" {
			loans = wanted(files, c.lenders)
		}
		return c.repository(ctx, h, "", files, folders(loans))
	})
	hidden := r.Manager.HiddenByConfig(job.Repo, r.Config)
	if byConfig := hidden; withheld != nil {
		hidden = func(path string) bool { return withheld(path) || byConfig != nil && byConfig(path) }
	}
	if err == nil {
		err = s.borrow(ctx, loans, hidden)
	}
	if err != nil {
		return nil, err
	}
	s.tidy = func() error { return files.clean(s.root, "", folders(loans)) }
	if withheld != nil { // it still gets the hooks
		return stampsOf(loans, c.lenders), r.Manager.Trees.CopyIgnored(ctx, job.Repo, s.root, worktree.Setup{})
	}
	return stampsOf(loans, c.lenders), r.Manager.CopyIgnored(ctx, job.Repo, r.Config, s.root, func(kind models.ReportKind, text string) {
		if kind == models.StepWarning {
			tell(out, "%s", text)
		}
	})
}

// listing is what a commit holds, by path.
type listing struct {
	commit  string
	entries map[string]git.Entry
}

func list(ctx context.Context, h *git.Handle, commit string) (l listing, err error) {
	if l.commit, err = h.Text(ctx, "rev-parse", "--verify", "--end-of-options", commit+"^{commit}"); err != nil {
		return l, err
	}
	out, err := h.Text(ctx, "ls-tree", "-r", "-t", "-z", "--full-tree", l.commit)
	l.entries = map[string]git.Entry{}
	for _, record := range git.Records(out) {
		facts, name, _ := strings.Cut(record, "\t")
		if fields := strings.Fields(facts); len(fields) == 3 {
			l.entries[name] = git.Entry{Mode: fields[0], ID: fields[2]}
		}
	}
	return l, err
}

func (l listing) isFolder(name string) bool { return name == "." || l.entries[name].Mode == "040000" }

// rules stands for all that decides how git writes a blob to a file.
func (l listing) rules(h *git.Handle) string {
	rules := []string{string(store.ReadSmall(filepath.Join(h.GitDir, "info/attributes"), 1<<20))}
	for name, entry := range l.entries {
		if path.Base(name) == ".gitattributes" {
			rules = append(rules, name+entry.ID)
		}
	}
	for _, setting := range h.Settings {
		if strings.HasPrefix(setting.Key, "core.") || strings.HasPrefix(setting.Key, "filter.") {
			rules = append(rules, setting.Key+"="+setting.Value)
		}
	}
	slices.Sort(rules)
	return store.ShortHash(strings.Join(rules, "\x00"), 16)
}

// checkout writes a commit and its submodules to a scratch folder. It runs git
// only under the config of their real repositories, never one that a check could write.
type checkout struct {
	git     *git.Client
	scratch *scratch
	out     io.Writer
	repo    models.Repo
	// lenders are the worktrees that may have a submodule or installed packages.
	lenders []string
}

// repository checks out the commit that belongs in the folder at. It leaves the spared paths as they are.
func (c *checkout) repository(ctx context.Context, h *git.Handle, at string, files listing, spared []string) error {
	root := filepath.Join(c.scratch.root, at)
	index := filepath.Join(c.scratch.dir, c.scratch.Index+"-"+store.ShortHash(at, 16))
	if rules := files.rules(h); c.scratch.Rules[at] != rules {
		c.scratch.Rules[at] = rules
		_ = os.Remove(index) // so every file is written again
	}
	if err := files.clean(root, "", spared); err != nil {
		return err
	}
	args := []string{"-c", "checkout.workers=0", "read-tree", "--reset", "-u", "--no-recurse-submodules", files.commit}
	if _, err := h.Into(root, index).Run(ctx, git.Cmd{Args: args, Checkout: true}); err != nil {
		return err
	}
	if err := makeGitDir(ctx, h, filepath.Join(root, ".git"), files.commit, index); err != nil {
		return err
	}
	for name, entry := range files.entries {
		if entry.Mode == submoduleMode {
			if err := c.submodule(ctx, path.Join(at, name), entry.ID); err != nil {
				return err
			}
		}
	}
	return nil
}

// clean removes from a folder all that the commit lacks. `git clean` would keep what is named .git.
func (l listing) clean(root, folder string, spared []string) error {
	entries, err := os.ReadDir(filepath.Join(root, folder))
	for _, entry := range entries {
		name := path.Join(folder, entry.Name())
		tracked, isTracked := l.entries[name]
		holdsMore := l.isFolder(name) || tracked.Mode == submoduleMode
		switch {
		case slices.Contains(spared, name):
		case !isTracked || holdsMore != entry.IsDir():
			err = errors.Join(err, store.RemoveAll(filepath.Join(root, name)))
		case holdsMore:
			err = errors.Join(err, os.Chmod(filepath.Join(root, name), 0o755))
			if l.isFolder(name) {
				err = errors.Join(err, l.clean(root, name, spared))
			}
		}
	}
	return err
}

// submodule takes a commit from a worktree that has it, and so needs no network. With none, the folder is left empty.
func (c *checkout) submodule(ctx context.Context, at, commit string) error {
	for _, lender := range c.lenders {
		loc, err := git.Locate(filepath.Join(lender, at))
		// An agent could have made its .git lead to any repository on the machine.
		if err != nil || loc.Root != filepath.Join(fspath.Real(lender), at) || !fspath.Within(loc.GitDir, c.repo.GitDir) && !fspath.Within(loc.GitDir, loc.Root) {
			continue
		}
		h, err := c.git.At(ctx, git.Location{Repo: c.repo, GitDir: loc.GitDir})
		if err != nil {
			continue
		}
		if files, err := list(ctx, h, commit); err == nil {
			return c.repository(ctx, h, at, files, nil)
		}
	}
	tell(c.out, "the submodule %s is empty, since no worktree has its commit; run `git submodule update --init --recursive` in the worker's", at)
	if err := (listing{}).clean(filepath.Join(c.scratch.root, at), "", nil); !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	return nil
}
