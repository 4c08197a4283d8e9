package proxy

import (
	"bytes"
	"io"
	"net"
	"strings"
	"testing"
	"unicode"
)

func FuzzAGreetingIsWholeAndItsHostIsSafeToShow(f *testing.F) {
	f.Add([]byte("\x05\x01\x00\x05\x01\x00\x03\x09a.example\x01\xbb"))
	f.Add([]byte("\x05\x00\x05\x01\x00\x01\xc0\x00\x02\x01\x00\x50rest"))
	f.Fuzz(func(t *testing.T, greeting []byte) {
		in := bytes.NewReader(greeting)
		target, ok := socksTarget(io.Discard, in)
		if !ok {
			return
		}
		if _, ok := socksTarget(io.Discard, bytes.NewReader(greeting[:len(greeting)-in.Len()-1])); ok {
			t.Error("a greeting that was cut short is taken")
		}
		host, _, _ := net.SplitHostPort(target)
		if wellFormed(host) && strings.ContainsFunc(host, func(r rune) bool { return r > unicode.MaxASCII || r <= ' ' || strings.ContainsRune("/@%", r) }) {
			t.Errorf("%q counts as a host", host)
		}
		if wellFormed(host) && listed(host, []string{"*.example"}) != strings.HasSuffix(host, ".example") {
			t.Errorf("%q is misjudged", host)
		}
	})
}
