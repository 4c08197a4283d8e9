package mux

import (
	"strings"
	"unicode"
)

// CleanPaste drops every control character but newline and tab, so that text
// can neither press a key nor end a bracketed paste early. Bytes that are not
// UTF-8 become U+FFFD, since a lone one can be a control character too.
func CleanPaste(text string) string {
	return strings.Map(func(r rune) rune {
		if unicode.IsControl(r) && r != '\n' && r != '\t' {
			return -1
		}
		return r
	}, text)
}
