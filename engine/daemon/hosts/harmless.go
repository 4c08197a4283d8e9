package hosts

import (
	"io"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/charmbracelet/x/ansi"
)

// harmless returns a writer to a terminal that passes on only what draws. It drops each
// sequence that holds a string, since those reach the clipboard, files and the title,
// and the window and printer commands. Writes may end anywhere.
func harmless(to io.Writer) io.Writer { return &filter{to: to} }

// longestSequence is more than any program needs for one change of colours.
const longestSequence = 256

type filter struct {
	to io.Writer
	// held is a sequence, or a character, whose end has yet to come.
	held []byte
	// inString is set within a string, which is dropped as it comes.
	inString bool
}

func (f *filter) Write(data []byte) (int, error) {
	var passed []byte
	for _, b := range data {
		passed = f.take(passed, b)
	}
	_, err := f.to.Write(passed)
	return len(data), err
}

func (f *filter) take(passed []byte, b byte) []byte {
	switch {
	case b == ansi.ESC:
		f.held, f.inString = append(f.held[:0], b), false
	case f.inString:
		f.inString = b != ansi.BEL && b != ansi.CAN && b != ansi.SUB
	case len(f.held) > 0 && f.held[0] == ansi.ESC:
		return f.inSequence(passed, b)
	case b >= utf8.RuneSelf:
		// A control can also be one byte from 0x80 up, or that as a character.
		if f.held = append(f.held, b); utf8.FullRune(f.held) {
			if r, size := utf8.DecodeRune(f.held); size > 1 && !unicode.IsControl(r) {
				passed = append(passed, f.held...)
			}
			f.held = f.held[:0]
		}
	case b != ansi.ENQ:
		f.held, passed = f.held[:0], append(passed, b)
	}
	return passed
}

func (f *filter) inSequence(passed []byte, b byte) []byte {
	f.held = append(f.held, b)
	control, second := f.held[1] == '[', len(f.held) == 2
	switch {
	case b < ' ' || b > '~' || len(f.held) > longestSequence:
	case second && strings.IndexByte("]P_^Xk", b) >= 0:
		f.inString = true
	case second && control, control && b < '@', !control && b < '0':
		return passed
	case control && b != 't' && b != 'i', !control && b != '\\':
		passed = append(passed, f.held...)
	}
	f.held = f.held[:0]
	return passed
}
