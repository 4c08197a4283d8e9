package file

import (
	"strings"
	"unicode"
)

// line is a line of Markdown without the marks in front of it.
type line struct {
	text   string
	indent int
	// level is that of a heading, or 0.
	level          int
	bullet, quoted bool
}

// prose returns one line for each given one, with code and comments made
// blank, so that an example of a field is never taken for a field.
func prose(raw []string) []line {
	lines := make([]line, len(raw))
	var fence line
	var comment, list bool
	for i, text := range raw {
		if fence.text != "" {
			if closes(fence, text) {
				fence = line{}
			}
			continue
		}
		// An indent makes code only after a gap, and outside a list.
		if !comment && !list && cut(text).indent >= 4 && (i == 0 || lines[i-1].text == "" || lines[i-1].level > 0) {
			continue
		}
		text, comment = uncomment(text, comment)
		l := cut(text)
		list = l.bullet || list && (l.text == "" || l.indent > 0)
		if mark := fenceMark(l.text); mark != "" {
			fence = l
			fence.text = mark
			continue
		}
		lines[i] = heading(l)
	}
	return lines
}

// cut takes the indent, quote marks, bullet and tick box off a line.
func cut(text string) line {
	text = strings.ReplaceAll(strings.ReplaceAll(text, "\t", "    "), "\u00a0", " ")
	l := line{text: strings.TrimSpace(text), indent: len(text) - len(strings.TrimLeft(text, " "))}
	if l.quoted = strings.HasPrefix(l.text, ">"); l.quoted {
		l.text = strings.TrimLeft(l.text, "> ")
	}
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

// fenceMark returns the backticks or tildes with which text opens a code block.
func fenceMark(text string) string {
	if !strings.HasPrefix(text, "```") && !strings.HasPrefix(text, "~~~") {
		return ""
	}
	rest := strings.TrimLeft(text, text[:1])
	if text[0] == '`' && strings.Contains(rest, "`") {
		return ""
	}
	return strings.TrimSuffix(text, rest)
}

func closes(fence line, text string) bool {
	l := cut(text)
	return !l.bullet && l.quoted == fence.quoted && l.indent < fence.indent+4 &&
		strings.HasPrefix(l.text, fence.text) && strings.Trim(l.text, fence.text[:1]) == ""
}

// uncomment drops HTML comments. inside says whether one is open, before the
// line and after it.
func uncomment(text string, inside bool) (string, bool) {
	var kept strings.Builder
	for ticks := 0; ; {
		if inside {
			var closed bool
			if _, text, closed = strings.Cut(text, "-->"); !closed {
				return kept.String(), true
			}
		}
		before, after, opened := strings.Cut(text, "<!--")
		kept.WriteString(before)
		if !opened {
			return kept.String(), false
		}
		ticks += strings.Count(before, "`")
		if text, inside = after, ticks%2 == 0; !inside {
			kept.WriteString("<!--") // it is quoted as code
		}
	}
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
		if strings.HasPrefix(text, "**") || fenceMark(text) != "" {
			break // the dashes were a rule in the text
		}
		text, _, _ = strings.Cut(" "+text, " # ")
		if l := cut(strings.TrimPrefix(text, " ")); l.indent == 0 || l.bullet || !strings.Contains(l.text, ":") {
			front = append(front, l)
		}
	}
	return nil, raw
}
