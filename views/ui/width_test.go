package ui

import (
	"testing"

	"github.com/charmbracelet/x/ansi"
)

func TestTheQuickWidthIsTheLibrarys(t *testing.T) {
	for r := range rune(0x3100) {
		c := string(r)
		for _, text := range []string{c, "a" + c + c + "─", "\x1b[38;5;1m▶" + c + "\x1b[m", c + "\ufe0f", "\x1b[1" + c + "x"} {
			if got, want := Width(text), ansi.StringWidth(text); got != want {
				t.Fatalf("%q takes %d cells, not %d", text, want, got)
			}
			if got, want := Cut(text, 3), ansi.Truncate(text, 3, "…"); got != want {
				t.Fatalf("%q is cut to %q, not %q", text, got, want)
			}
		}
	}
}
