package mask

import (
	"encoding/json"
	"fmt"
	"strings"
	"unicode/utf16"
	"unicode/utf8"
)

// stringEnd returns the end of the JSON string that opens at i, or -1.
func stringEnd(s string, i int) int {
	for i++; i < len(s); i++ {
		switch s[i] {
		case '\\':
			i++
		case '"':
			return i + 1
		}
	}
	return -1
}

func inNumber(b byte) bool { return isDigit(b) || oneOf(b, "+-.eE") }

// unquote reads a JSON string. One with a bad escape is taken as it stands.
func unquote(literal string) string {
	if strings.IndexByte(literal, '\\') >= 0 {
		var text string
		if json.Unmarshal([]byte(literal), &text) == nil {
			return text
		}
	}
	return literal[1 : len(literal)-1]
}

// quote writes a JSON string with as few escapes as it can have.
func quote(text string) string {
	out := append(make([]byte, 0, len(text)+2), '"')
	for i := range len(text) {
		b := text[i]
		if short := strings.IndexByte("\"\\\n\r\t", b); short >= 0 {
			out = append(out, '\\', `"\nrt`[short])
		} else if b < ' ' {
			out = fmt.Appendf(out, `\u%04x`, b)
		} else {
			out = append(out, b)
		}
	}
	return string(append(out, '"'))
}

// asciiJSON escapes what is not ASCII, or else the given characters, as JSON writers variously do.
func asciiJSON(s, instead string) string {
	var out []byte
	for _, r := range s {
		if instead == "" && r < utf8.RuneSelf || instead != "" && !strings.ContainsRune(instead, r) {
			out = utf8.AppendRune(out, r)
			continue
		}
		for _, unit := range utf16.AppendRune(nil, r) {
			out = fmt.Appendf(out, `\u%04x`, unit)
		}
	}
	return string(out)
}
