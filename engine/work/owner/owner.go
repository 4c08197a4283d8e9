// Package owner tells an agent's own branches, tags, stash entries and processes
// from those of other people and workers, and notices when a command changes a
// ref of theirs. What it cannot tell is not the agent's.
package owner

import (
	"cmp"
	"context"
	"fmt"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"jig/engine/sys/chars"
	"jig/engine/sys/fspath"
	"jig/engine/sys/git"
	"jig/engine/sys/store"
	"jig/engine/work/checkpoint"
	"jig/models"
)

// Session is an agent in a worktree.
type Session struct {
	Git  *git.Client
	Repo models.Repo
	Root string
	// Worker is nil for an agent that jig did not start. Nothing says which refs
	// that one made, so only those with commits of their own are kept from it.
	Worker *Worker
	// Started reports whether the agent started a process.
	Started func(pid int) bool
	// ReadOnly is set for a question about a command that will not run.
	ReadOnly bool

	// asked holds the refs that ForeignRef has objected to.
	asked []string
}

// Worker is what jig knows of an agent that it started.
type Worker struct {
	Branch string
	// File is where the refs that it has seen and made are kept.
	File        string
	Checkpoints func() *checkpoint.Worker
	// Tell passes a text on to the person.
	Tell func(text string)
	// Name is how a command line names the worker.
	Name string
}

// ForeignRef says why a change that git would make in dir is not the agent's to make, or returns "".
func (s *Session) ForeignRef(ctx context.Context, dir string, change models.RefChange) string {
	at, err := git.Locate(dir)
	if dir == "" || err != nil && fspath.Within(dir, s.Root) {
		at, err = git.Locate(s.Root)
	}
	if err != nil || at.Repo.GitDir != s.Repo.GitDir {
		return "" // a path in another repository is judged as such
	}
	head := headOf(at.GitDir)
	if change.Ref == models.CurrentBranch && (s.Worker == nil || change.Switched == "" && head == git.Heads+s.Worker.Branch) {
		return ""
	}
	why, err := s.foreignRef(ctx, at, change)
	if err != nil {
		return "changes a ref, and jig cannot tell whose it is (" + err.Error() + ")"
	}
	return why
}

// headOf returns the full name of a worktree's branch, if its HEAD file has it.
func headOf(gitDir string) string {
	return strings.TrimPrefix(strings.TrimSpace(string(store.ReadSmall(filepath.Join(gitDir, "HEAD"), 4<<10))), "ref: ")
}

func (s *Session) foreignRef(ctx context.Context, at git.Location, change models.RefChange) (string, error) {
	h, err := s.Git.At(ctx, at)
	if err != nil {
		return "", err
	}
	var known refRecord
	switch {
	case s.Worker != nil && !s.ReadOnly:
		known, err = s.refresh(ctx, nil)
	case s.Worker != nil:
		known = s.read()
		fallthrough
	default:
		known.Tips, err = h.Tips(ctx)
	}
	if err != nil {
		return "", err
	}
	switch pattern := change.Ref; {
	case pattern == models.SomeRef:
		return "changes a branch or tag that is only known at run time", nil
	case strings.HasPrefix(pattern, git.Remotes) && s.Worker != nil: // a review takes such a ref's commits to be the base's
		return "sets " + git.Short(pattern) + " to something that did not come from its remote", nil
	case strings.HasPrefix(pattern, models.WholeStash):
		return s.foreignStash(ctx, h, known, change)
	case pattern == models.CurrentBranch && known.Refs[git.Heads+change.Switched] != "":
		return s.foreignTip(ctx, h, known, git.Heads+change.Switched)
	case pattern == models.CurrentBranch:
		branch, err := h.Branch(ctx)
		if err != nil || branch == "" {
			return "", err
		}
		return s.foreignTip(ctx, h, known, branch)
	}
	return s.foreignTip(ctx, h, known, change.Ref)
}

// foreignTip takes a full name, in which one star stands for any text.
func (s *Session) foreignTip(ctx context.Context, h *git.Handle, known refRecord, pattern string) (why string, _ error) {
	start, end, starred := strings.Cut(pattern, "*")
	for _, name := range known.names() {
		if name != pattern && (!starred || !strings.HasPrefix(name, start) || !strings.HasSuffix(name, end)) {
			continue
		}
		if s.Worker != nil && !s.made(known, name) {
			s.asked = append(s.asked, name)
			why = cmp.Or(why, fmt.Sprintf("changes %s, which this worker did not make", checkpoint.Ref{Name: name}))
		} else if s.Worker == nil && !starred {
			if alone, err := commitsOnlyOn(ctx, h, name, known.Refs[name]); err != nil || alone > 0 {
				return fmt.Sprintf("changes %s, which has %s that nothing else holds", checkpoint.Ref{Name: name}, git.Plural(alone, "commit")), err
			}
		}
	}
	return why, nil
}

func (s *Session) made(known refRecord, name string) bool {
	return name == git.Heads+s.Worker.Branch || slices.Contains(known.Made, name)
}

func (s *Session) madeEntry(known refRecord, entry git.StashEntry) bool {
	return s.made(known, git.Heads+entry.Branch()) || slices.Contains(known.Made, entry.Hash)
}

func (s *Session) foreignStash(ctx context.Context, h *git.Handle, known refRecord, change models.RefChange) (why string, _ error) {
	entries := known.Stash
	if n, err := strconv.Atoi(strings.TrimSuffix(strings.TrimPrefix(change.Ref, "stash@{"), "}")); err == nil {
		entries = entries[min(n, len(entries)):min(n+1, len(entries))]
	}
	branch, err := h.Branch(ctx)
	for _, entry := range entries {
		if s.Worker != nil && !s.madeEntry(known, entry) || s.Worker == nil && entry.Branch() != git.Short(branch) {
			s.asked = append(s.asked, entry.Hash)
			why = cmp.Or(why, fmt.Sprintf("takes %s, which was not made here; all worktrees share one stash",
				checkpoint.Ref{Name: checkpoint.StashRef, Subject: chars.Clip(entry.Subject, 80)}))
		}
	}
	if why == "" || !change.Stashed || err != nil {
		return why, err
	}
	// The line's own entry is on top by then, unless there is nothing to stash.
	changed, err := h.Text(ctx, "status", "--porcelain", "--untracked-files=no", "--ignore-submodules")
	if changed != "" {
		why, s.asked = "", nil
	}
	return why, err
}

// commitsOnlyOn counts the commits of tip that no ref but name reaches.
func commitsOnlyOn(ctx context.Context, h *git.Handle, name, tip string) (int, error) {
	out, err := h.Text(ctx, "rev-list", "--count", tip, "--not", "--exclude="+name, "--glob=refs/*", "--")
	if err != nil {
		return 0, err
	}
	return strconv.Atoi(out)
}
