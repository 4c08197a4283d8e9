package file

import (
	"bytes"
	"encoding/binary"
	"errors"
	"strings"
	"unicode/utf16"
	"unicode/utf8"
)

// decode turns a file as an editor saved it into UTF-8 with plain newlines.
func decode(data []byte) (string, error) {
	var text string
	switch {
	case bytes.HasPrefix(data, []byte{0xff, 0xfe}):
		text = fromUTF16(data, binary.LittleEndian)
	case bytes.HasPrefix(data, []byte{0xfe, 0xff}):
		text = fromUTF16(data, binary.BigEndian)
	default:
		text = fromBytes(data)
	}
	if strings.ContainsRune(text, 0) {
		return "", errors.New("it is not text; save it as UTF-8")
	}
	return strings.NewReplacer("\ufeff", "", "\r\n", "\n", "\r", "\n").Replace(uncolour(text)), nil
}

// uncolour drops the colour codes that come with text saved from a terminal.
func uncolour(text string) string {
	parts := strings.Split(text, "\x1b[")
	for i := 1; i < len(parts); i++ {
		if rest, ok := strings.CutPrefix(strings.TrimLeft(parts[i], "0123456789;"), "m"); ok {
			parts[i] = rest
		} else {
			parts[i] = "[" + parts[i]
		}
	}
	return strings.Join(parts, "")
}

func fromUTF16(data []byte, order binary.ByteOrder) string {
	units := make([]uint16, len(data)/2)
	for i := range units {
		units[i] = order.Uint16(data[2*i:])
	}
	return string(utf16.Decode(units))
}

// fromBytes reads UTF-8, and takes each byte that is not UTF-8 for Windows-1252.
func fromBytes(data []byte) string {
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
