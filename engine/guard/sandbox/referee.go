package sandbox

import (
	"context"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"jig/engine/guard/sandbox/witness"
	"jig/engine/sys/fspath"
	"jig/engine/sys/store"
)

// referee hears of each change that a command is about to make.
type referee struct {
	sweeper
	// ended is set for what a command has left running. No sweep follows that, so it can claim nothing.
	ended bool
	// nested is set once a program has made mounts of its own, and wantsListener once one has asked for a seccomp listener.
	nested, wantsListener bool
}

func newReferee(s Spec, b *baseline) *referee {
	return &referee{sweeper: sweeper{Spec: s, baseline: b, claims: newClaims()}}
}

func (r *referee) allows(ctx context.Context, c witness.Change) bool {
	switch {
	case c.Op == witness.Listen:
		r.wantsListener = true
		return true
	case c.Op == witness.Nest:
		r.nested = r.nested || c.Confined()
		return true
	case c.Op == witness.Unknown || r.nested && r.misleads(c):
		return r.ended || !c.Confined() || r.claim(everything)
	case slices.Contains(r.Mounted, c.Path):
		return c.Covered() || !c.Confined()
	case r.changesGit(c) && c.Confined():
		return r.allowsInGit(ctx, c)
	case !r.concerns(c) || r.claims.covers(c.Path) || !c.Confined():
		return true
	}
	return r.allowsProtected(ctx, c)
}

// misleads reports whether a change is to a disk that the sweep looks at, by a path that leads elsewhere outside.
func (r *referee) misleads(c witness.Change) bool {
	return witness.InodeAt(filepath.Dir(c.Path)) != c.Folder &&
		slices.ContainsFunc(r.baseline.Open, func(dir string) bool { return witness.InodeAt(dir).Device == c.Folder.Device })
}

func (r *referee) allowsProtected(ctx context.Context, c witness.Change) bool {
	info, err := os.Lstat(c.Path)
	switch {
	case err != nil:
		return c.Op != witness.Write && c.Op != witness.Place || r.claim(claim{Path: c.Path})
	case info.IsDir():
		// Only an empty folder can be replaced, and a write in one makes a file with no name.
		changes := c.Op == witness.Remove || c.Op == witness.Place && len(firstEntries(c.Path, 1)) == 0
		return !changes || r.claim(claim{Path: c.Path})
	case info.Mode()&fs.ModeSocket != 0 && c.Op == witness.Remove:
		return true
	}
	// What another has made meanwhile is read-only, as if it had been there at the start.
	return r.replaceable(ctx, c.Path) && r.claim(claim{Path: c.Path})
}

// concerns reports whether a change is to what the sweep looks at, or moves a folder above that.
func (r *referee) concerns(c witness.Change) bool {
	moves := c.Op == witness.Place || c.Op == witness.Remove
	touches := func(path string) bool { return within(c.Path, path) || moves && within(path, c.Path) }
	fills := func(path string) bool { return within(c.Path, path) || c.Op == witness.Place && within(path, c.Path) }
	return slices.ContainsFunc(r.Absent, fills) || slices.ContainsFunc(r.Watched, touches) ||
		slices.ContainsFunc(r.Links, func(met link) bool { return touches(met.Path) })
}

// replaceable reports whether sweeping a file would take nothing of another's: the
// baseline or git has it as it is, or it is not itself protected.
func (r *referee) replaceable(ctx context.Context, path string) bool {
	target, _ := os.Readlink(path)
	guarded := slices.ContainsFunc(r.Absent, func(guard string) bool { return within(path, guard) }) ||
		slices.ContainsFunc(r.Links, func(met link) bool { return met.Path == path && met.Target != target })
	tree := r.treeOf(path)
	if !guarded || tree == "" {
		return !guarded
	}
	name := relativeTo(tree, path)
	blobs, _ := r.index(ctx, tree, name)
	return blobs[name] != "" && holdsBlob(tree, name, blobs[name])
}

