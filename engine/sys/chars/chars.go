// Package chars shortens text, never splitting a character, and matches it.
package chars

import (
	"regexp"
	"sync"
)

// Clip returns text in at most limit characters. If it was cut, the last is an ellipsis.
func Clip(text string, limit int) string {
	if runes := []rune(text); len(runes) > limit {
		return string(runes[:limit-1]) + "…"
	}
	return text
}

// ClipStart is Clip that keeps the end of the text.
func ClipStart(text string, limit int) string {
	if runes := []rune(text); len(runes) > limit {
		return "…" + string(runes[len(runes)-limit+1:])
	}
	return text
}

// Pattern compiles an expression at its first use, so that a hook does not pay for it at every start.
func Pattern(expression string) func() *regexp.Regexp {
	return sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(expression) })
}
