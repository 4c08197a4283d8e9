package ui

import (
	"strings"
	"sync"
	"unicode/utf8"

	"github.com/charmbracelet/x/ansi"
)

// Width is the number of cells that styled text takes.
func Width(text string) int {
	if cells, ok := simpleWidth(text); ok {
		return cells
	}
	return ansi.StringWidth(text)
}

// simpleWidth measures text that has only ASCII, colours and signs such as jig
// draws. That is most of each frame, and needs no search for clusters of characters.
func simpleWidth(text string) (cells int, ok bool) {
	for i := 0; i < len(text); {
		if c := text[i]; c >= ' ' && c <= '~' {
			i, cells = i+1, cells+1
			continue
		}
		if rest, styled := strings.CutPrefix(text[i:], "\x1b["); styled {
			n := 0
			for n < len(rest) && rest[n] >= '0' && rest[n] <= ';' {
				n++
			}
			if n == len(rest) || rest[n] != 'm' {
				return 0, false
			}
			i += len("\x1b[m") + n
			continue
		}
		r, size := utf8.DecodeRuneInString(text[i:])
		if !isSign(r) || !signsAreNarrow() {
			return 0, false
		}
		i, cells = i+size, cells+1
	}
	return cells, true
}

// isSign is true of the lines, blocks, shapes and arrows that take one cell.
func isSign(r rune) bool {
	return r >= '─' && r <= '◼' || r >= '←' && r <= '⇿' || strings.ContainsRune("·…•✓✗−", r)
}

// signsAreNarrow is false where the environment asks for East Asian widths.
var signsAreNarrow = sync.OnceValue(func() bool { return ansi.StringWidth("─") == 1 })
