package review

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	"golang.org/x/sync/errgroup"

	"jig/engine/sys/git"
	"jig/models"
)

const (
	// maxPatch is how much of a patch is loaded.
	maxPatch = 32 << 20
	// maxCommits is how many of a worker's commits are listed.
	maxCommits = 200
)

// Load returns one scope of the change as it is now.
func (r Review) Load(ctx context.Context, scope models.ReviewScope) (d models.ReviewDiff, err error) {
	err = r.look(ctx, "", func(l *look) error {
		d, err = l.load(ctx, scope)
		return err
	})
	return d, err
}

func (l *look) load(ctx context.Context, scope models.ReviewScope) (d models.ReviewDiff, err error) {
	d = models.ReviewDiff{Worker: l.Folder.ID(), Scope: scope, Warnings: l.warnings()}
	if d.From, d.To, err = l.trees(ctx, &d.Scope); err != nil {
		return d, err
	}
	var jobs errgroup.Group
	jobs.Go(func() (err error) {
		d.Commits, err = l.commits(ctx)
		return err
	})
	// If the patch is the whole change and all unread, it gives the sizes too.
	sized := d.From == l.fork && l.read == l.fork && d.To == l.Tree
	if !sized {
		jobs.Go(func() (err error) {
			d.Change, err = l.measure(ctx)
			return err
		})
	}
	d.Files, d.Cut, err = compareOnEachCore(ctx, l.repo, d.From, d.To)
	switch failed := jobs.Wait(); {
	case err != nil && l.read != l.fork && ctx.Err() == nil: // an object of what was read may be gone
		l.read = l.fork
		return l.load(ctx, scope)
	case err != nil || failed != nil:
		return d, cmp.Or(err, failed)
	case d.Cut:
		d.Warnings = append(d.Warnings, fmt.Sprintf("Only the first %d MiB are shown. Mark them as read to see what follows.", maxPatch>>20))
		d.Change, err = l.measure(ctx)
	case sized:
		size, n := sizeOf(d.Files), len(d.Files)
		d.Change = models.ChangeSet{Tree: l.Tree, Head: l.Head, Fork: l.fork, Lines: size, Files: n, UnreadLines: size, UnreadFiles: n}
	}
	if err != nil {
		return d, err
	}
	l.label(ctx, d)
	if err := placeComments(ctx, l.repo, &d, l.comments(l.state)); err != nil {
		return d, err
	}
	return d, flagRead(ctx, l.repo, d, l.read, nil)
}

func (l *look) commits(ctx context.Context) (commits []models.Commit, err error) {
	args := []string{"rev-list", "--topo-order", "--no-commit-header", "--format=%H %s", fmt.Sprint("--max-count=", maxCommits), l.Head, "--not"}
	out, err := l.repo.Text(ctx, slices.Concat(args, l.tips, []string{"--"})...)
	for line := range strings.Lines(out) {
		hash, subject, _ := strings.Cut(strings.TrimSuffix(line, "\n"), " ")
		commits = append(commits, models.Commit{Hash: hash, Subject: subject})
	}
	return commits, err
}

// Text returns the lines of a file on the new side of a review.
func (r Review) Text(ctx context.Context, d models.ReviewDiff, path string) (lines []string, err error) {
	err = r.Checkpoints.Read(ctx, func(h *git.Handle) error {
		lines, err = fileLines(ctx, h, d.To, path)
		return err
	})
	return lines, err
}

func fileLines(ctx context.Context, h *git.Handle, tree, path string) ([]string, error) {
	content, err := h.Blob(ctx, tree+":"+path)
	if content == "" {
		return nil, err
	}
	return strings.Split(strings.TrimSuffix(content, "\n"), "\n"), err
}
