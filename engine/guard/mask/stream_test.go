package mask

import (
	"errors"
	"io"
	"strings"
	"testing"

	"jig/engine/sys/testkit"
)

func TestFlushReleasesWhatIsSafe(t *testing.T) {
	for _, c := range []struct{ text, redacted, masked string }{
		{text: "one\ntwo\n"}, {text: "Continue? [y/N] "}, {text: "Password:"}, {text: "Loading..."}, {text: "\r 10%\r[###   ] 50%"},
		{"token " + github[:20], "token ", "token "},
		{"is " + secret[:25], "is ", "is "},
		{"at db://app:hunt", "at db://app:", "at db://app:"},
		{"write to ann", "write to ann", "write to "},
		{"pay 4111 1111 ", "pay 4111 1111 ", "pay "},
		{"surname: Lee ", "surname: Lee ", "surname: "},
	} {
		for cleaner, want := range map[*Cleaner]string{redactor(): c.redacted, fullCleaner(): c.masked} {
			if want == "" {
				want = c.text
			}
			var out strings.Builder
			s := cleaner.Stream(&out)
			_, err := io.WriteString(s, c.text)
			if whole := c.text[:strings.LastIndexByte(c.text, '\n')+1]; out.String() != whole {
				t.Errorf("before the flush, %q gave %q", c.text, out.String())
			}
			if testkit.Must(t, errors.Join(err, s.Flush())); out.String() != want {
				t.Errorf("%q gave %q, not %q", c.text, out.String(), want)
			}
		}
	}
}

func TestAnEndlessLineIsRedactedInBoundedMemory(t *testing.T) {
	piece := strings.Repeat("\xff\x00 binary ", 3001) + github + " " + secret + strings.Join(keyLines, `\n`)
	want := strings.Repeat(redactor().redact(piece), 120)
	var out strings.Builder
	s := redactor().Stream(&out)
	for range 120 {
		_, err := io.WriteString(s, piece)
		if testkit.Must(t, err); len(s.line) > maxLine {
			t.Fatalf("%d bytes are held", len(s.line))
		}
	}
	if testkit.Must(t, s.Close()); out.String() != want {
		t.Errorf("got %d bytes, not the %d expected", out.Len(), len(want))
	}
}

func TestNothingIsWrittenAfterAnError(t *testing.T) {
	var out strings.Builder
	s := fullCleaner().Stream(&out)
	_, first := io.WriteString(s, "fine\n"+strings.Repeat("[", 100)+"\"a\"\nmore\n")
	_, second := io.WriteString(s, "later\n")
	for _, err := range []error{first, second, s.Flush(), s.Close()} {
		if !errors.Is(err, errTooDeep) || out.String() != "fine\n" {
			t.Errorf("got %v after %q", err, out.String())
		}
	}
}

func TestMaskingRefusesAnEndlessLine(t *testing.T) {
	var out strings.Builder
	_, err := io.WriteString(fullCleaner().Stream(&out), strings.Repeat("a", maxBytes+2*maxLine))
	if !errors.Is(err, errTooLarge) || out.Len() > 0 {
		t.Errorf("got %v after %d bytes", err, out.Len())
	}
}
