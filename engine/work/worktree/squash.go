package worktree

import (
	"context"
	"slices"
	"strings"

	"jig/engine/sys/git"
)

// maxTrials bounds the merges tried for one proof.
const maxTrials = 10

// landed is a commit on a target branch that touches some of the same files.
type landed struct {
	tree, parent string
	overlap      int
}

// targets returns the tips of the base and of the default branches, local and
// remote: the places where a squash of the branch can have landed.
func (s site) targets(refs git.Refs) []string {
	names := []string{"main", "master"}
	for _, ref := range refs.Expand(s.Base) {
		names = append(names, branchName(ref))
	}
	for _, ref := range refs {
		if ref.Target != "" {
			names = append(names, branchName(ref.Target))
		}
	}
	var tips []string
	for name, ref := range refs {
		if name != s.ref() && slices.Contains(names, branchName(name)) {
			tips = append(tips, ref.Hash)
		}
	}
	return tips
}

// squashed reports whether the whole change of tip has landed on a target. Any
// failure means no.
//
// The proof repeats the merge. Merged into the parent of some commit on a
// target, tip must change something, and give what that commit has in every
// file that tip's own commits touch; or, for a rebase merge, the very tree of a
// later commit. Asking only whether a merge would now change nothing is not
// enough: that fails once the base edits the same lines, and it passes a later
// commit that takes back part of what was merged.
func squashed(ctx context.Context, h *git.Handle, tip string, holders, targets []string) bool {
	tip = beforePull(ctx, h, tip, holders)
	out, err := h.Feed(ctx, excluding(tip, holders), "log", "--stdin", "--format=", "--name-only", "-z", "--no-renames", "--root", "--cc", "--ignore-submodules=none")
	if err != nil || len(targets) == 0 {
		return false
	}
	touched := slices.Compact(slices.Sorted(slices.Values(git.Records(out))))
	commits := landedOn(ctx, h, tip, targets, touched)
	if len(commits) == 0 {
		return false
	}
	// A rebase merge starts at the oldest; a squash touches the most files.
	slices.SortStableFunc(commits[1:], func(a, b landed) int { return b.overlap - a.overlap })
	for _, commit := range commits[:min(len(commits), maxTrials)] {
		merged, err := h.Text(ctx, "-c", "merge.default=text", "merge-tree", "--write-tree", "--no-messages", commit.parent, tip)
		if err != nil {
			continue
		}
		if before, err := h.Resolve(ctx, commit.parent+"^{tree}"); err != nil || before == merged {
			continue
		}
		if slices.ContainsFunc(commits, func(other landed) bool { return other.tree == merged }) {
			return true
		}
		differ, err := h.Text(ctx, "diff-tree", "-r", "-z", "--name-only", "--no-renames", "--ignore-submodules=none", merged, commit.tree)
		if err == nil && agree(ctx, h, commit.parent, merged, touched, git.Records(differ)) {
			return true
		}
	}
	return false
}

// beforePull steps back over a merge that only caught up with a commit kept
// elsewhere, as pulling the base after the squash does.
func beforePull(ctx context.Context, h *git.Handle, tip string, holders []string) string {
	out, err := h.Text(ctx, "rev-parse", tip+"^{tree}", tip+"^2^{tree}", tip+"^@")
	hashes := lines(out)
	if err != nil || len(hashes) != 4 || hashes[0] != hashes[1] {
		return tip
	}
	if only, err := commitsOf(ctx, h, excluding(hashes[3], holders)); err != nil || len(only) > 0 {
		return tip
	}
	return hashes[2]
}

// agree reports whether none of the files that differ is one that the branch
// touched, or that the merge changed: the base may have renamed it.
func agree(ctx context.Context, h *git.Handle, parent, merged string, touched, differ []string) bool {
	changed, err := h.Text(ctx, "diff-tree", "-r", "-z", "--name-only", "--no-renames", "--ignore-submodules=none", parent, merged)
	mine := slices.Concat(touched, git.Records(changed))
	slices.Sort(mine)
	return err == nil && !slices.ContainsFunc(differ, func(path string) bool {
		_, found := slices.BinarySearch(mine, path)
		return found
	})
}

// landedOn lists, oldest first, the targets' commits that tip lacks and that
// touch any of paths.
func landedOn(ctx context.Context, h *git.Handle, tip string, targets, paths []string) []landed {
	if len(paths) == 0 {
		return nil
	}
	input := strings.Join(slices.Concat(targets, []string{"^" + tip, "--"}, paths), "\n") + "\n"
	out, err := h.Feed(ctx, input, "log", "--stdin", "--format=%x00%T %P", "--name-only", "--no-renames", "--no-follow",
		"--no-merges", "--full-history", "--topo-order", "--reverse", "--max-count=2000", "--ignore-submodules=none")
	if err != nil {
		return nil
	}
	var commits []landed
	for _, record := range git.Records(out) {
		rows := lines(record)
		if tree, parent, _ := strings.Cut(rows[0], " "); parent != "" {
			commits = append(commits, landed{tree, parent, len(rows) - 1})
		}
	}
	return commits
}
