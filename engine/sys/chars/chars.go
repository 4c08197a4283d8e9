// Package chars decodes and shortens text, and never splits a character.
package chars

import (
	"bytes"
	"encoding/binary"
	"strings"
	"unicode/utf16"
	"unicode/utf8"
)

// Clip returns text in at most limit characters. If it was cut, the last is an ellipsis.
func Clip(text string, limit int) string {
	if runes := []rune(text); len(runes) > limit {
		return string(runes[:limit-1]) + "…"
	}
	return text
}

// Decode returns a file as UTF-8 with no byte order mark. It also reads what
// Windows editors save: UTF-16, and single bytes for accented letters.
func Decode(data []byte) string {
	const bom = "\ufeff"
	var order binary.ByteOrder
	switch {
	case bytes.HasPrefix(data, []byte{0xff, 0xfe}):
		order = binary.LittleEndian
	case bytes.HasPrefix(data, []byte{0xfe, 0xff}):
		order = binary.BigEndian
	case utf8.Valid(data):
		return strings.TrimPrefix(string(data), bom)
	default:
		return strings.TrimPrefix(widen(data), bom)
	}
	units := make([]uint16, len(data)/2-1)
	for i := range units {
		units[i] = order.Uint16(data[2+2*i:])
	}
	return string(utf16.Decode(units))
}

// widen reads UTF-8, and takes each byte that is not UTF-8 for Windows-1252.
func widen(data []byte) string {
	if utf8.Valid(data) {
		return string(data)
	}
	// From 0x80 to 0x9f, where that code page differs from Unicode.
	high := []rune("€\ufffd‚ƒ„…†‡ˆ‰Š‹Œ\ufffdŽ\ufffd\ufffd‘’“”•–—˜™š›œ\ufffdžŸ")
	var text strings.Builder
	for len(data) > 0 {
		r, size := utf8.DecodeRune(data)
		if r == utf8.RuneError && size == 1 {
			if r = rune(data[0]); r < 0xa0 {
				r = high[r-0x80]
			}
		}
		text.WriteRune(r)
		data = data[size:]
	}
	return text.String()
}
