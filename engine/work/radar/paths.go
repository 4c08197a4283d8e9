package radar

import (
	"context"
	"slices"
	"strings"

	"jig/engine/sys/git"
)

// paths holds all that a change touches, with both names of a renamed file. The
// value is false for a folder in which it only changes something.
type paths map[string]bool

func changedPaths(ctx context.Context, h *git.Handle, from, to string) (paths, error) {
	const folder, none = "040000", "000000"
	out, err := h.Text(ctx, "diff-tree", "-r", "-t", "-z", "--raw", "--no-renames", "--ignore-submodules=none", from, to, "--")
	changed := paths{}
	for record := range slices.Chunk(git.Records(out), 2) {
		facts := strings.Fields(strings.TrimPrefix(record[0], ":"))
		if len(facts) < 2 || len(record) < 2 {
			break
		}
		// A folder that has gone may have been renamed, which git holds against a new file in it.
		stays := facts[1] == folder && (facts[0] == folder || facts[0] == none)
		changed[record[1]] = changed[record[1]] || !stays
	}
	return changed, err
}

// meeting returns the paths at which two changes could conflict. With none, they cannot.
func (p paths) meeting(other paths) (met []string) {
	if len(other) < len(p) {
		p, other = other, p
	}
	for path, ours := range p {
		if theirs, touched := other[path]; touched && (ours || theirs) {
			met = append(met, path)
		}
	}
	return met
}
