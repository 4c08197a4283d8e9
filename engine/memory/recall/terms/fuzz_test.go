package terms

import (
	"slices"
	"strings"
	"testing"
	"unicode"
	"unicode/utf8"
)

func FuzzWhatIsTakenFromTextIsSafeToPutOnOneLine(f *testing.F) {
	f.Add("\x1b[31mTypeError: cannot read 'id' of OrderService.load_user()\x1b[0m\n  at f (a.js:1:2)\nGET /orders/42 502 ENG-12 v3.4.1 接続が切れた", uint8(20))
	f.Fuzz(func(t *testing.T, text string, size uint8) {
		found := Summarise("ENG-1", nil, text, text)
		short := Shorten(OneLine(text), int(size)+1)
		taken := slices.Concat(Keys(text, nil), Identifiers(text), ErrorLines(text), found.Errors)
		for stem := range Words(text) {
			taken = append(taken, stem)
		}
		for _, term := range append(taken, short+".") {
			if term == "" || !utf8.ValidString(term) || strings.ContainsFunc(term, func(r rune) bool { return unicode.IsControl(r) && r != '\t' }) {
				t.Errorf("took %q", term)
			}
		}
		for _, line := range found.Errors {
			_, _ = Signatures(line), Quotes(line, 3)
		}
		if utf8.RuneCountInString(short) > int(size)+1 {
			t.Errorf("%q is over %d characters", short, int(size)+1)
		}
	})
}
