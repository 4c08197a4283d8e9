package rawjson

import (
	"bytes"
	"encoding/json"
	"fmt"
	"strconv"
	"strings"
	"unicode/utf16"
	"unicode/utf8"
)

// Text returns a string's content as json.Unmarshal would, in one allocation.
// For any other value it returns nothing.
func (v Value) Text() string {
	if !v.IsString() {
		return ""
	}
	rest := []byte(v[1 : len(v)-1])
	if !utf8.Valid(rest) {
		rest = bytes.Map(func(r rune) rune { return r }, rest) // each bad byte becomes U+FFFD
	}
	i := bytes.IndexByte(rest, '\\')
	if i < 0 {
		return string(rest)
	}
	var text strings.Builder
	text.Grow(len(rest))
	for ; i >= 0; i = bytes.IndexByte(rest, '\\') {
		r, size := unescape(rest[i:])
		text.Write(rest[:i])
		text.WriteRune(r)
		rest = rest[i+size:]
	}
	text.Write(rest)
	return text.String()
}

// unescape reads the escape that s starts with. Half a surrogate pair is U+FFFD once written.
func unescape(s []byte) (r rune, size int) {
	if s[1] != 'u' {
		return rune("\"\\/\b\f\n\r\t"[strings.IndexByte(`"\/bfnrt`, s[1])]), 2
	}
	unit := func(at int) rune {
		n, _ := strconv.ParseUint(string(s[at+2:at+6]), 16, 16) // valid JSON has four hex digits here
		return rune(n)
	}
	if r = unit(0); utf16.IsSurrogate(r) && bytes.HasPrefix(s[6:], []byte(`\u`)) {
		if pair := utf16.DecodeRune(r, unit(6)); pair != utf8.RuneError {
			return pair, 12
		}
	}
	return r, 6
}

// Quote returns text as a string, with as few escapes as it can have.
func Quote(text string) Value { return appendQuoted(make(Value, 0, len(text)+2), text) }

func appendQuoted(out Value, text string) Value {
	out = append(out, '"')
	for i := range len(text) {
		if b := text[i]; b >= ' ' && b != '"' && b != '\\' {
			out = append(out, b)
		} else if short := strings.IndexByte("\"\\\n\r\t", b); short >= 0 {
			out = append(out, '\\', `"\nrt`[short])
		} else {
			out = fmt.Appendf(out, `\u%04x`, b)
		}
	}
	return append(out, '"')
}

// String is a string that json.Unmarshal fills with one copy, where it makes two for a plain one.
type String string

// UnmarshalJSON implements json.Unmarshaler.
func (s *String) UnmarshalJSON(data []byte) error {
	if !Value(data).IsString() {
		return json.Unmarshal(data, (*string)(s))
	}
	*s = String(Value(data).Text())
	return nil
}
