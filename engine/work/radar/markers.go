package radar

import (
	"context"
	"slices"
	"strings"

	"jig/engine/sys/git"
)

// largestText is the size past which a file's lines are not looked at.
const largestText = 4 << 20

// readText returns a blob, unless it is binary or very large.
func readText(ctx context.Context, h *git.Handle, name string) (text string, ok bool, err error) {
	res, err := h.Run(ctx, git.Cmd{Args: []string{"cat-file", "blob", name}, Limit: largestText})
	if res.Truncated {
		return "", false, nil
	}
	return string(res.Stdout), err == nil && !slices.Contains(res.Stdout, 0), err
}

// splitLines keeps each line's ending.
func splitLines(text string) []string { return slices.Collect(strings.Lines(text)) }

func bare(line string) string { return strings.TrimSuffix(strings.TrimSuffix(line, "\n"), "\r") }

// marked is one conflict in a merged file.
type marked struct {
	// at is where ours stands among the lines that unmark returns.
	at           int
	ours, theirs []string
}

// unmark returns a merged file with our side of each conflict, and the conflicts.
// git labels its markers with the two commits, so those that a file had already are left alone.
func unmark(merged []string, commits [2]string) (lines []string, conflicts []marked) {
	for i := 0; i < len(merged); i++ {
		size, end := markerSize(merged[i], "<", commits[0]), -1
		if size > 0 {
			end = slices.IndexFunc(merged[i:], func(line string) bool { return markerSize(line, ">", commits[1]) == size })
		}
		if end < 0 {
			lines = append(lines, merged[i])
			continue
		}
		c := divide(merged[i+1:i+end], size)
		c.at = len(lines)
		lines, conflicts, i = append(lines, c.ours...), append(conflicts, c), i+end
	}
	return lines, conflicts
}

// markerSize is zero unless a line is a marker with this sign and label.
func markerSize(line, sign, label string) int {
	rest := strings.TrimLeft(line, sign)
	if !strings.HasPrefix(rest, " "+label) {
		return 0
	}
	return len(line) - len(rest)
}

// divide cuts what lies between two markers, in any of git's styles.
func divide(body []string, size int) marked {
	rule, ancestor := strings.Repeat("=", size), strings.Repeat("|", size)+" "
	// A heading's underline can look like the rule. Both sides then tend to have it, so the middle one is git's.
	var rules []int
	for i, line := range body {
		if bare(line) == rule {
			rules = append(rules, i)
		}
	}
	if rules == nil {
		return marked{ours: body}
	}
	middle := rules[len(rules)/2]
	c := marked{ours: body[:middle], theirs: body[middle+1:]}
	if end := slices.IndexFunc(c.ours, func(line string) bool { return strings.HasPrefix(line, ancestor) }); end >= 0 {
		c.ours = c.ours[:end]
	}
	return c
}
