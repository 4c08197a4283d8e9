package tmux

import (
	"strings"
	"testing"
)

func FuzzAScreenHasAPlaceAndOnlyLinesThatTmuxSent(f *testing.F) {
	for _, seed := range []string{"0 0 80 2\ttitle\n\x1b[31mred\nstill\n", "1 1 80 24\t\ncut short", "0 0 80 -1\t\n", "-1 0 80 0\t\n"} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, text string) {
		index, screen, ok := parseScreen(text)
		if ok && (index < 0 || len(screen.Lines) > strings.Count(text, "\n") || strings.Contains(screen.Title, "\n")) {
			t.Fatalf("%q gave screen %d: %+v", text, index, screen)
		}
	})
}
