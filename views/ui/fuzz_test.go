package ui

import (
	"regexp"
	"strings"
	"testing"
	"unicode/utf8"
)

var colourCode = regexp.MustCompile("\x1b\\[[0-9;:]*m")

func obeyed(text string) bool { return !utf8.ValidString(text) || strings.ContainsFunc(text, unseen) }

func FuzzCleanTextHoldsNothingThatATerminalObeys(f *testing.F) {
	f.Add("a\x1b]52;c;x\a\x1b[31mb\u202e\x9b2J\r\n\té\u0301👩‍💻\x1bP")
	f.Fuzz(func(t *testing.T, text string) {
		for _, clean := range []string{Clean(text), strings.ReplaceAll(CleanLines(text), "\n", ""), colourCode.ReplaceAllString(CleanScreen(text), "")} {
			if obeyed(clean) {
				t.Errorf("got %q", clean)
			}
		}
	})
}

func FuzzMarkdownFitsItsWidthAndHoldsOnlyColours(f *testing.F) {
	f.Add("---\na: b\n---\n# A *b* `c`\n> - [x] [d](e) **f**\n1. 日本語\n\n| a | b |\n|---|--:|\n| \x1b[2J | d |\n```go\n\tx\n```\n***", uint8(10))
	theme := NewTheme("dark")
	f.Fuzz(func(t *testing.T, text string, more uint8) {
		width := 20 + int(more)
		for _, line := range theme.Markdown(text, width) {
			if Width(line) > width || obeyed(colourCode.ReplaceAllString(line, "")) {
				t.Errorf("at %d columns: %q", width, line)
			}
		}
	})
}
