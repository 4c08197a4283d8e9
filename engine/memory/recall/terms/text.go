// Package terms finds what two tickets can have in common: ticket keys, error
// lines, identifiers and words. Every function is pure, and takes time in
// proportion to its input.
package terms

import (
	"iter"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/charmbracelet/x/ansi"
)

func isUpper(c byte) bool  { return 'A' <= c && c <= 'Z' }
func isLower(c byte) bool  { return 'a' <= c && c <= 'z' }
func isDigit(c byte) bool  { return '0' <= c && c <= '9' }
func isLetter(c byte) bool { return isUpper(c) || isLower(c) }
func isAlnum(c byte) bool  { return isLetter(c) || isDigit(c) }
func isHex(c byte) bool    { return isDigit(c) || 'a' <= c|0x20 && c|0x20 <= 'f' }

func count(text string, is func(byte) bool) (n int) {
	for i := range len(text) {
		if is(text[i]) {
			n++
		}
	}
	return n
}

func all(text string, is func(byte) bool) bool { return text != "" && count(text, is) == len(text) }

// runs yields the start and end of each longest run of bytes that are in.
func runs(text string, in func(byte) bool) iter.Seq2[int, int] {
	return func(yield func(int, int) bool) {
		for end := 0; end < len(text); end++ {
			start := end
			for end < len(text) && in(text[end]) {
				end++
			}
			if end > start && !yield(start, end) {
				return
			}
		}
	}
}

// among reports whether word is in a list that has a space around each item.
func among(list, word string) bool { return strings.Contains(list, " "+word+" ") }

// random reports whether a run of letters and digits looks generated, as a
// hash, an id or a secret does: it changes kind of character far too often.
func random(token string) bool {
	digits := count(token, isDigit)
	if len(token) >= 7 && digits > 0 && digits < len(token) && all(token, isHex) {
		return true
	}
	numbers, humps := 0, 0
	for range runs(token, isDigit) {
		numbers++
	}
	for range runs(token, isLower) {
		humps++
	}
	short := humps >= 3 && count(token, isLower) < 2*humps
	return len(token) > 80 || len(token) >= 8 && numbers >= 3 || len(token) >= 10 && short
}

// Clean makes text safe to show: it drops escape sequences, and control and
// direction characters other than newlines and tabs.
func Clean(text string) string {
	return strings.Map(func(r rune) rune {
		const tags = 0xe0000 // invisible to a person, and read by a model
		if r != '\n' && r != '\t' && (unicode.IsControl(r) || r > 0x600 && unicode.Is(unicode.Bidi_Control, r) || r&^0x7f == tags) {
			return -1
		}
		return r
	}, uncoloured(text))
}

// OneLine is Clean, with each run of white space as one space.
func OneLine(text string) string { return strings.Join(strings.Fields(Clean(text)), " ") }

// readable is the part of text that can say what it is about.
func readable(text string) string { return withoutDeepFrames(withoutMarks(uncoloured(text))) }

// withoutMarks drops what redaction leaves, such as [redacted:url-password].
func withoutMarks(text string) string {
	for _, open := range []string{"[redacted:", "[removed:"} {
		parts := strings.Split(text, open)
		for i, part := range parts[1:] {
			if end := strings.IndexByte(Head(part, 24), ']'); end >= 0 {
				parts[i+1] = part[end+1:]
			}
		}
		text = strings.Join(parts, " ")
	}
	return text
}

func uncoloured(text string) string {
	if !strings.Contains(text, "\x1b") {
		return text
	}
	// Line by line, so that a sequence left open hides no more than its line.
	var plain strings.Builder
	for line := range strings.Lines(strings.ToValidUTF8(text, "\ufffd")) {
		rest, ended := strings.CutSuffix(line, "\n")
		if plain.WriteString(ansi.Strip(rest)); ended {
			plain.WriteByte('\n')
		}
	}
	return plain.String()
}

// Head returns at most size bytes of text, and never part of a character.
func Head(text string, size int) string {
	if len(text) <= size {
		return text
	}
	for size > 0 && !utf8.RuneStart(text[size]) {
		size--
	}
	return text[:size]
}

// Shorten returns text in at most size characters. What is longer is cut, at a
// space if one is near, and ends in an ellipsis.
func Shorten(text string, size int) string {
	chars := []rune(Head(text, (size+1)*utf8.UTFMax))
	if len(chars) <= size {
		return text
	}
	text = string(chars[:size-1])
	if space := strings.LastIndexAny(text, " \n"); space > len(text)/2 {
		text = text[:space]
	}
	return text + "…"
}
