package forge

import (
	"strings"
	"unicode"
)

const (
	messageLimit = 200
	bodyLimit    = 2000
)

// quotable makes a server's words fit inside an error: one short line that
// does not repeat the token.
func quotable(text, token string) string {
	words := strings.FieldsFunc(strings.ReplaceAll(text, token, "[token]"), func(r rune) bool {
		return unicode.IsSpace(r) || !unicode.IsPrint(r)
	})
	return clip(strings.TrimSuffix(strings.Join(words, " "), "."), messageLimit)
}

// clip keeps about limit bytes of whole characters, and shows that it cut.
func clip(text string, limit int) string {
	if len(text) <= limit {
		return text
	}
	return strings.ToValidUTF8(text[:limit], "") + "…"
}

// madeOf reports whether text has only ASCII letters, digits and the marks.
func madeOf(text, marks string) bool {
	return text != "" && !strings.ContainsFunc(text, func(r rune) bool {
		return r > unicode.MaxASCII || !unicode.IsLetter(r) && !unicode.IsDigit(r) && !strings.ContainsRune(marks, r)
	})
}
