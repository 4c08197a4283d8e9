package pty

import (
	"bytes"
	"strings"
	"testing"

	"pgregory.net/rapid"
)

func TestOutputMeansTheSameWhereverReadsDivideIt(t *testing.T) {
	output := []byte("日本\x1b[1;31mred\x1b]0;✳ one\x1b\\\x1b(B\x1b[?2004h\x1bPq\x1b\\\x1b]2;✳ two\a\r\nend")
	whole := newDisplay(size{20, 3})
	want := whole.write(output)
	for i := range output {
		d := newDisplay(size{20, 3})
		got := append(d.write(output[:i]), d.write(output[i:])...)
		if !bytes.Equal(got, want) || !bytes.Equal(d.repaint(false), whole.repaint(false)) {
			t.Errorf("divided at %d: shown %q, repainted %q", i, got, d.repaint(false))
		}
	}
}

func TestAnyOutputLeavesAWholeScreen(t *testing.T) {
	pieces := []string{
		"\x1b", "\x1b[", "\x1b[?", "\x1b[>", "\x1b[<", "\x1b[=", "\x1b]0;", "\a", "\n", "\t", "\x18", "\x9b", "\xe6", "日",
		"0", "1", "3", "38", "69", "1049", "2048", "99999999999999999999", ";", ":", strings.Repeat("1;", 40),
		"m", "r", "h", "l", "s", "u", "b", "c", "n", "@", "H", "J", "K", "L", "M", "P", "S", "T", "X", "I", "Z",
	}
	rapid.Check(t, func(t *rapid.T) {
		d := newDisplay(size{20, 5})
		for range 5 {
			d.write([]byte(strings.Join(rapid.SliceOfN(rapid.SampledFrom(pieces), 40, 200).Draw(t, "output"), "")))
			d.takeReplies()
			d.resize(size{rapid.IntRange(20, 40).Draw(t, "cols"), rapid.IntRange(4, 9).Draw(t, "rows")})
			d.repaint(true)
			if got := len(d.screen().Lines); got != d.size.rows {
				t.Fatalf("%d rows, want %d", got, d.size.rows)
			}
		}
		_ = d.InputPipe().(interface{ Close() error }).Close()
	})
}

func TestMemoryIsBounded(t *testing.T) {
	d := newDisplay(size{20, 5})
	d.write(bytes.Repeat([]byte("row\r\n\x1b[>1u"), 2*historyRows))
	d.write([]byte("\x1b]0;"))
	for range 3 {
		d.write(bytes.Repeat([]byte("x"), pendingLimit/2-1))
		if len(d.pending) > pendingLimit || len(d.history()) > historyRows || len(d.modes.mainKitty) > kittyDepth {
			t.Fatalf("%d bytes pending, %d rows, %d flags", len(d.pending), len(d.history()), len(d.modes.mainKitty))
		}
	}
}

func TestClearingTheHistoryKeepsTheScreen(t *testing.T) {
	d := newDisplay(size{20, 2})
	d.write([]byte("old\r\none\r\n日本\x1b[3J"))
	if got := strings.Join(append(d.history(), d.rows()...), "|"); got != "one|日本" {
		t.Errorf("got %q", got)
	}
}
