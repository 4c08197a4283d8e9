package pty

import (
	"bytes"
	"unicode/utf8"
)

const esc = 0x1b

// cut returns the length of the run of text or the one escape sequence that
// data starts with, or 0 if its end has yet to arrive. A viewer gets only whole
// pieces, so it can join at any time and jig can draw between any two.
func cut(data []byte) int {
	if data[0] != esc {
		return cutText(data)
	}
	if len(data) < 2 {
		return 0
	}
	switch {
	case data[1] == '[':
		return cutFinal(data, 2, '@')
	case opensString(data[1]):
		return cutString(data)
	default:
		return cutFinal(data, 1, '0')
	}
}

func opensString(b byte) bool { return b == ']' || b == 'P' || b == '_' || b == '^' || b == 'X' }

func cutText(data []byte) int {
	if n := bytes.IndexByte(data, esc); n >= 0 {
		return n
	}
	for i := len(data) - 1; i >= max(0, len(data)-utf8.UTFMax); i-- {
		if utf8.RuneStart(data[i]) && !utf8.FullRune(data[i:]) {
			return i
		}
	}
	return len(data)
}

// cutFinal ends a sequence after its final byte, or before one that has no
// place in it.
func cutFinal(data []byte, from int, lowestFinal byte) int {
	for i := from; i < len(data); i++ {
		switch b := data[i]; {
		case b < ' ' || b > '~':
			return i
		case b >= lowestFinal:
			return i + 1
		}
	}
	return 0
}

func cutString(data []byte) int {
	i := 2 + bytes.IndexAny(data[2:], "\a\x18\x1a\x1b")
	switch {
	case i < 2:
		return 0
	case data[i] != esc:
		return i + 1
	case i+1 == len(data):
		return 0
	case data[i+1] == '\\':
		return i + 2
	default:
		return i
	}
}
