package hosts

import (
	"slices"
	"strconv"
	"strings"
	"testing"
	"unicode/utf8"

	"jig/engine/sys/testkit"
)

func TestMain(m *testing.M) { testkit.Main(m) }

func filtered(text string, piece int) string {
	var out strings.Builder
	w := harmless(&out)
	for chunk := range slices.Chunk([]byte(text), piece) {
		_, _ = w.Write(chunk)
	}
	return out.String()
}

func TestAHostsTerminalCanDrawAndNothingMore(t *testing.T) {
	const drawing = "\x1b[?1049h\x1b[1;38:2::1:2:3m日本 é\x1b(B\x1b7\x1b[2J\r\n\a"
	for sent, want := range map[string]string{
		drawing:                               drawing,
		"a\x1b]52;c;?\ab":                     "ab",
		"a\x1b]1337;File=x\x1b\\b":            "ab",
		"a\x1bPtmux;\x1b\x1b]52;c;x\a\x1b\\b": "ab",
		"a\x1b_Gt=f;L2V0Yw==\x1b\\b":          "ab",
		"a\x1b[21tb\x1b[5ic\x05":              "abc",
		"a\u009d52;c;?\x9cb":                  "a52;c;?b",
		"a\x1b[1\x1b]0;title\ab":              "ab",
	} {
		for _, piece := range []int{1, 3, 1000} {
			testkit.Equal(t, strconv.Quote(sent), filtered(sent, piece), want)
		}
	}
}

func FuzzNoStringSequenceReachesTheTerminal(f *testing.F) {
	f.Add("a\x1b]52;c;?\a\x1b[1mb\xc2\x9d", 2)
	f.Fuzz(func(t *testing.T, sent string, piece int) {
		shown := filtered(sent, max(piece, 1))
		if shown != filtered(shown, 1) || shown != filtered(sent, 1) || !utf8.ValidString(shown) {
			t.Fatalf("%q became %q", sent, shown)
		}
		for _, opener := range []string{"\x1b]", "\x1bP", "\x1b_", "\x1b^", "\x1bX", "\u009d", "\u0090", "\u009b"} {
			if strings.Contains(shown, opener) {
				t.Fatalf("%q became %q", sent, shown)
			}
		}
	})
}
