package review

import (
	"cmp"
	"context"
	"fmt"
	"runtime"
	"slices"
	"strings"

	"golang.org/x/sync/errgroup"

	"jig/engine/sys/git"
	"jig/models"
	"jig/models/diff"
)

// compare returns the patch between two trees. If it is cut, it ends with a whole file.
func compare(ctx context.Context, h *git.Handle, from, to string, around int, only ...string) (files []models.FileDiff, cut bool, err error) {
	return compareUpTo(ctx, h, maxPatch, from, to, around, only)
}

func compareUpTo(ctx context.Context, h *git.Handle, limit int, from, to string, around int, only []string) (files []models.FileDiff, cut bool, err error) {
	if from == to {
		return nil, false, nil
	}
	res, err := h.Run(ctx, git.Cmd{Args: append(git.DiffArgs(from, to, "--patch", fmt.Sprint("--unified=", around)), only...), Limit: limit})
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
	slices.SortFunc(files, byPath)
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
	changed, err := changedNames(ctx, h, from, to)
	if err != nil {
		return nil, false, err
	}
	for _, names := range changed {
		if slices.ContainsFunc(names, func(name string) bool { return slices.Contains(paths, name) }) {
			paths = append(paths, names...)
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

// compareOnEachCore is compare with three lines of context. git takes one core, so many files are shared out among several.
func compareOnEachCore(ctx context.Context, h *git.Handle, from, to string) (files []models.FileDiff, cut bool, err error) {
	// With more files than most, their names might not fit on a command line.
	const filesPerCore, mostFiles, mostCores, around = 40, 2000, 4, 3
	names, err := changedNames(ctx, h, from, to)
	cores := min(runtime.NumCPU(), mostCores, len(names)/filesPerCore)
	if err != nil || cores < 2 || len(names) > mostFiles {
		return compare(ctx, h, from, to, around)
	}
	shares := slices.Collect(slices.Chunk(names, len(names)/cores+1))
	parts, cuts := make([][]models.FileDiff, len(shares)), make([]bool, len(shares))
	var jobs errgroup.Group
	for i, share := range shares {
		jobs.Go(func() (err error) {
			parts[i], cuts[i], err = compareUpTo(ctx, h, maxPatch/cores, from, to, around, slices.Concat(share...))
			return err
		})
	}
	if err := jobs.Wait(); err != nil {
		return nil, false, err
	}
	// A file's name also selects a folder that has taken its place, so a file can come twice.
	if files = slices.Concat(parts...); slices.Contains(cuts, true) || len(files) != len(names) {
		return compare(ctx, h, from, to, around)
	}
	slices.SortFunc(files, byPath)
	return files, false, nil
}

// changedNames returns the name of each file that differs, and both names of one that was renamed. git sees a rename only if it is given both.
func changedNames(ctx context.Context, h *git.Handle, from, to string) (names [][]string, err error) {
	out, err := h.Text(ctx, git.DiffArgs(from, to, "--name-status", "-z")...)
	for records := git.Records(out); len(records) >= 2; {
		n := 2
		if records[0][0] == 'R' && len(records) > 2 {
			n = 3
		}
		names, records = append(names, records[1:n]), records[n:]
	}
	return names, err
}

func byPath(a, b models.FileDiff) int { return strings.Compare(a.Path, b.Path) }
