package mask

import (
	"slices"
	"strings"
)

func isDigit(b byte) bool  { return b-'0' < 10 }
func isUpper(b byte) bool  { return b-'A' < 26 }
func isLower(b byte) bool  { return b-'a' < 26 }
func isLetter(b byte) bool { return (b|0x20)-'a' < 26 }
func isAlnum(b byte) bool  { return alnums[b] }
func isHex(b byte) bool    { return isDigit(b) || (b|0x20)-'a' < 6 }
func isBlank(b byte) bool  { return b == ' ' || b == '\t' }
func isSpace(b byte) bool  { return isBlank(b) || b == '\n' || b == '\r' }
func isQuote(b byte) bool  { return b == '"' || b == '\'' || b == '`' }
func isWord(b byte) bool   { return isAlnum(b) || b == '_' || b == '-' }
func isDotted(b byte) bool { return isWord(b) || b == '.' }
func isBase64(b byte) bool { return isAlnum(b) || b == '+' || b == '/' || b == '=' }

// A table takes one step where comparisons would take several, each hard to predict.
var (
	alnums   = tableOf(func(b byte) bool { return isLetter(b) || isDigit(b) })
	inValues = tableOf(func(b byte) bool { return b > ' ' && b < 0x7f && !isQuote(b) && b != '\\' })
)

func tableOf(in func(byte) bool) (table [256]bool) {
	for b := range table {
		table[b] = in(byte(b))
	}
	return table
}

func oneOf(b byte, set string) bool {
	for i := range len(set) {
		if set[i] == b {
			return true
		}
	}
	return false
}

// at is s[i], or 0 outside s.
func at(s string, i int) byte {
	if uint(i) < uint(len(s)) {
		return s[i]
	}
	return 0
}

// skip returns the end of the run that starts at i.
func skip(s string, i int, in func(byte) bool) int {
	for i < len(s) && in(s[i]) {
		i++
	}
	return i
}

// skipBack returns the start of the run that ends at i.
func skipBack(s string, i int, in func(byte) bool) int {
	for i > 0 && in(s[i-1]) {
		i--
	}
	return i
}

// upTo cuts s at n, to bound how far a scanner looks.
func upTo(s string, n int) string { return s[:min(n, len(s))] }

func count(s string, in func(byte) bool) (n int) {
	for i := range len(s) {
		if in(s[i]) {
			n++
		}
	}
	return n
}

func all(s string, in func(byte) bool) bool { return skip(s, 0, in) == len(s) }

func only(s string, in func(byte) bool) string {
	kept := make([]byte, 0, len(s))
	for i := range len(s) {
		if in(s[i]) {
			kept = append(kept, s[i])
		}
	}
	return string(kept)
}

func hasPrefixFold(s, prefix string) bool { return strings.EqualFold(upTo(s, len(prefix)), prefix) }

// listed reports whether word is in a list that has a space on each side of every entry.
func listed(list, word string) bool {
	for from := 0; word != ""; {
		i := strings.Index(list[from:], word)
		if i < 0 {
			break
		}
		if i += from; at(list, i-1) == ' ' && at(list, i+len(word)) == ' ' {
			return true
		}
		from = i + 1
	}
	return false
}

// mentions reports whether text has any of the lower-case parts in it, in any case.
func mentions(text string, parts ...string) bool {
	text = strings.ToLower(text)
	return slices.ContainsFunc(parts, func(part string) bool { return strings.Contains(text, part) })
}

// escapeLen measures an escape at i that ends in a letter or digit, and yet
// parts two words: \n, \u003d, %20 or the [31m of a colour.
func escapeLen(s string, i int) int {
	switch s[i] {
	case '\\':
		if oneOf(at(s, i+1), "nrt") {
			return 2
		}
		if at(s, i+1) == 'u' && skip(upTo(s, i+6), i+2, isHex) == i+6 {
			return 6
		}
	case '%':
		if isHex(at(s, i+1)) && isHex(at(s, i+2)) {
			return 3
		}
	case '[':
		end := skip(s, i+1, func(b byte) bool { return isDigit(b) || b == ';' })
		if (end > i+1 || at(s, i-1) == esc) && oneOf(at(s, end), "mK") {
			return end + 1 - i
		}
	}
	return 0
}
