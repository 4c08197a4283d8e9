package gate

import (
	"strings"
	"unicode/utf8"

	"golang.org/x/text/unicode/norm"
)

// argSep stands between the arguments of a command, none of which can hold it.
const argSep = "\x00"

// anyValue, in a pattern, stands for the rest of exactly one argument.
const anyValue = "<value>"

// glob matches a whole text. * is any run of characters and ? is any one but
// argSep. A backslash makes the next character literal. A space matches argSep or a
// space, but before a dash only argSep, so an option is always a whole argument.
// A quote that the text lacks is passed over, as a shell would remove it.
// An accent matches whether it was saved as one character or as two.
func glob(pattern, text string) bool {
	pattern, text = norm.NFC.String(pattern), norm.NFC.String(text)
	p, t := 0, 0
	afterStar, retry := -1, 0
	for p < len(pattern) || t < len(text) {
		if p < len(pattern) && pattern[p] == '*' {
			if p++; p == len(pattern) {
				return true
			}
			afterStar, retry = p, t
			continue
		}
		if used, eaten, ok := step(pattern[p:], text[t:]); ok {
			p, t = p+used, t+eaten
			continue
		}
		if afterStar < 0 || retry >= len(text) {
			return false
		}
		retry++
		p, t = afterStar, retry
	}
	return true
}

// step matches the first element of a pattern, which is not a star.
func step(pattern, text string) (used, eaten int, ok bool) {
	switch {
	case pattern == "":
		return 0, 0, false
	case pattern[0] == '<' && strings.HasPrefix(pattern, anyValue):
		value, _, _ := strings.Cut(text, argSep)
		return len(anyValue), len(value), true
	case (pattern[0] == '"' || pattern[0] == '\'') && (text == "" || text[0] != pattern[0]):
		return 1, 0, true
	case text == "":
		return 0, 0, false
	case pattern[0] == '?':
		_, size := utf8.DecodeRuneInString(text)
		return 1, size, text[0] != argSep[0]
	case pattern[0] == '\\' && len(pattern) > 1:
		return 2, 1, text[0] == pattern[1]
	case pattern[0] == ' ':
		return 1, 1, text[0] == argSep[0] || text[0] == ' ' && !strings.HasPrefix(pattern, " -")
	}
	return 1, 1, text[0] == pattern[0]
}

// escapeGlob returns the pattern that matches only text.
func escapeGlob(text string) string {
	var pattern strings.Builder
	for _, r := range text {
		if strings.ContainsRune(`*?<\"' `, r) {
			pattern.WriteByte('\\')
		}
		pattern.WriteRune(r)
	}
	return pattern.String()
}

// globCommand also lets "git push *" match a bare "git push".
func globCommand(pattern, command string) bool {
	if glob(pattern, command) {
		return true
	}
	bare, ok := strings.CutSuffix(pattern, " *")
	return ok && glob(bare, command)
}