// claim saves a claim before the change is made, so that it is swept even if jig is killed.
func (r *referee) claim(c claim) (saved bool) {
	if c.whole() && r.claims.covers(c.Path) {
		return true
	}
	if r.ended || store.Append(r.claimLog(), c) != nil {
		return false
	}
	r.claims.add(c)
	return true
}

// changesGit reports whether a change can give one of gitNames a new text.
func (r *referee) changesGit(c witness.Change) bool {
	if !within(c.Path, r.GitDir) || c.Op == witness.Remove || c.Op == witness.Chmod {
		return false
	}
	top, _, _ := strings.Cut(relativeTo(r.GitDir, c.Path), "/")
	nested := (top == "modules" || top == "worktrees") && !r.isRef(c.Path)
	if slices.Contains(gitFileNames, filepath.Base(c.Path)) {
		return nested || filepath.Dir(c.Path) == r.GitDir
	}
	// Git makes such a link in a new repository. If it cannot, it checks links out as plain files.
	probe, _ := filepath.Match("t??????", filepath.Base(c.Path))
	return nested && c.Op == witness.Place && !isRegular(c.From) && (!probe || c.From != "")
}

// isRef reports whether a path is a ref or its log, since a branch too can be named "config".
func (r *referee) isRef(path string) bool {
	repository, _, found := strings.Cut(relativeTo(r.GitDir, path), "/refs/")
	return found && fspath.Exists(filepath.Join(r.GitDir, strings.TrimSuffix(repository, "/logs"), "HEAD"))
}

func (r *referee) allowsInGit(ctx context.Context, c witness.Change) bool {
	if c.Op == witness.Alias { // a later command could write it by the other name
		return false
	}
	if c.Op == witness.Place && isRegular(c.From) && filepath.Base(c.Path) != pointer {
		if fresh, replaced, err := r.compareConfigs(ctx, c.Path, c.From); err == nil {
			harmless := len(fresh) == 0 && (r.ended || len(replaced) == 0)
			return harmless || r.claim(claim{c.Path, fresh, r.worthRestoring(ctx, c.Path, replaced)})
		}
	}
	return r.ended && r.addsWorktree(c) || r.claim(claim{Path: c.Path})
}

// compareConfigs returns the risky settings that the next text of a config adds and
// drops. Git writes that under a lock, so no other's change can come between the two.
func (r *referee) compareConfigs(ctx context.Context, path, next string) (fresh, replaced []setting, err error) {
	was, _ := readIn(filepath.Split(path))
	now, err := readIn(filepath.Split(next))
	if err != nil {
		return nil, nil, err
	}
	after, err := r.settings(ctx, now)
	before, _ := r.settings(ctx, was)
	return r.unaccepted(without(after, before)), without(before, after), err
}

// worthRestoring swaps a replaced value that another command had set for the one that
// its key had at the start. That command's sweep will not find it, so ours must not bring it back.
func (r *referee) worthRestoring(ctx context.Context, path string, replaced []setting) []setting {
	others, theirs := r.othersClaims(), replaced
	if !others.covers(path) {
		theirs = without(replaced, without(replaced, others.configs[path].Settings))
	}
	if len(theirs) == 0 {
		return replaced
	}
	first, _ := r.settings(ctx, r.Git[relativeTo(r.GitDir, path)])
	return append(without(replaced, theirs, withKeysOf(theirs, first)), withKeysOf(theirs, first)...)
}

// addsWorktree reports whether a change is one of the first writes of `git worktree add`, which has no index yet.
func (r *referee) addsWorktree(c witness.Change) bool {
	dir := filepath.Dir(c.Path)
	return c.Op == witness.Write && filepath.Base(filepath.Dir(dir)) == "worktrees" &&
		!fspath.Exists(c.Path) && !fspath.Exists(filepath.Join(dir, "index"))
}

func isRegular(path string) bool {
	info, err := os.Lstat(path)
	return err == nil && info.Mode().IsRegular()
}
