package worktree

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/bmatcuk/doublestar/v4"

	"jig/engine/sys/fspath"
	"jig/engine/sys/git"
	"jig/models"
)

// Setup says what a new worktree gets beside its tracked files.
type Setup struct {
	Copies []Copy
	// Secret, if set, reports whether a path is one that no link may be followed into.
	Secret func(path string) bool
	Report models.Reporter
}

// Copy is one list of ignored files to bring along.
type Copy struct {
	// Globs match files, or the folders that hold them. One that starts with ! takes back what earlier ones match.
	Globs []string
	// Vet, if set, may refuse a file by its path.
	Vet func(path string) error
}

func (s Setup) check() error {
	for _, list := range s.Copies {
		for _, glob := range list.Globs {
			if !filepath.IsLocal(glob) || !doublestar.ValidatePattern(glob) {
				return fmt.Errorf("worktree.copy has %q; use a pattern inside the repository, such as .env or config/*.local", glob)
			}
		}
	}
	return nil
}

// IgnoreGlobs turns the lines of a file in .gitignore's syntax into a Copy's globs.
// Like git, it passes over a line that it cannot use.
func IgnoreGlobs(text string) (globs []string) {
	for line := range strings.Lines(strings.TrimPrefix(text, "\ufeff")) {
		line, negated := strings.CutPrefix(strings.TrimRight(line, " \t\r\n"), "!")
		glob, folder := strings.CutSuffix(strings.NewReplacer("{", `\{`, "}", `\}`).Replace(line), "/")
		if glob == "" || line[0] == '#' {
			continue
		}
		if !strings.Contains(glob, "/") {
			glob = "**/" + glob
		}
		if glob = strings.TrimPrefix(glob, "/"); folder {
			glob += "/*"
		}
		if !filepath.IsLocal(glob) || !doublestar.ValidatePattern(glob) {
			continue
		}
		if negated {
			glob = "!" + glob
		}
		globs = append(globs, glob)
	}
	return globs
}

// copier brings ignored files from the main checkout into a new worktree.
type copier struct {
	from string
	to   *os.Root
	Copy
	setup Setup
}

