package file

import (
	"strings"
	"unicode"

	"jig/models/markdown"
)

// line is a line of Markdown without the marks in front of it.
type line struct {
	text   string
	indent int
	// level is that of a heading, or 0.
	level  int
	bullet bool
}

// prose returns one line for each given one, with code and comments made
// blank, so that an example of a field is never taken for a field.
func prose(raw []string) (lines []line) {
	for text := range strings.SplitSeq(markdown.Prose(strings.Join(raw, "\n"), false), "\n") {
		lines = append(lines, heading(cut(text)))
	}
	return lines[:len(raw)]
}

// cut takes the indent, quote marks, bullet and tick box off a line.
func cut(text string) line {
	text = strings.ReplaceAll(strings.ReplaceAll(text, "\t", "    "), "\u00a0", " ")
	l := line{text: strings.TrimSpace(text), indent: len(text) - len(strings.TrimLeft(text, " "))}
	l.text = strings.TrimLeft(l.text, "> ")
	mark, rest, _ := strings.Cut(l.text, " ")
	suffix := strings.TrimLeftFunc(mark, unicode.IsDigit)
	if oneOf(mark, "-", "*", "+", "•") || suffix != mark && oneOf(suffix, ".", ")") {
		l.bullet, l.text = true, strings.TrimSpace(rest)
		if len(l.text) > 4 && oneOf(l.text[:4], "[ ] ", "[x] ", "[X] ") {
			l.text = l.text[4:]
		}
	}
	return l
}

func heading(l line) line {
	rest := strings.TrimLeft(l.text, "#")
	level := len(l.text) - len(rest)
	// "#Title" is a slip, but "#12" is a reference.
	if l.bullet || level == 0 || level > 6 || rest == "" || unicode.IsDigit(rune(rest[0])) {
		return l
	}
	if open := strings.TrimRight(rest, "#"); strings.HasSuffix(open, " ") {
		rest = open
	}
	l.text, l.level = strings.TrimSpace(rest), level
	return l
}

// frontMatter splits off a leading block between two lines of dashes. Nested
// keys are left out: they belong to some other tool.
func frontMatter(raw []string) (front []line, rest []string) {
	if strings.TrimSpace(raw[0]) != "---" {
		return nil, raw
	}
	for i, text := range raw[1:] {
		if oneOf(strings.TrimSpace(text), "---", "...") {
			return front, raw[i+2:]
		}
		if strings.HasPrefix(text, "**") || strings.HasPrefix(text, "```") || strings.HasPrefix(text, "~~~") {
			break // the dashes were a rule in the text
		}
		text, _, _ = strings.Cut(" "+text, " # ")
		if l := cut(strings.TrimPrefix(text, " ")); l.indent == 0 || l.bullet || !strings.Contains(l.text, ":") {
			front = append(front, l)
		}
	}
	return nil, raw
}
