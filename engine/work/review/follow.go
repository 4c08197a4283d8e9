package review

import (
	"cmp"
	"context"
	"slices"
	"strings"

	"jig/engine/sys/git"
	"jig/models"
)

// follow returns the comments at the places that their lines have in a tree.
// One whose own tree is gone keeps its line numbers.
func follow(ctx context.Context, h *git.Handle, comments []comment, tree string) (placed []models.LineComment) {
	edits := map[string][]models.FileDiff{}
	for _, c := range comments {
		if _, known := edits[c.Tree]; !known {
			edits[c.Tree], _, _ = compare(ctx, h, c.Tree, tree, 0)
		}
		placed = append(placed, moved(c.LineComment, edits[c.Tree]))
	}
	slices.SortStableFunc(placed, func(a, b models.LineComment) int { return cmp.Or(strings.Compare(a.Path, b.Path), a.Last-b.Last) })
	return placed
}

// moved returns a comment as it stands after some edits.
func moved(c models.LineComment, files []models.FileDiff) models.LineComment {
	i := slices.IndexFunc(files, func(f models.FileDiff) bool { return cmp.Or(f.OldPath, f.Path) == c.Path })
	if i < 0 {
		return c
	}
	f, first, last := files[i], c.First, c.Last
	c.Path, c.Changed = f.Path, first == 0 && (f.Binary || f.Deleted || len(f.Hunks) > 0)
	if first == 0 {
		return c
	}
	lines := models.Hunk{NewStart: first, NewCount: last - first + 1}
	if c.Quote != nil && newSide(c.Quote) == nil { // it is about lines that were removed
		lines.NewCount = 0
	}
	for _, edit := range f.Hunks {
		grown, end := edit.NewCount-edit.OldCount, edit.OldStart+edit.OldCount
		inside := edit.OldStart <= last && first < end
		c.Changed = c.Changed || inside || lines.NewCount == 0 && touches(models.Hunk{NewStart: edit.OldStart, NewCount: edit.OldCount}, lines)
		switch {
		case end <= first:
			c.First += grown
		case edit.OldStart <= first:
			c.First = edit.NewStart
		}
		switch {
		case end <= last:
			c.Last += grown
		case edit.OldStart <= last:
			c.Last = edit.NewStart + edit.NewCount - 1
		}
	}
	if c.Last = max(c.Last, c.First); f.Deleted || f.Binary {
		c.First, c.Last, c.Changed = 0, 0, true
	}
	if c.Changed {
		return foundElsewhere(c, files)
	}
	return c
}

// foundElsewhere follows lines that were moved, if just one edit adds them as they were.
func foundElsewhere(c models.LineComment, files []models.FileDiff) models.LineComment {
	const telling = 12 // fewer characters than this, such as a brace, are found anywhere
	quoted := newSide(c.Quote)
	if len(strings.TrimSpace(strings.Join(quoted, ""))) < telling {
		return c
	}
	var places []models.LineComment
	for _, f := range files {
		for _, edit := range f.Hunks {
			added := newSide(edit.Lines)
			for at := range max(len(added)-len(quoted)+1, 0) {
				if slices.Equal(added[at:at+len(quoted)], quoted) {
					there := c
					there.Path, there.First, there.Last, there.Changed = f.Path, edit.NewStart+at, edit.NewStart+at+len(quoted)-1, false
					places = append(places, there)
				}
			}
		}
	}
	if len(places) == 1 {
		return places[0]
	}
	return c
}

// placeComments gives d its comments, and a hunk for each whose line it does not show.
func placeComments(ctx context.Context, h *git.Handle, d *models.ReviewDiff, comments []comment) error {
	d.Comments = follow(ctx, h, comments, d.To)
	for i := range d.Comments {
		c := &d.Comments[i]
		at, found := find(d.Files, c.Path)
		if !found {
			d.Files = slices.Insert(d.Files, at, models.FileDiff{Path: c.Path})
		}
		f := &d.Files[at]
		if f.Folded != "binary" {
			f.Folded = ""
		}
		if c.Last == 0 || slices.ContainsFunc(f.Hunks, func(hunk models.Hunk) bool { return holds(hunk, c.Last) }) {
			continue
		}
		lines, _ := fileLines(ctx, h, d.To, c.Path) // a file that is gone has none
		if f.Binary || len(lines) == 0 {
			c.First, c.Last = 0, 0
			continue
		}
		if c.Last > len(lines) && !slices.ContainsFunc(f.Hunks, func(hunk models.Hunk) bool { return c.Last == hunk.NewStart+hunk.NewCount }) {
			c.First, c.Last = min(c.First, len(lines)), len(lines)
		}
		if c.Last <= len(lines) && !slices.ContainsFunc(f.Hunks, func(hunk models.Hunk) bool { return holds(hunk, c.Last) }) {
			addContext(f, lines, max(c.First, c.Last-maxQuoted), c.Last)
		}
	}
	return ctx.Err()
}

func holds(hunk models.Hunk, line int) bool {
	return hunk.NewStart <= line && line < hunk.NewStart+hunk.NewCount
}

// addContext adds a hunk that changes nothing, around lines of which no hunk holds the last.
func addContext(f *models.FileDiff, lines []string, first, last int) {
	const around = 2
	from, to, shift := max(first-around, 1), min(last+around, len(lines)), 0
	at := 0
	for ; at < len(f.Hunks) && f.Hunks[at].NewStart <= last; at++ {
		before := f.Hunks[at]
		from, shift = max(from, before.NewStart+before.NewCount), before.OldStart+before.OldCount-before.NewStart-before.NewCount
	}
	if at < len(f.Hunks) {
		to = min(to, f.Hunks[at].NewStart-1)
	}
	hunk := models.Hunk{OldStart: from + shift, NewStart: from, OldCount: to - from + 1, NewCount: to - from + 1}
	for _, line := range lines[from-1 : to] {
		hunk.Lines = append(hunk.Lines, " "+line)
	}
	f.Hunks = slices.Insert(f.Hunks, at, hunk)
}
