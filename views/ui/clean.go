package ui

import (
	"fmt"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/charmbracelet/x/ansi"
)

// Clean makes one line of outside text safe to draw. Whatever a terminal would
// obey or hide is spelled out instead, so a command cannot look like another.
func Clean(text string) string { return clean(text, false) }

// CleanLines is Clean for text that may keep its line breaks.
func CleanLines(text string) string { return clean(text, true) }

func clean(text string, keepBreaks bool) string {
	if !strings.ContainsFunc(text, func(r rune) bool { return r < ' ' || r > '~' }) {
		return text
	}
	var out strings.Builder
	for len(text) > 0 {
		r, size := utf8.DecodeRuneInString(text)
		switch {
		case r == '\n' && keepBreaks:
			out.WriteByte('\n')
		case r == '\n':
			out.WriteString("↵")
		case r == '\t':
			out.WriteString("    ")
		case r == utf8.RuneError && size == 1, r < ' ', r == 0x7f:
			fmt.Fprintf(&out, `\x%02x`, text[0])
		case unseen(r):
			fmt.Fprintf(&out, `\u%04x`, r)
		default:
			out.WriteRune(r)
		}
		text = text[size:]
	}
	return out.String()
}

// unseen matches controls, direction marks and characters with no shape.
func unseen(r rune) bool {
	return unicode.In(r, unicode.Cc, unicode.Cf, unicode.Zl, unicode.Zp)
}

// CleanScreen makes a row of a worker's screen safe to draw. It keeps colours,
// and drops every other escape sequence and control.
func CleanScreen(row string) string {
	var out strings.Builder
	for row != "" {
		piece, width, n, _ := ansi.DecodeSequence(row, ansi.NormalState, nil)
		row = row[max(n, 1):]
		if params, ok := strings.CutPrefix(piece, "\x1b["); ok {
			if params, ok = strings.CutSuffix(params, "m"); ok && strings.Trim(params, "0123456789;:") == "" {
				out.WriteString(piece)
			}
		} else if width > 0 && utf8.ValidString(piece) {
			out.WriteString(strings.Map(dropUnseen, piece))
		}
	}
	return out.String()
}

func dropUnseen(r rune) rune {
	if unseen(r) {
		return -1
	}
	return r
}
