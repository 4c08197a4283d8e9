package lend

import (
	"strings"
	"testing"
)

func FuzzAMessageKeepsItsArgumentsApartFromItsEnvironment(f *testing.F) {
	f.Add("run\x001\x002\x00pass\x00/src\x002\x00git\x00push\x00A=b")
	f.Add("run\x001\x002\x00pass\x00/src\x004\x00git\x00-c\x00a=b\x00-C")
	f.Fuzz(func(t *testing.T, body string) {
		m, err := decode(body)
		if err != nil {
			return
		}
		rest := strings.Split(body, "\x00")[6:]
		if _ = append(m.argv, "more"); strings.Join(append(m.argv, m.env...), "\x00") != strings.Join(rest, "\x00") {
			t.Errorf("%q became %q and %q", rest, m.argv, m.env)
		}
		if len(m.argv) > 0 {
			_, _ = parseGit(m.call)
		}
	})
}
