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

const (
	progressVersion = 2
	// mostNamed bounds the paths that a Look hands on. git compares each file with each of them.
	mostNamed = 100
)

// Look is a worktree's progress at one moment.
type Look struct {
	models.Progress
	// Stamp changes when its commits or the content of its files do. It is empty if a change could go unnoticed.
	Stamp string
	// uncommitted has the paths that git has just listed in a large worktree, each ended by NUL. It is never cached.
	uncommitted string
}

// NamesChanges reports whether the look can spare a Snapshot its search for what has changed.
func (l Look) NamesChanges() bool { return l.uncommitted != "" }

// Cache says where looks at a worktree are kept, and how far to believe them.
type Cache struct {
	Dir string
	// A look at a large worktree holds for MaxAge, unless git has moved or Edits has changed.
	MaxAge time.Duration
	Edits  int
}

// knownLook is a cached Look.
type knownLook struct {
	Look
	// Inputs are the files outside the worktree; Ignored, the folders in it that git does not enter.
	Inputs, Ignored []string
	// InputStamp is set for a large worktree, whose Stamp covers only the files that git listed.
	InputStamp string
	Taken      time.Time
	Edits      int
}

// Look gives the same answer as Progress. It starts no process while every file
// that git would read is as it was at the last look: refs, index, config, ignore
// rules and the worktree itself. It is for showing to people; whatever deletes work asks git.
func (c *Client) Look(ctx context.Context, cache Cache, dir, base string) (Look, error) {
	began, file := time.Now(), filepath.Join(cache.Dir, "progress.cache")
	if known := store.ReadCache[knownLook](file, progressVersion); known != nil && known.holds(began, cache, dir, base) {
		return known.Look, nil
	}
	h, err := c.Open(ctx, dir)
	if err != nil {
		return Look{}, err
	}
	// These are stamped before git runs, since deleting one meanwhile would leave no trace.
	// In the worktree, a deletion shows in the folder's change time.
	known := knownLook{Inputs: h.inputs(base), Taken: began, Edits: cache.Edits}
	s := stampInputs(began, dir, base, known.Inputs)
	h = h.WithIndexIn(cache.Dir)
	var found status
	if known.Progress, found, err = h.progress(ctx, base); err != nil || known.Inputs == nil || h.Root != fspath.Real(dir) {
		return known.Look, err
	}
	if known.Ignored = found.ignored; h.ownIndex {
		known.InputStamp = s.sum()
		s.listed(dir, found)
	} else {
		s.tree(dir, found.ignored)
	}
	if known.Stamp = s.sum(); known.Stamp != "" {
		store.WriteCache(file, progressVersion, known)
	}
	if h.ownIndex && len(found.listed) <= mostNamed {
		for _, record := range found.listed {
			if path, _ := statusOf(record); path != "" {
				known.uncommitted += path + "\x00"
			}
		}
	}
	return known.Look, nil
}

func (k knownLook) holds(now time.Time, cache Cache, dir, base string) bool {
	s := stampInputs(now, dir, base, k.Inputs)
	if k.InputStamp != "" {
		age := now.Sub(k.Taken)
		return age >= 0 && age < cache.MaxAge && k.Edits == cache.Edits && s.sum() == k.InputStamp
	}
	s.tree(dir, k.Ignored)
	return !s.invalid && s.sum() == k.Stamp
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
	for _, ref := range append(candidateRefs(base), "HEAD", h.Settings.BaseBranch(base)) {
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
