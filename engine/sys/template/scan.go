package template

import (
	"errors"
	"fmt"
	"strings"
)

// The kinds of tag. The others are the character that follows {{.
const (
	kindValue   = '&'
	kindElse    = 'e'
	kindEnd     = '$' // of the source
	kindSection = '#'
	kindInverse = '^'
	kindClose   = '/'
	kindComment = '!'
	kindPartial = '>'
)

const space = " \t\r\n\f"

// tag is one {{...}}, with the text that comes before it.
type tag struct {
	before              string
	kind                byte
	inside              string
	trimLeft, trimRight bool
	line                int
}

// scan splits a template into tags, of which the last has kindEnd.
func scan(source string) ([]tag, error) {
	var tags []tag
	for rest := source; ; {
		var t tag
		t.before, rest = cutText(rest)
		t.line = 1 + strings.Count(source[:len(source)-len(rest)], "\n")
		if rest == "" {
			t.kind = kindEnd
			return trim(append(tags, t)), nil
		}
		read := t.read
		if strings.HasPrefix(rest, "{{{{") {
			read = t.readRaw
		}
		found, after, err := read(rest)
		if err != nil {
			return nil, fmt.Errorf("line %d: %w", t.line, err)
		}
		tags, rest = append(tags, found...), after
	}
}

// cutText takes the text up to the next tag. A backslash makes text of {{.
func cutText(rest string) (text, after string) {
	for {
		i := strings.Index(rest, "{{")
		switch {
		case i < 0:
			return text + rest, ""
		case strings.HasSuffix(rest[:i], `\\`):
			return text + rest[:i-1], rest[i:]
		case !strings.HasSuffix(rest[:i], `\`):
			return text + rest[:i], rest[i:]
		}
		after = strings.TrimLeft(rest[i:], "{")
		text, rest = text+rest[:i-1]+rest[i:len(rest)-len(after)], after
	}
}

func (t tag) read(rest string) ([]tag, string, error) {
	rest, t.trimLeft = strings.CutPrefix(rest[2:], "~")
	closer := ""
	switch t.kind = kindValue; {
	case strings.HasPrefix(rest, "!--"):
		t.kind, closer = kindComment, "--"
	case strings.HasPrefix(rest, "{"):
		rest, closer = rest[1:], "}"
	case strings.IndexAny(rest, "&#^/!>") == 0:
		t.kind, rest = rest[0], rest[1:]
	case strings.HasPrefix(strings.TrimLeft(rest, space), "else"):
		if chained := strings.TrimLeft(rest, space)[len("else"):]; strings.IndexAny(chained, space+"~}") == 0 {
			t.kind, rest = kindElse, chained
		}
	}
	for i := 0; i < len(rest); i++ {
		after, closes := strings.CutPrefix(rest[i:], closer)
		after, t.trimRight = strings.CutPrefix(after, "~")
		if closes && strings.HasPrefix(after, "}}") {
			if t.inside = strings.Trim(rest[:i], space); t.kind == kindInverse && t.inside == "" {
				t.kind = kindElse
			}
			return []tag{t}, after[2:], nil
		}
		if t.kind != kindComment {
			i += max(quoted(rest[i:])-1, 0)
		}
	}
	return nil, "", errors.New("{{ is never closed")
}

// readRaw reads {{{{name}}}}text{{{{/name}}}}, a section in which all is text.
func (t tag) readRaw(rest string) ([]tag, string, error) {
	open, rest, _ := strings.Cut(rest[4:], "}}}}")
	text, rest, _ := strings.Cut(rest, "{{{{/")
	name, rest, closed := strings.Cut(rest, "}}}}")
	if !closed {
		return nil, "", errors.New("{{{{ is never closed")
	}
	t.kind, t.inside = kindSection, open
	return []tag{t, {before: text, kind: kindClose, inside: strings.Trim(name, space), line: t.line}}, rest, nil
}

// quoted returns the length of the string or [segment] that text starts with, or 0.
func quoted(text string) int {
	kind := strings.IndexByte(`"'[`, text[0])
	for i := 1; kind >= 0 && i < len(text) && text[i] != '\n'; i++ {
		if text[i] == `"']`[kind] && (text[i] == ']' || text[i-1] != '\\') {
			return i + 1
		}
	}
	return 0
}

// trim takes away the space that ~ marks, and the line of a tag that stands
// alone on it and prints nothing.
func trim(tags []tag) []tag {
	alone := make([]bool, len(tags))
	for i, t := range tags[:len(tags)-1] {
		left, right := strings.TrimRight(t.before, " \t"), strings.TrimLeft(tags[i+1].before, " \t\r")
		alone[i] = t.kind != kindValue && (strings.HasSuffix(left, "\n") || left == "" && i == 0) &&
			(strings.HasPrefix(right, "\n") || right == "" && i+2 == len(tags))
	}
	for i := range tags[:len(tags)-1] {
		left, right := &tags[i].before, &tags[i+1].before
		if alone[i] {
			*left, *right = strings.TrimRight(*left, " \t"), strings.TrimPrefix(strings.TrimLeft(*right, " \t\r"), "\n")
		}
		if tags[i].trimLeft {
			*left = strings.TrimRight(*left, space)
		}
		if tags[i].trimRight {
			*right = strings.TrimLeft(*right, space)
		}
	}
	return tags
}
