package page

import (
	"slices"
	"strings"

	"jig/config/textfile"
	"jig/models/markdown"
)

// Span is a range of bytes in a page's text.
type Span struct{ Start, End int }

// Of returns the part of text that the span covers.
func (s Span) Of(text string) string { return text[s.Start:s.End] }

// line is a line without its ending, and its span with it.
type line struct {
	Span
	text string
}

func lines(text string) (all []line) {
	for at := 0; at < len(text); {
		end, next := len(text), len(text)
		if i := strings.IndexAny(text[at:], "\r\n"); i >= 0 {
			end, next = at+i, at+i+1
			if strings.HasPrefix(text[end:], "\r\n") {
				next++
			}
		}
		all = append(all, line{Span{at, next}, text[at:end]})
		at = next
	}
	return all
}

// trimmed trims text and gives it Unix line endings.
func trimmed(text string) string { return strings.TrimSpace(textfile.UnixLines(text)) }

// heading is a heading's lines, with its name in lower case and undecorated.
type heading struct {
	Span
	level int
	name  string
}

// headings lists the headings outside code and comments. Those named in known are
// also accepted underlined, or with no space after the '#'.
func headings(text string, known ...string) (found []heading) {
	all := lines(markdown.Prose(text, true))
	for i, l := range all {
		title := strings.TrimLeft(l.text, " ")
		if len(l.text)-len(title) > 3 {
			continue
		}
		rest := strings.TrimLeft(title, "#")
		level := len(title) - len(rest)
		switch {
		case level > 6:
		case level > 0:
			name := headingName(rest)
			if spaced := strings.TrimLeft(rest, " \t\u00a0") != rest; spaced || slices.Contains(known, name) {
				found = append(found, heading{l.Span, level, name})
			}
		case i+1 < len(all) && underline(all[i+1].text) && slices.Contains(known, headingName(rest)):
			found = append(found, heading{Span{l.Start, all[i+1].End}, 2, headingName(rest)})
		}
	}
	return found
}

// headingName reads "**Now:**" and "Now (3 May)" as "now".
func headingName(title string) string {
	title, _, _ = strings.Cut(title, " (")
	return strings.ToLower(strings.Trim(title, " \t\u00a0#*_:"))
}

func underline(text string) bool {
	text = strings.TrimSpace(text)
	return len(text) > 1 && (strings.Trim(text, "-") == "" || strings.Trim(text, "=") == "")
}
