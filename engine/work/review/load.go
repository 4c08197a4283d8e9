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
	"jig/models/diff"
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
	d.Files, d.Cut, err = compare(ctx, l.repo, d.From, d.To, 3)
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

// compare returns the patch between two trees. If it is cut, it ends with a whole file.
func compare(ctx context.Context, h *git.Handle, from, to string, context int, only ...string) (files []models.FileDiff, cut bool, err error) {
	if from == to {
		return nil, false, nil
	}
	res, err := h.Run(ctx, git.Cmd{Args: append(git.DiffArgs(from, to, "--patch", fmt.Sprint("--unified=", context)), only...), Limit: maxPatch})
	parsed := diff.Parse(string(res.Stdout))
	if res.Truncated {
		last := parsed[len(parsed)-1].Path
		parsed = slices.DeleteFunc(parsed, func(f models.FileDiff) bool { return f.Path == last })
	}
	for _, f := range parsed {
		if n := len(files); n > 0 && files[n-1].Path == f.Path {
			files[n-1] = retyped(files[n-1], f)
		} else {
			files = append(files, f)
		}
	}
	slices.SortFunc(files, func(a, b models.FileDiff) int { return strings.Compare(a.Path, b.Path) })
	return files, res.Truncated, err
}

// editsIn is compare with no context, for a caller that needs only some files. It may return others too.
func editsIn(ctx context.Context, h *git.Handle, from, to string, files []models.FileDiff) ([]models.FileDiff, bool, error) {
	const mostNamed = 50
	if len(files) == 0 || len(files) > mostNamed {
		return compare(ctx, h, from, to, 0)
	}
	var paths []string
	for _, f := range files {
		paths = append(paths, f.Path, cmp.Or(f.OldPath, f.Path))
	}
	// git sees a rename only if it is given both names.
	out, err := h.Text(ctx, git.DiffArgs(from, to, "--name-status", "-z", "--diff-filter=R")...)
	if err != nil {
		return nil, false, err
	}
	for renames := git.Records(out); len(renames) >= 3; renames = renames[3:] {
		if slices.Contains(paths, renames[1]) || slices.Contains(paths, renames[2]) {
			paths = append(paths, renames[1], renames[2])
		}
	}
	return compare(ctx, h, from, to, 0, paths...)
}

// retyped joins the deletion and the creation as which git shows a file that became a link, or the like.
func retyped(before, after models.FileDiff) models.FileDiff {
	f := models.FileDiff{Path: after.Path, OldMode: before.OldMode, NewMode: after.NewMode, Binary: before.Binary || after.Binary}
	f.Removed, f.Added = before.Removed, after.Added
	hunk := models.Hunk{OldStart: 1, NewStart: 1, OldCount: f.Removed, NewCount: f.Added}
	for _, part := range slices.Concat(before.Hunks, after.Hunks) {
		hunk.Lines = append(hunk.Lines, part.Lines...)
	}
	if hunk.Lines != nil {
		f.Hunks = []models.Hunk{hunk}
	}
	return f
}

// find returns the file at a path, among files that are sorted.
func find(files []models.FileDiff, path string) (at int, found bool) {
	return slices.BinarySearchFunc(files, path, func(f models.FileDiff, path string) int { return strings.Compare(f.Path, path) })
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
