package page

import (
	"cmp"
	"slices"
	"strings"

	"jig/config/textfile"
)

const (
	nowHint       = "<!-- Current state, next action and unanswered questions. Keep it under 1 KB. -->"
	decisionsHint = "<!-- What was found or decided, and why. Date each entry. -->"
)

// NotesTemplate is the notes of a new ticket.
const NotesTemplate = "## Now\n\n" + nowHint + "\n\n## Decisions\n\n" + decisionsHint + "\n"

// Notes is a ticket's notes, with the places of its two sections.
type Notes struct {
	// Text is the whole file as UTF-8, with its own line endings and no byte
	// order mark. To rewrite a section, splice Text at that section's Body.
	Text string
	// Unclean is set if the file did not decode cleanly, so Text must not be written back.
	Unclean error
	// Now ends at the next '#' or '##' heading. Decisions ends only at a '##'
	// one, since pasted text often has lines that start with '#'.
	Now, Decisions Section
}

// Section is a heading and what stands under it. Both are empty if it is missing.
type Section struct{ Heading, Body Span }

// Found reports whether the page has the section.
func (s Section) Found() bool { return s.Heading.End > 0 }

// ReadNotes finds the sections of notes.md. Any content is valid notes.
func ReadNotes(data []byte) Notes {
	var n Notes
	n.Text, n.Unclean = textfile.Decode(data)
	all := headings(n.Text, "now", "decisions")
	n.Now = section(all, len(n.Text), "now", func(h heading) bool { return h.level <= 2 || h.name == "decisions" })
	n.Decisions = section(all, len(n.Text), "decisions", func(h heading) bool { return h.level == 2 || h.Span == n.Now.Heading })
	return n
}

// section finds the heading called name, preferring the usual level.
func section(all []heading, size int, name string, ends func(heading) bool) Section {
	at := slices.IndexFunc(all, func(h heading) bool { return h.name == name && h.level == 2 })
	if at < 0 {
		at = slices.IndexFunc(all, func(h heading) bool { return h.name == name })
	}
	if at < 0 {
		return Section{}
	}
	s := Section{all[at].Span, Span{all[at].End, size}}
	if next := slices.IndexFunc(all[at+1:], ends); next >= 0 {
		s.Body.End = all[at+1+next].Start
	}
	return s
}

// Untouched reports whether the notes say no more than the template does.
func (n Notes) Untouched() bool {
	first, second := n.Now.Heading, n.Decisions.Heading
	if second.Start < first.Start || second.End == 0 {
		first, second = second, first
	}
	return prose(n.Text[:first.Start]+n.Text[first.End:second.Start]+n.Text[second.End:]) == ""
}

// Prose returns what was written under Now and Decisions, trimmed, with Unix
// line endings and without the template's hints. Where a heading is missing,
// the text that stands in its place is used.
func (n Notes) Prose() (now, decisions string) {
	now, decisions = n.Now.Body.Of(n.Text), n.Decisions.Body.Of(n.Text)
	switch {
	case !n.Now.Found() && !n.Decisions.Found():
		now, decisions, _ = strings.Cut(prose(n.Text), "\n")
	case !n.Now.Found():
		now = n.Text[:n.Decisions.Heading.Start]
	case !n.Decisions.Found():
		decisions = n.Text[n.Now.Body.End:]
	}
	return prose(now), prose(decisions)
}

// Title returns the first line of the prose, for lists. It is not cleaned for
// a terminal.
func (n Notes) Title() string {
	now, decisions := n.Prose()
	title, _, _ := strings.Cut(cmp.Or(now, decisions), "\n")
	if marker, rest, _ := strings.Cut(title, " "); strings.Trim(marker, "#-*>") == "" {
		title = rest
	}
	return strings.TrimSpace(title)
}

func prose(text string) string {
	return trimmed(strings.ReplaceAll(strings.ReplaceAll(text, nowHint, ""), decisionsHint, ""))
}
