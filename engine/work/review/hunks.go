package review

import (
	"cmp"
	"slices"
	"strings"

	"jig/engine/sys/git"
	"jig/models"
)

// changes reports whether a hunk changes anything, and is not only there for a comment.
func changes(hunk models.Hunk) bool {
	return slices.ContainsFunc(hunk.Lines, func(line string) bool { return line[0] == '+' || line[0] == '-' })
}

// differs is changes for a file.
func differs(f models.FileDiff) bool {
	return f.Binary || f.Created || f.Deleted || f.OldPath != "" || f.OldMode != f.NewMode || f.Lines != models.Lines{}
}

// divisible reports whether some of a file's hunks can be read without the others.
func divisible(f models.FileDiff) bool {
	return !f.Deleted && (!f.Binary || len(f.Hunks) > 0) && git.Entry{Mode: cmp.Or(f.OldMode, "100644")}.Regular() && git.Entry{Mode: cmp.Or(f.NewMode, "100644")}.Regular()
}

// touches reports whether an edit, which is a hunk with no context, meets a hunk on the new side that they share.
func touches(edit, hunk models.Hunk) bool {
	if edit.NewCount == 0 || hunk.NewCount == 0 {
		return hunk.NewStart <= edit.NewStart+edit.NewCount && edit.NewStart <= hunk.NewStart+hunk.NewCount
	}
	return hunk.NewStart < edit.NewStart+edit.NewCount && edit.NewStart < hunk.NewStart+hunk.NewCount
}

// shows reports whether a hunk has every line that an edit adds or removes.
func shows(hunk, edit models.Hunk) bool {
	has := map[string]bool{}
	for _, line := range hunk.Lines {
		has[line] = true
	}
	return hunk.NewStart <= edit.NewStart && edit.NewStart+edit.NewCount <= hunk.NewStart+hunk.NewCount &&
		!slices.ContainsFunc(edit.Lines, func(line string) bool { return line[0] != '\\' && !has[line] })
}

// revert returns the new side of a file with some hunks taken back. They must not overlap.
func revert(content string, hunks []models.Hunk) string {
	lines := slices.Collect(strings.Lines(content))
	var out strings.Builder
	next := 0
	for _, hunk := range slices.SortedFunc(slices.Values(hunks), func(a, b models.Hunk) int { return a.NewStart - b.NewStart }) {
		start := min(max(hunk.NewStart-1, next), len(lines))
		out.WriteString(strings.Join(lines[next:start], ""))
		next = min(start+hunk.NewCount, len(lines))
		for i, line := range hunk.Lines {
			if line[0] != ' ' && line[0] != '-' {
				continue
			}
			out.WriteString(line[1:])
			if i+1 == len(hunk.Lines) || hunk.Lines[i+1][0] != '\\' {
				out.WriteByte('\n')
			}
		}
	}
	return out.String() + strings.Join(lines[next:], "")
}

// newSide returns the text of those lines that the new file has.
func newSide(lines []string) (text []string) {
	for _, line := range lines {
		if line != "" && (line[0] == ' ' || line[0] == '+') {
			text = append(text, line[1:])
		}
	}
	return text
}
