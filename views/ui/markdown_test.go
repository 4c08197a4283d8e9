package ui

import (
	"strings"
	"testing"

	"github.com/charmbracelet/x/ansi"
	"pgregory.net/rapid"
)

func TestMarkdownKeepsTheAuthorsLinesAndHidesNoText(t *testing.T) {
	theme := NewTheme("dark")
	for text, want := range map[string]string{
		"# Title\r\n\r\n\r\none\r\ntwo":            "Title\n\none\ntwo",
		"- **bold** and `code` go on":              "• bold and code go \n  on",
		"**/*.go and a/**/b":                       "**/*.go and a/**/b",
		"`open and snake_case":                     "`open and snake_case",
		"- [X] done\n  1. inner":                   "✓ done\n  1. inner",
		"~~~\n# no heading\n```\n~~~\n#tag":        "│ # no heading\n│ ```\n#tag",
		"<!-- unseen -->\n[a](http://b)\n\x1b[31m": "<!-- unseen -->\n[a](http://b)\n\\x1b[31m",
	} {
		if got := ansi.Strip(strings.Join(theme.Markdown(text, 20), "\n")); got != want {
			t.Errorf("%q: got %q, want %q", text, got, want)
		}
	}
}

func TestMarkdownAndMarksFitTheirWidthAndLoseNoLetter(t *testing.T) {
	theme := NewTheme("dark")
	piece := rapid.SampledFrom([]string{"\n", " ", "  ", "- ", "# ", "> ", "12. ", "|", "*", "**", "`", "word", "Ω", "長", "[ ] "})
	rapid.Check(t, func(r *rapid.T) {
		text, width := strings.Join(rapid.SliceOf(piece).Draw(r, "text"), ""), rapid.IntRange(12, 40).Draw(r, "width")
		for _, lines := range [][]string{theme.Markdown(text, width), theme.Marked(theme.Dim, text, []string{"WOR", "長", "ω"}, width)} {
			for _, line := range lines {
				if Width(line) > width {
					r.Fatalf("too wide: %q", line)
				}
			}
			if drawn := strings.Join(lines, ""); !strings.Contains(text, "```") && strings.Count(drawn, "長") != strings.Count(text, "長") {
				r.Fatalf("drew %q", drawn)
			}
		}
	})
}
