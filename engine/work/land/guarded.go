package land

import (
	"context"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"jig/engine/sys/fspath"
	"jig/engine/sys/git"
	"jig/engine/sys/store"
	"jig/engine/work/worker"
	"jig/models"
)

// hookManagers holds the files and folders, at the top of a checkout, from which the common tools take hooks.
const hookManagers = ".husky .huskyrc* .githooks .git-hooks .lefthook .lefthook-local lefthook.* .lefthook.* lefthook-local.* .lefthook-local.* " +
	".config/lefthook* .pre-commit-config.y*ml .overcommit.yml .simple-git-hooks.* simple-git-hooks.* .lintstagedrc* lint-staged.config.*"

// guard tells which files would run as the person once they are in the checkout.
type guard struct {
	checkout string
	protects worker.Protection
	// scripts holds the paths in the checkout that are hooks, hold some, or are named by one or by a filter.
	scripts []string
}

func (ld *Lander) guardOf(h *git.Handle) guard {
	g, folder := guard{checkout: h.Repo.Checkout}, ld.hookFolder(h)
	// All is guarded inside a bare repository, so its files are judged as if they lay beside it.
	if h.Repo.Checkout == h.Repo.GitDir {
		g.checkout += "-files"
		g.add(filepath.Join(g.checkout, h.Settings.Get("core.hookspath")))
	}
	g.protects = ld.Workers.Protection(g.checkout)
	g.add(folder)
	g.add(fspath.Real(folder))
	hooks, _ := os.ReadDir(folder)
	for _, hook := range hooks {
		if !strings.HasSuffix(hook.Name(), ".sample") {
			file := filepath.Join(folder, hook.Name())
			g.add(fspath.Real(file))
			g.addNamedIn(file)
			g.addNamedIn(filepath.Join(g.checkout, ".husky", hook.Name()))
		}
	}
	for _, name := range []string{"lefthook.yml", ".lefthook.yml", ".pre-commit-config.yaml"} {
		g.addNamedIn(filepath.Join(g.checkout, name))
	}
	for _, filter := range h.Settings.Filters() {
		g.addNamedBy(filter.Value)
	}
	return g
}

// hookFolder returns where git looks for hooks in the main checkout.
func (ld *Lander) hookFolder(h *git.Handle) string {
	if named := h.Settings.Get("core.hookspath"); named != "" {
		return fspath.From(h.Repo.Checkout, fspath.Expand(named, ld.Workers.Dirs.Home))
	}
	return filepath.Join(h.Repo.GitDir, "hooks")
}

func (g *guard) add(file string) {
	if name, err := filepath.Rel(g.checkout, file); err == nil && filepath.IsLocal(name) && name != "." {
		g.scripts = append(g.scripts, name)
	}
}

// addNamedIn adds the checkout's programs whose paths stand in a hook's text.
func (g *guard) addNamedIn(hook string) { g.addNamedBy(string(store.ReadSmall(hook, 64<<10))) }

func (g *guard) addNamedBy(commands string) {
	words := strings.FieldsFunc(commands, func(r rune) bool { return strings.ContainsRune(" \t\r\n\"'`;&|(){}=<>", r) })
	for _, word := range words {
		if rest, variable := strings.CutPrefix(word, "$"); variable {
			_, word, _ = strings.Cut(rest, "/")
		}
		file := filepath.Join(g.checkout, word)
		info, err := os.Stat(file)
		if err == nil && info.Mode().IsRegular() && (info.Mode()&0o100 != 0 || slices.Contains([]string{".sh", ".py", ".js", ".mjs", ".ts", ".rb"}, path.Ext(word))) {
			g.add(file)
		}
	}
}

// among returns those of the paths that a person must be asked about. Case is
// ignored, since some disks do the same.
func (g guard) among(paths []string) []string {
	patterns := strings.Fields(hookManagers)
	return slices.DeleteFunc(slices.Clone(paths), func(name string) bool {
		for at := strings.ToLower(name); at != "." && at != "/"; at = path.Dir(at) {
			if slices.ContainsFunc(g.scripts, func(script string) bool { return strings.EqualFold(script, at) }) ||
				slices.ContainsFunc(patterns, func(pattern string) bool { return matches(pattern, at) }) {
				return false
			}
		}
		// A link in the place of a folder replaces the scripts in that.
		if slices.ContainsFunc(g.scripts, func(script string) bool { return strings.HasPrefix(script, name+"/") }) {
			return false
		}
		_, guarded := g.protects(filepath.Join(g.checkout, name))
		return !guarded
	})
}

func matches(pattern, name string) bool {
	matched, _ := path.Match(pattern, name)
	return matched
}

// findGuarded notes the guarded files that a candidate changes.
func (s *site) findGuarded(ctx context.Context, c *models.Candidate) error {
	const maxDiff = 200 << 10
	changes, err := changesBetween(ctx, s.Handle, c.From, c.Change.Head)
	if err != nil {
		return err
	}
	if c.Guarded = s.guard.among(changes.paths()); len(c.Guarded) == 0 {
		return nil
	}
	res, err := s.Run(ctx, git.Cmd{Args: append(git.DiffArgs(c.From, c.Change.Head, "--patch", "--text", "--no-renames"), c.Guarded...), Limit: maxDiff})
	if c.GuardedDiff = res.Text(); res.Truncated {
		c.GuardedDiff += "\n[The changes go on; read the rest in the review.]"
	}
	return err
}
