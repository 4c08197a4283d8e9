package git

import (
	"cmp"
	"context"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"jig/engine/sys/fspath"
	"jig/engine/sys/store"
	"jig/models"
)

const progressVersion = 1

// knownProgress is a cached Progress, with a stamp of all the files that it depends on.
type knownProgress struct {
	Progress models.Progress
	Stamp    string
	// Inputs are the files outside the worktree; Ignored, the folders in it that git does not enter.
	Inputs, Ignored []string
}

// CachedProgress gives the same answer as Progress. It starts no process while
// every file that git would read is as it was when the cache file was written:
// refs, index, config, ignore rules and the worktree itself. It is for showing
// to people; whatever deletes work asks git.
func (c *Client) CachedProgress(ctx context.Context, cache, dir, base string) (models.Progress, error) {
	began := time.Now()
	if known := store.ReadCache[knownProgress](cache, progressVersion); known != nil {
		s := stampInputs(began, dir, base, known.Inputs)
		s.tree(dir, known.Ignored)
		if !s.invalid && s.sum() == known.Stamp {
			return known.Progress, nil
		}
	}
	h, err := c.Open(ctx, dir)
	if err != nil {
		return models.Progress{}, err
	}
	// These are stamped before git runs, since deleting one meanwhile would leave no trace.
	// In the worktree, a deletion shows in the folder's change time.
	inputs := h.inputs(base)
	s := stampInputs(began, dir, base, inputs)
	progress, ignored, err := h.progress(ctx, base)
	if err == nil && inputs != nil && h.Root == fspath.Real(dir) {
		s.tree(dir, ignored)
		if !s.invalid {
			store.WriteCache(cache, progressVersion, knownProgress{progress, s.sum(), inputs, ignored})
		}
	}
	return progress, err
}

func stampInputs(taken time.Time, dir, base string, inputs []string) *stamp {
	s := &stamp{taken: taken, facts: make([]byte, 0, 16<<10)}
	s.words(dir, base, os.Getenv("GIT_CONFIG_NOSYSTEM"))
	s.words(sources(Location{}, nil)...) // where this process's git would look for config
	s.files(inputs)
	return s
}

// inputs lists the files outside the worktree on which its progress depends,
// present or not. It returns nil if only git could tell.
func (h *Handle) inputs(base string) []string {
	files := sources(h.Location, h.Settings)
	// Trusting a filter changes what git sees, and no file here would show it.
	if files == nil || len(h.untrusted) > 0 || strings.ContainsAny(base, "~^@:") {
		return nil
	}
	for _, name := range []string{"index", "info/sparse-checkout", "reftable/tables.list"} {
		files = append(files, filepath.Join(h.GitDir, name))
	}
	for _, name := range []string{"packed-refs", "reftable/tables.list", "shallow", "info/grafts", "info/attributes"} {
		files = append(files, filepath.Join(h.Repo.GitDir, name))
	}
	for _, path := range slices.Concat(h.IgnoreFiles(), h.userFiles("attributes", "core.attributesfile"), []string{"/etc/gitattributes"}) {
		if !filepath.IsAbs(path) {
			return nil
		}
		files = append(files, path)
	}
	for _, ref := range append(candidateRefs(base), "HEAD") {
		files = append(files, h.refFiles(ref)...)
	}
	return files
}

// IgnoreFiles lists the files beside .gitignore that may hold ignore rules, present or not.
func (h *Handle) IgnoreFiles() []string {
	return append(h.userFiles("ignore", "core.excludesfile"), filepath.Join(h.Repo.GitDir, "info", "exclude"))
}

// userFiles lists a file in the user's git folder, and those that a setting names in its place.
func (h *Handle) userFiles(name, key string) []string {
	home := os.Getenv("HOME")
	files := []string{filepath.Join(cmp.Or(os.Getenv("XDG_CONFIG_HOME"), filepath.Join(home, ".config")), "git", name)}
	for _, path := range h.Settings.All(key) {
		files = append(files, fspath.Expand(path, home))
	}
	return files
}

// refFiles returns the file that would hold a loose ref, and those of the refs
// that it leads to.
func (h *Handle) refFiles(ref string) (files []string) {
	const gitsDeepest = 6
	for symbolic := true; symbolic && len(files) < gitsDeepest; {
		dir := h.Repo.GitDir
		if !strings.Contains(ref, "/") || strings.HasPrefix(ref, "refs/worktree/") || strings.HasPrefix(ref, "refs/bisect/") {
			dir = h.GitDir
		}
		files = append(files, filepath.Join(dir, ref))
		ref, symbolic = strings.CutPrefix(readSmall(filepath.Join(dir, ref)), "ref:")
		ref = strings.TrimSpace(ref)
	}
	return files
}
