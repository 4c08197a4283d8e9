// Package textfile turns the bytes of a file that a person wrote into text.
package textfile

import (
	"fmt"
	"strings"
	"unicode/utf8"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

// Decode returns a file as UTF-8 with no byte order mark. The file is UTF-8, or
// UTF-16 with a mark. If some bytes are neither, the text has U+FFFD in their
// place and the error is an *Error: it may be shown, but never written back.
func Decode(data []byte) (string, error) {
	decoded, _, _ := transform.Bytes(transform.Chain(unicode.BOMOverride(transform.Nop), unicode.UTF8.NewDecoder()), data)
	text := string(decoded)
	bad := "\x00\ufffd"
	if utf8.Valid(data) {
		bad = "\x00"
	}
	if at := strings.IndexAny(text, bad); at >= 0 {
		return text, &Error{Line: 1 + strings.Count(text[:at], "\n")}
	}
	return text, nil
}

// Error reports a file that does not decode cleanly, from this line on.
type Error struct{ Line int }

func (e *Error) Error() string {
	return fmt.Sprintf("is not UTF-8 text at line %d; save the file as UTF-8", e.Line)
}

// UnixLines turns CRLF and CR into LF.
func UnixLines(text string) string {
	return strings.ReplaceAll(strings.ReplaceAll(text, "\r\n", "\n"), "\r", "\n")
}
