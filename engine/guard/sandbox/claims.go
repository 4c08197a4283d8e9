package sandbox

import (
	"path/filepath"

	"jig/engine/sys/store"
)

// A command claims each protected path before it changes it, and the sweep
// takes only what is claimed. So what a person writes meanwhile stays.

// claim is a line of the log beside a baseline.
type claim struct {
	// Path is the command's, with all that is below it.
	Path string `json:"path"`
	// Settings, if there are any, are all that is the command's in that git config.
	Settings []setting `json:"settings,omitempty"`
	// Replaced holds the values that their keys had until then.
	Replaced []setting `json:"replaced,omitempty"`
}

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
	if len(one.Settings) == 0 {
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
