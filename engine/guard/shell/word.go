package shell

import (
	"strconv"
	"strings"
)

// Expanded text marks what is only known at run time with bytes that are not
// valid UTF-8. The parser refuses those, so a line cannot hold them itself.
const (
	// anything is a gap that any text may fill.
	anything = "\xff"
	// someName is a gap that holds no slash: a number, a date, a file's name.
	someName = "\xfe"
	// standIn is no gap. It marks text that only approximates the real value, as
	// a glob does the file that it matches.
	standIn = "\xfd"
	// someJob is the id of a process of the agent's own, as kill names a job.
	someJob = "%" + someName
)

// word is one argument: its expanded text, and how it was written.
type word struct{ text, raw string }

func literal(text string) word { return word{text, display(text)} }

// exact reports whether text is the very value that the program gets.
func exact(text string) bool {
	return !computed(text) && !strings.Contains(text, someName) && !strings.Contains(text, standIn)
}

func computed(text string) bool { return strings.Contains(text, anything) }

// plain returns text as a pattern compares it.
func plain(text string) string { return strings.ReplaceAll(text, standIn, "") }

// display returns text with a star for each gap.
func display(text string) string {
	return strings.ReplaceAll(strings.ReplaceAll(plain(text), someName, "*"), anything, "*")
}

// String returns the word as Part.Argv holds it.
func (a word) String() string {
	if exact(a.text) {
		return a.text
	}
	return a.raw
}

// with returns the piece of a word that holds text, such as an option's value.
func (a word) with(text string) word {
	if strings.Contains(a.text, standIn) {
		text = plain(text) + standIn
	}
	return word{text, a.raw}
}

func texts(words []word) []string {
	all := make([]string, len(words))
	for i, a := range words {
		all[i] = a.text
	}
	return all
}

func isNumber(text string) bool { return text != "" && strings.Trim(text, "0123456789") == "" }

func hasGlob(text string) bool { return strings.ContainsAny(text, "*?[") }

func baseName(path string) string {
	path = strings.TrimRight(path, "/")
	return path[strings.LastIndexByte(path, '/')+1:]
}

// quote returns shell text that expands to the given words.
func quote(words []word) string {
	var b strings.Builder
	for _, a := range words {
		text := strings.ReplaceAll(a.text, "'", `'\''`)
		b.WriteString(" '" + strings.ReplaceAll(text, anything, `'"`+anything+`"'`) + "'")
	}
	return b.String()
}

// unquote drops each backslash that escapes a byte of special, or any byte if
// special is empty.
func unquote(text, special string) string {
	if !strings.Contains(text, `\`) {
		return text
	}
	var b strings.Builder
	for i := 0; i < len(text); i++ {
		if text[i] == '\\' && i+1 < len(text) && (special == "" || strings.IndexByte(special, text[i+1]) >= 0) {
			i++
		}
		b.WriteByte(text[i])
	}
	return b.String()
}

// unescape reads the backslash sequences of $'...' and printf. Shells differ on
// the rare ones, so each of those is a gap.
func unescape(text string) string {
	var b strings.Builder
	for {
		before, after, found := strings.Cut(text, `\`)
		b.WriteString(before)
		if !found || after == "" {
			return b.String()
		}
		r, _, rest, err := strconv.UnquoteChar(text[len(before):], '"')
		switch {
		case err == nil && r > 0 && r < 0x80:
			b.WriteRune(r)
			text = rest
		case after[0] == '\'':
			text = after
		default:
			b.WriteString(anything)
			text = after
		}
	}
}
