package config

import "strings"

// Fill replaces each {{name}} in text. What value returns is not looked into.
func Fill(text string, value func(name string) string) string {
	var filled strings.Builder
	for {
		before, rest, _ := strings.Cut(text, "{{")
		name, after, closed := strings.Cut(rest, "}}")
		if !closed {
			return filled.String() + text
		}
		filled.WriteString(before + value(strings.TrimSpace(name)))
		text = after
	}
}

// Placeholders returns the names that Fill would ask for.
func Placeholders(text string) (names []string) {
	Fill(text, func(name string) string {
		names = append(names, name)
		return ""
	})
	return names
}

// Placeholder returns the name in a text that is one {{name}} and nothing else.
func Placeholder(text string) (name string, ok bool) {
	names := Placeholders(text)
	if len(names) != 1 || !strings.HasPrefix(text, "{{") || strings.Index(text, "}}") != len(text)-2 {
		return "", false
	}
	return names[0], true
}
