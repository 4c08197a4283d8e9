package git

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"jig/models"
)

// Changes shows what the worktree that holds dir has done since it left base:
// its commits, and one diff that ends at its files, untracked ones included.
func (c *Client) Changes(ctx context.Context, dir, base string) (models.Preview, error) {
	var p models.Preview
	h, err := c.Open(ctx, dir)
	if err != nil {
		return p, err
	}
	tip, err := h.Resolve(ctx, base+"^{commit}")
	if err != nil {
		return p, err
	}
	if tip == "" {
		return p, fmt.Errorf("the base %s no longer exists; fetch it, or create it again", base)
	}
	fork, err := h.Text(ctx, "merge-base", tip, "HEAD")
	if SaidNo(err) {
		fork, err = tip, nil
		p.Warnings = append(p.Warnings, fmt.Sprintf("This worktree shares no history with %s.", base))
	}
	if err != nil {
		return p, err
	}
	total, err := h.ListCommits(ctx, &p, []string{"HEAD", "^" + tip})
	if err != nil {
		return p, err
	}
	p.Summary = fmt.Sprintf("%s since %s", Plural(total, "commit"), base)
	err = h.withUntracked(ctx, fork, func(h *Handle, nested []string) error {
		for _, path := range nested {
			p.Warnings = append(p.Warnings, path+" is a repository of its own, and is not shown.")
		}
		return h.patch(ctx, &p, "diff-index", fork, "--")
	})
	return p, err
}

// Lines counts what Changes would show. For a worktree that is known to be clean, that takes one process.
func (c *Client) Lines(ctx context.Context, dir, base string, dirty bool) (lines models.Lines, err error) {
	h, err := c.Open(ctx, dir)
	if err != nil {
		return lines, err
	}
	count := func(h *Handle, command string, revs ...string) error {
		stat, err := h.Text(ctx, slices.Concat([]string{"-c", "core.bigFileThreshold=16m", command, "--numstat"}, diffOptions, revs, []string{"--"})...)
		for line := range strings.Lines(stat) {
			var added, removed int
			_, _ = fmt.Sscan(line, &added, &removed) // a binary file has dashes, and counts as none
			lines.Added, lines.Removed = lines.Added+added, lines.Removed+removed
		}
		return err
	}
	if !dirty {
		err = count(h, "diff-tree", "-r", "--merge-base", "--end-of-options", base, "HEAD")
		return lines, err
	}
	fork, err := h.Text(ctx, "merge-base", "--end-of-options", base, "HEAD")
	if err == nil {
		err = h.withUntracked(ctx, fork, func(h *Handle, _ []string) error { return count(h, "diff-index", fork) })
	}
	return lines, err
}

// withUntracked calls diff with a scratch index that also has the untracked files,
// and with the nested repositories that it leaves out. The files enter under a
// stand-in hash, which makes git read them from the disk and store nothing.
func (h *Handle) withUntracked(ctx context.Context, commit string, diff func(h *Handle, nested []string) error) error {
	h, done, err := h.Scratch()
	if err != nil {
		return err
	}
	defer done()
	untracked, err := h.Text(ctx, "ls-files", "-z", "--others", "--exclude-standard")
	if err != nil {
		return err
	}
	var entries strings.Builder
	var nested []string
	for _, path := range Records(untracked) {
		if strings.HasSuffix(path, "/") {
			nested = append(nested, path)
			continue
		}
		fmt.Fprintf(&entries, "100644 %s 0\t%s\x00", commit, path)
	}
	if entries.Len() > 0 {
		if _, err := h.Feed(ctx, entries.String(), "-c", "core.ignoreStat=false", "update-index", "-z", "--index-info"); err != nil {
			return err
		}
	}
	return diff(h, nested)
}
