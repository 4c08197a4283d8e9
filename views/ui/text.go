package ui

import (
	"fmt"
	"strings"
	"time"
	"unicode/utf8"

	"github.com/charmbracelet/x/ansi"
)

// Cut shortens a line to width, and shows that it did.
func Cut(line string, width int) string {
	if width <= 0 {
		return ""
	}
	if cells, ok := simpleWidth(line); ok && cells <= width {
		return line
	}
	return ansi.Truncate(line, width, "…")
}

// Fit cuts or pads a line to exactly width.
func Fit(line string, width int) string {
	line = Cut(line, width)
	return line + spaces(width-Width(line))
}

// Right is Fit with the padding on the left.
func Right(line string, width int) string {
	line = Cut(line, width)
	return spaces(width-Width(line)) + line
}

// Spread puts left and right at the two ends of a line. Left gives way.
func Spread(left, right string, width int) string {
	if right == "" || Width(right) >= width {
		return Fit(left, width)
	}
	return Fit(left, width-Width(right)-1) + " " + right
}

func spaces(n int) string { return strings.Repeat(" ", max(n, 0)) }

// Prose cleans text, wraps it between words and paints it.
func Prose(colour Ink, text string, width int) []string {
	var lines []string
	for paragraph := range strings.SplitSeq(CleanLines(text), "\n") {
		for _, line := range breakLine(paragraph, width) {
			lines = append(lines, colour.Paint(strings.TrimRight(line, " ")))
		}
	}
	return lines
}

// Code cleans and paints text of which every character counts. A line that is
// too long goes on after a sign that no line of the text can be taken for.
func (t *Theme) Code(colour Ink, text string, width int) []string {
	var lines []string
	for line := range strings.SplitSeq(CleanLines(text), "\n") {
		if len(line) <= width || Width(line) <= width {
			lines = append(lines, colour.Paint(line))
			continue
		}
		pieces := breakLine(line, width-1)
		for _, piece := range pieces[:len(pieces)-1] {
			lines = append(lines, Fit(colour.Paint(piece), width-1)+t.Dim.Paint("↩"))
		}
		lines = append(lines, colour.Paint(pieces[len(pieces)-1]))
	}
	return lines
}

// breakLine splits clean text into pieces of at most width, losing nothing.
func breakLine(line string, width int) []string {
	width = max(width, 2)
	var pieces []string
	for {
		end, cells, afterSpace := 0, 0, 0
		for end < len(line) {
			cluster, w := line[end:end+1], 1
			if line[end] >= utf8.RuneSelf || end+1 < len(line) && line[end+1] >= utf8.RuneSelf {
				cluster, w = ansi.FirstGraphemeCluster(line[end:], ansi.GraphemeWidth)
			}
			if cells += w; cells > width && end > 0 {
				break
			}
			if end += len(cluster); cluster == " " && cells > width/3 {
				afterSpace = end
			}
		}
		if end == len(line) {
			return append(pieces, line)
		}
		if afterSpace > 0 {
			end = afterSpace
		}
		pieces, line = append(pieces, line[:end]), line[end:]
	}
}

// Hang puts first before the first line, and as much space before the others.
func Hang(first string, lines []string) []string {
	for i, line := range lines {
		if i == 1 {
			first = spaces(Width(first))
		}
		lines[i] = first + line
	}
	return lines
}

// Age writes a duration in its largest whole unit.
func Age(d time.Duration) string {
	switch {
	case d < time.Minute:
		return fmt.Sprintf("%ds", max(0, int(d.Seconds())))
	case d < time.Hour:
		return fmt.Sprintf("%dm", int(d.Minutes()))
	case d < 48*time.Hour:
		return fmt.Sprintf("%dh", int(d.Hours()))
	default:
		return fmt.Sprintf("%dd", int(d.Hours()/24))
	}
}

// Count writes "1 call" or "2 calls".
func Count(n int, noun string) string {
	if n == 1 {
		return "1 " + noun
	}
	return fmt.Sprintf("%d %ss", n, noun)
}

// Compact writes a large number in at most five characters.
func Compact(n int64) string {
	value := float64(n)
	for _, unit := range []string{"", "k", "M"} {
		switch {
		case value < 9.95 && unit != "":
			return fmt.Sprintf("%.1f%s", value, unit)
		case value < 999.5:
			return fmt.Sprintf("%.0f%s", value, unit)
		}
		value /= 1000
	}
	return fmt.Sprintf("%.1fG", value)
}
