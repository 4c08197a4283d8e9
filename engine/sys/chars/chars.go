// Package chars shortens text, and never splits a character.
package chars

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
