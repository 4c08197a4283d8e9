package pty

import (
	"bytes"
	"testing"
)

func FuzzAWholePieceOfOutputStaysWhole(f *testing.F) {
	f.Add([]byte("aé\x1b[1;31m\x1b]0;title\x1b\\\x1b(B\x1bP\x1b[\xe6\x97"))
	f.Fuzz(func(t *testing.T, output []byte) {
		for len(output) > 0 {
			n := cut(output)
			if n == 0 {
				return
			}
			// A sequence that has ended ends there whatever follows, and holds no other.
			if piece := output[:n]; bytes.Count(bytes.TrimSuffix(piece[1:], []byte("\x1b\\")), []byte{esc}) > 0 ||
				piece[0] == esc && cut(append(bytes.Clone(output), "m\a"...)) != n {
				t.Fatalf("cut %q from %q", piece, output)
			}
			output = output[n:]
		}
	})
}

func FuzzCtrlQIsFoundWhereverReadsDivideIt(f *testing.F) {
	f.Add([]byte("a\x1b[200~\x11\x1b[201~\x1b[113;5u"), uint(20))
	f.Add([]byte("\x1b[27;5;113x\x1b[A"), uint(3))
	f.Fuzz(func(t *testing.T, input []byte, split uint) {
		var whole, parts keyFilter
		want, wantLeave := whole.filter(input)
		at := split % uint(len(input)+1)
		got, leave := parts.filter(input[:at])
		if !leave {
			var more []byte
			more, leave = parts.filter(input[at:])
			got = append(got, more...)
		}
		if leave != wantLeave || !leave && !bytes.Equal(append(got, parts.held...), input) || !bytes.HasPrefix(input, want) {
			t.Errorf("whole: %q, %t; in parts: %q, %t", want, wantLeave, got, leave)
		}
	})
}
