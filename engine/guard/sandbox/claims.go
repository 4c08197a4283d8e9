package sandbox

import (
	"os"
	"path/filepath"

	"jig/engine/sys/store"
)

// A command claims each protected path before it changes it, and the sweep
// takes only what is claimed. So what a person writes meanwhile stays.

// claim is a line of the log beside a baseline.
type claim struct {
	// Path is the command's, with all that is below it.
	Path string `json:"path"`
	// Settings and Replaced, if there are any, narrow that to the risky
	// settings that the command added to a git config, and those that it took out.
	Settings []setting `json:"settings,omitempty"`
	Replaced []setting `json:"replaced,omitempty"`
}

func (c claim) whole() bool { return len(c.Settings)+len(c.Replaced) == 0 }

// everything is claimed where nobody can tell who made a change.
var everything = claim{Path: "/"}

// claims holds one command's.
type claims struct {
	paths map[string]bool
	// configs adds up the claims of settings, by their file.
	configs map[string]claim
}

func newClaims() claims { return claims{map[string]bool{}, map[string]claim{}} }

func (c claims) add(one claim) {
	if one.whole() {
		c.paths[one.Path] = true
		return
	}
	all := c.configs[one.Path]
	c.configs[one.Path] = claim{one.Path, append(all.Settings, one.Settings...), append(all.Replaced, without(one.Replaced, all.Settings, all.Replaced)...)}
}

func (c claims) covers(path string) bool {
	for ; !c.paths[path]; path = filepath.Dir(path) {
		if path == filepath.Dir(path) {
			return false
		}
	}
	return true
}

// in lists what is claimed at or below a path.
func (c claims) in(dir string) (paths []string) {
	if c.covers(dir) {
		return []string{dir}
	}
	for path := range c.paths {
		if within(path, dir) && !c.covers(filepath.Dir(path)) {
			paths = append(paths, path)
		}
	}
	return sortedSet(paths)
}

const claimsSuffix = ".claims"

func (b *baseline) claimLog() string { return b.path + claimsSuffix }

// readClaims takes a log that cannot be read for a claim of everything.
func (b *baseline) readClaims() claims {
	c := newClaims()
	if _, err := store.Scan(b.claimLog(), 0, c.add); !b.Witnessed || err != nil && !absent(err) {
		c.add(everything)
	}
	return c
}

// othersClaims adds up those of the repository's other commands.
func (b *baseline) othersClaims() claims {
	c := newClaims()
	entries, _ := os.ReadDir(filepath.Dir(b.path))
	for _, entry := range entries {
		if log := filepath.Join(filepath.Dir(b.path), entry.Name()); filepath.Ext(log) == claimsSuffix && log != b.claimLog() {
			_, _ = store.Scan(log, 0, c.add) // one that has gone has been swept
		}
	}
	return c
}
