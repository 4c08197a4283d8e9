package pty

import (
	"slices"
	"strconv"
	"strings"

	"github.com/charmbracelet/x/ansi"
)

const (
	ctrlQ = 0x11
	// longestKey is more than any key's sequence takes.
	longestKey = 64
)

// keyFilter finds ctrl+q in what a person types, wherever reads divide it.
type keyFilter struct {
	// sequence is the control sequence in progress; held is its unsent end.
	sequence []byte
	held     []byte
	pasting  bool
}

// filter returns the input to pass on, and whether ctrl+q followed it.
func (f *keyFilter) filter(input []byte) (pass []byte, leave bool) {
	pass, f.held = f.held, nil
	for _, b := range input {
		if b == ctrlQ && !f.pasting {
			return pass, true
		}
		pass = append(pass, b)
		switch done := f.advance(b); {
		case done == ansi.BracketedPasteStart, done == ansi.BracketedPasteEnd:
			f.pasting = done == ansi.BracketedPasteStart
		case done != "" && !f.pasting && isCtrlQ(done):
			return pass[:max(0, len(pass)-len(done))], true
		}
	}
	// Esc and alt+[ are whole keys, which must not wait for another.
	if len(f.sequence) > 2 {
		n := max(0, len(pass)-len(f.sequence))
		pass, f.held = pass[:n], slices.Clone(pass[n:])
	}
	return pass, false
}

// advance returns the control sequence that b completes, if any.
func (f *keyFilter) advance(b byte) (done string) {
	switch n := len(f.sequence); {
	case b == esc:
		f.sequence = append(f.sequence[:0], b)
		return ""
	case n == 1 && b == '[', n > 1 && n < longestKey && b >= ' ' && b < '@':
		f.sequence = append(f.sequence, b)
		return ""
	case n > 1:
		done = string(append(f.sequence, b))
	}
	f.sequence = f.sequence[:0]
	return done
}

// isCtrlQ knows the key as the kitty protocol and modifyOtherKeys spell it.
func isCtrlQ(sequence string) bool {
	fields := strings.Split(sequence[2:len(sequence)-1], ";")
	var key string
	switch final := sequence[len(sequence)-1]; {
	case final == 'u' && len(fields) >= 2:
		key = fields[0]
	case final == '~' && len(fields) == 3 && fields[0] == "27":
		key = fields[2]
	default:
		return false
	}
	const ctrl, locks, release = 4, 64 | 128, "3"
	modifiers, event, _ := strings.Cut(fields[1], ":")
	bits, _ := strconv.Atoi(modifiers)
	if (bits-1)&^locks != ctrl || event == release {
		return false
	}
	// On a layout with no Latin letters, the third code names the key's place.
	codes := strings.Split(key, ":")
	code, _ := strconv.Atoi(codes[0])
	return code == 'q' || code == 'Q' || code > '~' && len(codes) == 3 && codes[2] == "113"
}
