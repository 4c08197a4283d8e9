package mask

import (
	"encoding/json"
	"fmt"
	"strings"
	"unicode/utf16"
	"unicode/utf8"

	"jig/engine/sys/rawjson"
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
		if data := []byte(literal); json.Valid(data) {
			return rawjson.Value(data).Text()
		}
	}
	return literal[1 : len(literal)-1]
}

func quote(text string) string { return string(rawjson.Quote(text)) }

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
