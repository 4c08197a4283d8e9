package sandbox

import (
	"context"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"jig/engine/guard/sandbox/witness"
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
	if len(c.Settings) == 0 && r.claims.covers(c.Path) {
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
	nested := top == "modules" || top == "worktrees"
	if slices.Contains(gitFileNames, filepath.Base(c.Path)) {
		return nested || filepath.Dir(c.Path) == r.GitDir
	}
	return nested && c.Op == witness.Place && !isRegular(c.From)
}

// allowsInGit claims only the risky settings that a new config adds. Git writes
// one under a lock, so no other's change can come between the two that are compared.
func (r *referee) allowsInGit(ctx context.Context, c witness.Change) bool {
	if c.Op == witness.Alias { // a later command could write it by the other name
		return false
	}
	if c.Op == witness.Place && isRegular(c.From) && filepath.Base(c.Path) != pointer {
		was, _ := readIn(filepath.Split(c.Path))
		if now, err := readIn(filepath.Split(c.From)); err == nil {
			if fresh, before, err := r.newSettings(ctx, was, now); err == nil {
				return len(fresh) == 0 || r.claim(claim{c.Path, fresh, withKeysOf(fresh, before)})
			}
		}
	}
	return r.claim(claim{Path: c.Path})
}

func isRegular(path string) bool {
	info, err := os.Lstat(path)
	return err == nil && info.Mode().IsRegular()
}
