package git

import (
	"context"
	"fmt"
	"path/filepath"
	"strings"

	"jig/engine/sys/fspath"
	"jig/models"
)

// Progress says how far the worktree that holds dir has moved from base.
// Repeated, it costs two processes, and one more for each submodule.
func (c *Client) Progress(ctx context.Context, dir, base string) (models.Progress, error) {
	h, err := c.Open(ctx, dir)
	if err != nil {
		return models.Progress{}, err
	}
	p, _, err := h.progress(ctx, base)
	return p, err
}

// progress also returns what git's status said.
func (h *Handle) progress(ctx context.Context, base string) (p models.Progress, s status, err error) {
	s, err = h.status(ctx)
	p.Head, p.Dirty = s.head, s.dirty
	if err != nil || p.Head == "" {
		return p, s, err
	}
	// Counting from the hash keeps the answers in step while the agent commits.
	args := []string{"rev-list", "--topo-order", "--no-commit-header", "--format=>%s"}
	// What has landed on the base's local branch is not the worker's. As a pattern, that branch need not exist.
	if local := strings.TrimPrefix(h.Settings.BaseBranch(base), Heads); local != base && local != s.branch {
		args = append(args, "--not", "--glob=refs/head[s]/"+local, "--not")
	}
	ahead, err := h.Text(ctx, append(args, "--end-of-options", p.Head, "^"+base, "--")...)
	if err != nil {
		return p, s, fmt.Errorf("count the commits since %s: %w", base, err)
	}
	if ahead == "" {
		p.Subject, err = h.subject(ctx, p.Head)
		return p, s, err
	}
	p.Commits = strings.Count(ahead, "\n") + 1
	p.Subject, _, _ = strings.Cut(ahead[1:], "\n")
	return p, s, nil
}

type status struct {
	// head is empty on a branch with no commit.
	head   string
	branch string
	dirty  bool
	// ignored holds folders that an ignore rule names, and that have no tracked file.
	ignored []string
	// listed holds git's records. It is nil if there were too many.
	listed []string
}

// status says whether anything is uncommitted. Each submodule is looked at
// under its own audit.
func (h *Handle) status(ctx context.Context) (s status, err error) {
	args := []string{"status", "--porcelain=v2", "-z", "--branch", "--no-ahead-behind", "--no-renames", "--untracked-files=normal", "--ignore-submodules=dirty"}
	if h.ownIndex { // git then passes over the folders that have not changed
		args = append([]string{"-c", "core.untrackedCache=true", "-c", "status.showUntrackedFiles=normal"}, args...)
	} else {
		args = append(args, "--ignored=matching")
	}
	res, err := h.Run(ctx, Cmd{Limit: 64 << 10, Args: args})
	if err != nil {
		return s, err
	}
	if !res.Truncated {
		s.listed = Records(string(res.Stdout))
	}
	// Ignored paths come last, so a cut hides no change. It can make a file look like its folder.
	for _, record := range Records(string(res.Stdout)) {
		if hash, ok := strings.CutPrefix(record, "# branch.oid "); ok && hash != "(initial)" {
			s.head = hash
		}
		if name, ok := strings.CutPrefix(record, "# branch.head "); ok {
			s.branch = name
		}
		if path, ok := strings.CutPrefix(record, "! "); ok && strings.HasSuffix(path, "/") && !res.Truncated {
			s.ignored = append(s.ignored, path)
		}
		s.dirty = s.dirty || record[0] != '#' && record[0] != '!'
	}
	for _, loc := range h.submodules() {
		if s.dirty {
			break
		}
		sub, err := h.client.At(ctx, loc)
		if err != nil {
			return s, err
		}
		within, err := sub.status(ctx)
		if err != nil {
			return s, err
		}
		s.dirty = within.dirty
	}
	return s, nil
}

// submodules returns those that .gitmodules names and that are checked out.
func (h *Handle) submodules() []Location {
	var found []Location
	for _, s := range readSettings(filepath.Join(h.Root, ".gitmodules")) {
		if section, _, name := splitKey(s.Key); section != "submodule" || name != "path" {
			continue
		}
		dir := filepath.Join(h.Root, s.Value)
		if loc, err := Locate(dir); err == nil && loc.Root == dir && dir != h.Root && fspath.Within(dir, h.Root) {
			found = append(found, loc)
		}
	}
	return found
}

func (h *Handle) subject(ctx context.Context, hash string) (string, error) {
	c := h.client
	c.mu.Lock()
	known := c.heads[h.GitDir]
	c.mu.Unlock()
	if known.Hash == hash {
		return known.Subject, nil
	}
	subject, err := h.Text(ctx, "rev-list", "--max-count=1", "--no-commit-header", "--format=%s", hash, "--")
	if err == nil {
		c.mu.Lock()
		c.heads[h.GitDir] = models.Commit{Hash: hash, Subject: subject}
		c.mu.Unlock()
	}
	return subject, err
}
