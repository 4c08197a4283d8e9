package git

import (
	"context"
	"fmt"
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
	err = h.diffFiles(ctx, &p, fork)
	return p, err
}

// diffFiles compares a commit with the working tree. Untracked files enter a
// scratch index under a stand-in hash, which makes git read them from the disk
// and store nothing.
func (h *Handle) diffFiles(ctx context.Context, p *models.Preview, commit string) error {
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
	for _, path := range Records(untracked) {
		if strings.HasSuffix(path, "/") {
			p.Warnings = append(p.Warnings, path+" is a repository of its own, and is not shown.")
			continue
		}
		fmt.Fprintf(&entries, "100644 %s 0\t%s\x00", commit, path)
	}
	if entries.Len() > 0 {
		if _, err := h.Feed(ctx, entries.String(), "-c", "core.ignoreStat=false", "update-index", "-z", "--index-info"); err != nil {
			return err
		}
	}
	return h.patch(ctx, p, "diff-index", commit, "--")
}
