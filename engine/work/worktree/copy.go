package worktree

import (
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
)

func checkGlobs(globs []string) error {
	for _, glob := range globs {
		if !filepath.IsLocal(glob) || !doublestar.ValidatePattern(glob) {
			return fmt.Errorf("worktree.copy has %q; use a pattern inside the repository, such as .env or config/*.local", glob)
		}
	}
	return nil
}

// copier brings ignored files from the main checkout into a new worktree.
type copier struct {
	from  string
	to    *os.Root
	globs []string
	vet   func(name string) error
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

// copyIgnored copies the ignored files that a glob matches, or that lie in a
// folder that it matches. It overwrites nothing and reads nothing from outside.
func copyIgnored(ctx context.Context, repo *git.Handle, root string, globs []string, vet func(string) error) error {
	if len(globs) == 0 || repo.Root == "" {
		return nil
	}
	out, err := repo.Text(ctx, "status", "--porcelain=v2", "-z", "--no-renames", "--untracked-files=all", "--ignored=matching", "--ignore-submodules=all")
	if err != nil {
		return err
	}
	c := copier{from: repo.Root, vet: vet}
	for _, glob := range globs {
		c.globs = append(c.globs, path.Clean(glob))
	}
	if c.to, err = os.OpenRoot(root); err != nil {
		return err
	}
	defer c.to.Close()
	for _, record := range git.Records(out) {
		name, ignored := strings.CutPrefix(record, "! ")
		name = strings.TrimSuffix(name, "/")
		if !ignored || !c.matches(name) && !c.leadsInto(name) {
			continue
		}
		if err := c.walk(ctx, name); err != nil {
			return fmt.Errorf("copy %s into the worktree: %w", name, err)
		}
	}
	return nil
}

func (c copier) matches(name string) bool {
	for ; name != "."; name = path.Dir(name) {
		if slices.ContainsFunc(c.globs, func(glob string) bool { return doublestar.MatchUnvalidated(glob, name) }) {
			return true
		}
	}
	return false
}

// leadsInto reports whether a glob spells its way into an ignored folder.
// "**" does not, or **/.env would search node_modules.
func (c copier) leadsInto(dir string) bool {
	depth := strings.Count(dir, "/") + 1
	return slices.ContainsFunc(c.globs, func(glob string) bool {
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
		case c.vet != nil && c.vet(name) != nil:
			return c.vet(name)
		case entry.Type() == fs.ModeSymlink:
			return c.link(name, name == top)
		case entry.Type().IsRegular():
			return c.file(file, name)
		}
		return nil
	})
}

// link copies a symlink that stays inside the checkout. A loose one becomes
// the file that it leads to, since its target may not be copied.
func (c copier) link(name string, loose bool) error {
	file := filepath.Join(c.from, name)
	resolved, err := filepath.EvalSymlinks(file)
	if err != nil || !fspath.Within(resolved, c.from) {
		return nil
	}
	if info, err := os.Stat(resolved); loose && err == nil && info.Mode().IsRegular() {
		return c.file(resolved, name)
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
	src, err := os.Open(from)
	if err != nil {
		return err
	}
	defer src.Close()
	info, err := src.Stat()
	if err != nil {
		return err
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
