package ui

import (
	"strings"
	"time"
	"unicode"
	"unicode/utf8"
)

// run is clean text in one style, and runs are a line of them.
type run struct {
	colour Ink
	text   string
}

type runs []run

// wrap breaks the line between words, and paints each piece by itself.
func (r runs) wrap(width int) (lines []string) {
	var whole strings.Builder
	for _, piece := range r {
		whole.WriteString(piece.text)
	}
	for _, piece := range breakLine(whole.String(), width) {
		var line strings.Builder
		for left := len(piece); left > 0; {
			n := min(left, len(r[0].text))
			line.WriteString(r[0].colour.Paint(r[0].text[:n]))
			if left, r[0].text = left-n, r[0].text[n:]; r[0].text == "" {
				r = r[1:]
			}
		}
		lines = append(lines, line.String())
	}
	return lines
}

// Marked is Prose with the terms highlighted where they start a word, in either
// case. Of two terms that start alike, the first wins.
func (t *Theme) Marked(colour Ink, text string, terms []string, width int) (lines []string) {
	for line := range strings.SplitSeq(CleanLines(text), "\n") {
		var r runs
		start := 0
		for at := 0; at < len(line); at++ {
			if size := termAt(line, at, terms); size > 0 {
				r = append(r, run{colour, line[start:at]}, run{t.Alert, line[at : at+size]})
				start, at = at+size, at+size-1
			}
		}
		lines = append(lines, append(r, run{colour, line[start:]}).wrap(width)...)
	}
	return lines
}

func termAt(line string, at int, terms []string) int {
	before, _ := utf8.DecodeLastRuneInString(line[:at])
	if here, _ := utf8.DecodeRuneInString(line[at:]); !utf8.RuneStart(line[at]) || unicode.IsLower(before) && unicode.IsLower(here) {
		return 0
	}
	for _, term := range terms {
		if len(term) <= len(line)-at && strings.EqualFold(line[at:at+len(term)], term) {
			return len(term)
		}
	}
	return 0
}

// AgeAt is the Age of something at now, or "-" if its time is unknown.
func AgeAt(then, now time.Time) string {
	if then.IsZero() {
		return "-"
	}
	return Age(now.Sub(then))
}
