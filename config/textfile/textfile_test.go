package textfile

import (
	"errors"
	"testing"
	"unicode/utf8"
)

func TestWhatEditorsSaveReadsAlike(t *testing.T) {
	for _, saved := range []string{"é€", "\ufeffé€", "\xff\xfe\xe9\x00\xac\x20", "\xfe\xff\x00\xe9\x20\xac"} {
		if got, err := Decode([]byte(saved)); got != "é€" || err != nil {
			t.Errorf("%q gives %q, %v", saved, got, err)
		}
	}
}

func TestNoOtherEncodingIsGuessed(t *testing.T) {
	for name, saved := range map[string]string{
		"Windows-1252": "a\ncaf\xe9", "the same after a mark": "\ufeffa\ncaf\xe9", "UTF-16 with no mark": "\n\x00b\x00",
		"half a character": "\xff\xfe\n\x00b", "half a pair": "\xff\xfe\n\x00\x00\xd8b\x00",
	} {
		got, err := Decode([]byte(saved))
		if bad, ok := errors.AsType[*Error](err); !ok || bad.Line != 2 || !utf8.ValidString(got) {
			t.Errorf("%s gives %q, %v", name, got, err)
		}
	}
}
