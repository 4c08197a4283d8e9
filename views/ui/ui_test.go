package ui_test

import (
	"strings"
	"testing"

	"github.com/charmbracelet/x/ansi"
	"pgregory.net/rapid"

	"jig/views/ui"
)

func TestHiddenCharactersAreSpelledOut(t *testing.T) {
	for text, want := range map[string]string{
		"ls\r rm -rf ~":       `ls\x0d rm -rf ~`,
		"a\x1b[2Kb":           `a\x1b[2Kb`,
		"gnp.\u202eexe\u200b": `gnp.\u202eexe\u200b`,
		"two\nlines\xff":      `two↵lines\xff`,
		"日本語 é":               "日本語 é",
	} {
		if got := ui.Clean(text); got != want {
			t.Errorf("%q: got %q, want %q", text, got, want)
		}
	}
}

func TestAScreenKeepsOnlyItsColours(t *testing.T) {
	got := ui.CleanScreen("\x1b[1;31ma\x1b]8;;http://x\ab\x1b[2J\x1b[>4;2m\u202e\x07c\x1b[m")
	if want := "\x1b[1;31mabc\x1b[m"; got != want {
		t.Errorf("got %q, want %q", got, want)
	}
}

func TestWrappedCodeFitsAndLosesNothing(t *testing.T) {
	theme := ui.NewTheme("dark")
	for seed := range 300 {
		text := rapid.StringOfN(rapid.RuneFrom([]rune("ab -日本é😀")), 0, 80, -1).Example(seed)
		width := 3 + seed%30
		var joined strings.Builder
		for _, line := range theme.Code(theme.Warn, text, width) {
			if ui.Width(line) > width {
				t.Fatalf("%q is wider than %d", line, width)
			}
			joined.WriteString(ansi.Strip(line))
		}
		if bare := strings.NewReplacer(" ", "", "↩", ""); bare.Replace(joined.String()) != bare.Replace(text) {
			t.Fatalf("%q became %q", text, joined.String())
		}
	}
}
