package page

import (
	"bytes"
	"encoding/binary"
	"slices"
	"strings"
	"unicode/utf16"
	"unicode/utf8"
)

const bom = "\ufeff"

// Span is a range of bytes in a page's text.
type Span struct{ Start, End int }

// Of returns the part of text that the span covers.
func (s Span) Of(text string) string { return text[s.Start:s.End] }

// Decode returns a file as UTF-8 with no byte order mark. It also reads what
// Windows editors save: UTF-16, and single bytes for accented letters.
func Decode(data []byte) string {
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

// widen reads each byte that is not UTF-8 as Windows-1252.
func widen(data []byte) string {
	high := []rune("€�‚ƒ„…†‡ˆ‰Š‹Œ�Ž��‘’“”•–—˜™š›œ�žŸ")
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

// line is a line without its ending, and its span with it.
type line struct {
	Span
	text string
}

func lines(text string) (all []line) {
	for at := 0; at < len(text); {
		end, next := len(text), len(text)
		if i := strings.IndexAny(text[at:], "\r\n"); i >= 0 {
			end, next = at+i, at+i+1
			if strings.HasPrefix(text[end:], "\r\n") {
				next++
			}
		}
		all = append(all, line{Span{at, next}, text[at:end]})
		at = next
	}
	return all
}

// tidy trims text and gives it Unix line endings.
func tidy(text string) string {
	return strings.TrimSpace(strings.ReplaceAll(strings.ReplaceAll(text, "\r\n", "\n"), "\r", "\n"))
}

// heading is a heading's lines, with its name in lower case and undecorated.
type heading struct {
	Span
	level int
	name  string
}

// headings lists the headings outside code fences. Those named in known are
// also accepted underlined, or with no space after the '#'.
func headings(text string, known ...string) (found []heading) {
	all := lines(text)
	fenced := fences(all)
	for i, l := range all {
		title := strings.TrimLeft(l.text, " ")
		if fenced[i] || len(l.text)-len(title) > 3 {
			continue
		}
		rest := strings.TrimLeft(title, "#")
		level := len(title) - len(rest)
		switch {
		case level > 6:
		case level > 0:
			name := headingName(rest)
			if spaced := strings.TrimLeft(rest, " \t\u00a0") != rest; spaced || slices.Contains(known, name) {
				found = append(found, heading{l.Span, level, name})
			}
		case i+1 < len(all) && underline(all[i+1].text) && slices.Contains(known, headingName(rest)):
			found = append(found, heading{Span{l.Start, all[i+1].End}, 2, headingName(rest)})
		}
	}
	return found
}

// headingName reads "**Now:**" and "Now (3 May)" as "now".
func headingName(title string) string {
	title, _, _ = strings.Cut(title, " (")
	return strings.ToLower(strings.Trim(title, " \t\u00a0#*_:"))
}

func underline(text string) bool {
	text = strings.TrimSpace(text)
	return len(text) > 1 && (strings.Trim(text, "-") == "" || strings.Trim(text, "=") == "")
}

// fences marks the lines of closed code fences. One that is never closed is a
// slip, and must not swallow the rest of the page.
func fences(all []line) []bool {
	fenced := make([]bool, len(all))
	opened, marker := 0, ""
	for i, l := range all {
		text := strings.TrimSpace(l.text)
		if !strings.HasPrefix(text, "```") && !strings.HasPrefix(text, "~~~") {
			continue
		}
		info := strings.TrimLeft(text, text[:1])
		switch {
		case marker == "" && !strings.Contains(info, "`"):
			opened, marker = i, text[:len(text)-len(info)]
		case marker != "" && info == "" && strings.HasPrefix(text, marker):
			for ; opened <= i; opened++ {
				fenced[opened] = true
			}
			marker = ""
		}
	}
	return fenced
}
