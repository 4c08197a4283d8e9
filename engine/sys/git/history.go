package git

import (
	"bytes"
	"context"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"jig/engine/sys/proc"
	"jig/models"
)

const (
	maxDiff    = 1 << 20
	maxCommits = 200
)

// diffOptions keep a repository's helpers from running, and its settings from
// changing what is shown.
var diffOptions = []string{
	"--no-ext-diff", "--no-textconv", "--no-color", "--no-relative", "--find-renames",
	"--src-prefix=a/", "--dst-prefix=b/", "--submodule=short", "--ignore-submodules=dirty",
}

// log runs git log over revs, which are hashes, with ^ before those to leave out.
func (h *Handle) log(ctx context.Context, revs []string, limit int, args ...string) (proc.Result, error) {
	return h.Run(ctx, Cmd{
		Args:  slices.Concat([]string{"log", "--stdin", "--topo-order", "--root", "--no-notes", fmt.Sprint("--max-count=", maxCommits)}, diffOptions, args),
		Stdin: []byte(strings.Join(revs, "\n") + "\n"),
		Limit: limit,
	})
}

func (h *Handle) count(ctx context.Context, revs ...string) (int, error) {
	out, err := h.Feed(ctx, strings.Join(revs, "\n")+"\n", "rev-list", "--count", "--stdin")
	if err != nil {
		return 0, err
	}
	return strconv.Atoi(out)
}

// ListCommits puts the newest commits of revs in p, and returns how many
// there are in all.
func (h *Handle) ListCommits(ctx context.Context, p *models.Preview, revs []string) (int, error) {
	res, err := h.log(ctx, revs, 0, "--numstat", "--format=%x00%H %s")
	if err != nil {
		return 0, err
	}
	for _, record := range Records(string(res.Stdout)) {
		title, stats, _ := strings.Cut(record, "\n")
		var commit models.Commit
		commit.Hash, commit.Subject, _ = strings.Cut(title, " ")
		for line := range strings.Lines(stats) {
			var added, removed int
			_, _ = fmt.Sscan(line, &added, &removed) // a binary file has dashes
			commit.Added += added
			commit.Removed += removed
		}
		p.Commits = append(p.Commits, commit)
	}
	if len(p.Commits) < maxCommits {
		return len(p.Commits), nil
	}
	total, err := h.count(ctx, revs...)
	if total > maxCommits {
		p.Warnings = append(p.Warnings, fmt.Sprintf("Only the newest %d of %d commits are shown.", maxCommits, total))
	}
	return total, err
}

// patch sets p's diff to the output of a git command that compares revs.
func (h *Handle) patch(ctx context.Context, p *models.Preview, command string, revs ...string) error {
	res, err := h.Run(ctx, Cmd{
		Args:  slices.Concat([]string{"-c", "core.bigFileThreshold=16m", command, "--patch"}, diffOptions, revs),
		Limit: maxDiff,
	})
	setDiff(p, res)
	return err
}

func setDiff(p *models.Preview, res proc.Result) {
	diff := res.Stdout
	if res.Truncated {
		diff = diff[:bytes.LastIndexByte(diff, '\n')+1]
		p.Warnings = append(p.Warnings, "The diff is cut at 1 MiB.")
	}
	p.Diff = string(diff)
}

// Plural counts things whose plural ends in s, as in "1 commit" and "2 commits".
func Plural(n int, thing string) string {
	if n != 1 {
		thing += "s"
	}
	return fmt.Sprint(n, " ", thing)
}