// hookFolder returns a glob for the hooks that git looks for inside each worktree.
// husky generates them, so a checkout has none, and every commit would pass.
func hookFolder(repo *git.Handle) []string {
	dir := repo.Settings.Get("core.hookspath")
	if !filepath.IsLocal(dir) || dir[0] == '~' || path.Clean(dir) == "." || strings.ContainsAny(dir, `*?[{\`) {
		return nil
	}
	return []string{dir}
}

// CopyIgnored brings the ignored files that setup names, and the hooks, into a folder that Create did not make.
func (m *Manager) CopyIgnored(ctx context.Context, from models.Repo, root string, setup Setup) error {
	repo, err := m.open(ctx, from)
	if err = cmp.Or(err, setup.check()); err != nil {
		return err
	}
	return copyIgnored(ctx, repo, root, setup)
}

// copyIgnored copies the ignored files that setup names, and the hooks. It overwrites nothing.
func copyIgnored(ctx context.Context, repo *git.Handle, root string, setup Setup) error {
	lists := slices.DeleteFunc(append(slices.Clone(setup.Copies), Copy{Globs: hookFolder(repo)}), func(list Copy) bool { return len(list.Globs) == 0 })
	if len(lists) == 0 || repo.Root == "" {
		return nil
	}
	setup.Report.Tell(models.StepBegun, "copying ignored files")
	to, err := os.OpenRoot(root)
	if err != nil {
		return err
	}
	defer to.Close()
	return eachNamed(ctx, repo, lists, func(c copier, name string) error {
		c.to, c.setup = to, setup
		if err := c.walk(ctx, name); err != nil {
			return fmt.Errorf("copy %s into the worktree: %w", name, err)
		}
		return nil
	})
}

// Named lists what setup would bring from the main checkout: files, and folders that it names whole.
func (m *Manager) Named(ctx context.Context, from models.Repo, setup Setup) (names []string, err error) {
	repo, err := m.open(ctx, from)
	if err != nil || repo.Root == "" {
		return nil, err
	}
	err = eachNamed(ctx, repo, setup.Copies, func(c copier, top string) error {
		return filepath.WalkDir(filepath.Join(c.from, top), func(file string, entry fs.DirEntry, err error) error {
			name := strings.TrimPrefix(file, c.from+"/")
			if err != nil || !c.matches(name) {
				return cmp.Or(err, ctx.Err())
			}
			if entry.IsDir() {
				names = append(names, name)
				return fs.SkipDir
			}
			if info, err := os.Stat(file); err == nil && info.Mode().IsRegular() { // a link to a folder brings none of its files
				names = append(names, name)
			}
			return nil
		})
	})
	return names, err
}

// eachNamed calls visit with each ignored file or folder that a list names, or leads into.
func eachNamed(ctx context.Context, repo *git.Handle, lists []Copy, visit func(c copier, name string) error) error {
	out, err := repo.Text(ctx, "status", "--porcelain=v2", "-z", "--no-renames", "--untracked-files=all", "--ignored=matching", "--ignore-submodules=all")
	if err != nil {
		return err
	}
	for _, list := range lists {
		c := copier{from: repo.Root, Copy: Copy{Vet: list.Vet}}
		for _, glob := range list.Globs {
			c.Globs = append(c.Globs, path.Clean(glob))
		}
		for _, record := range git.Records(out) {
			name, ignored := strings.CutPrefix(record, "! ")
			name = strings.TrimSuffix(name, "/")
			if !ignored || !c.matches(name) && !c.leadsInto(name) {
				continue
			}
			if err := visit(c, name); err != nil {
				return err
			}
		}
	}
	return nil
}

func (c copier) matches(name string) bool {
	for _, glob := range slices.Backward(c.Globs) {
		glob, negated := strings.CutPrefix(glob, "!")
		for at := name; at != "."; at = path.Dir(at) {
			if doublestar.MatchUnvalidated(glob, at) {
				return !negated
			}
		}
	}
	return false
}

// leadsInto reports whether a glob spells its way into an ignored folder.
// "**" does not, or **/.env would search node_modules.
func (c copier) leadsInto(dir string) bool {
	depth := strings.Count(dir, "/") + 1
	return slices.ContainsFunc(c.Globs, func(glob string) bool {
		parts := strings.Split(glob, "/")
		for n := 1; n < len(parts) && n <= depth+1; n++ {
			if parts[n-1] != "**" && doublestar.MatchUnvalidated(path.Join(parts[:n]...), dir) {
				return true
			}
		}
		return false
	})
}

func (c copier) walk(ctx context.Context, top string) error {
	return filepath.WalkDir(filepath.Join(c.from, top), func(file string, entry fs.DirEntry, err error) error {
		name := strings.TrimPrefix(file, c.from+"/")
		switch {
		case err != nil:
			return err
		case entry.IsDir() && fspath.Exists(filepath.Join(file, ".git")):
			return fs.SkipDir // another repository, or another worker
		case entry.IsDir() || !c.matches(name):
			return ctx.Err()
		case entry.Type() == fs.ModeSymlink:
			return c.link(name, name == top)
		case entry.Type().IsRegular():
			return c.file(file, name)
		}
		return nil
	})
}

// link copies a symlink. One that is loose, or leads out of the checkout, becomes
// the file that it leads to, since its target may not be copied.
func (c copier) link(name string, loose bool) error {
	file := filepath.Join(c.from, name)
	resolved, err := filepath.EvalSymlinks(file)
	info, _ := os.Stat(resolved)
	inside, problem := fspath.Within(resolved, c.from), ""
	switch {
	case err != nil || info == nil:
		problem = "leads nowhere"
	case c.setup.Secret != nil && c.setup.Secret(file):
		problem = "leads into a secret path"
	case info.Mode().IsRegular() && (loose || !inside):
		return c.file(resolved, name)
	case !inside:
		problem = "leads to a folder outside the checkout; link it in worktree.on_create"
	}
	if problem != "" {
		c.setup.Report.Tell(models.StepWarning, "%s was not copied: it is a link that %s", name, problem)
		return nil
	}
	target, err := filepath.Rel(filepath.Dir(file), resolved)
	if err != nil {
		return err
	}
	if err := c.to.MkdirAll(path.Dir(name), 0o755); err != nil {
		return err
	}
	if err := c.to.Symlink(target, name); !errors.Is(err, fs.ErrExist) {
		return err
	}
	return nil
}

func (c copier) file(from, name string) error {
	if _, err := c.to.Lstat(name); err == nil {
		return nil
	}
	if c.Vet != nil {
		if err := cmp.Or(c.Vet(filepath.Join(c.from, name)), c.Vet(from)); err != nil {
			return err
		}
	}
	src, err := os.Open(from)
	if err != nil {
		return err
	}
	defer src.Close()
	info, err := src.Stat()
	if err != nil {
		return err
	}
	if clone(c.to, name, src) {
		return nil
	}
	if err := writeNew(c.to, name, src, info.Mode()); !errors.Is(err, fs.ErrExist) {
		return err
	}
	return nil
}

// writeNew creates a file that does not exist yet, with exactly these permissions.
func writeNew(root *os.Root, name string, content io.Reader, mode fs.FileMode) error {
	if err := root.MkdirAll(path.Dir(name), 0o755); err != nil {
		return err
	}
	f, err := root.OpenFile(name, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o600)
	if err != nil {
		return err
	}
	_, err = io.Copy(f, content)
	return errors.Join(err, f.Chmod(mode.Perm()), f.Close())
}
