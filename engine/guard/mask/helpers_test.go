package mask

import (
	"strings"
	"testing"

	"jig/engine/sys/testkit"
)

// Tokens are put together here, so that no scanner takes this folder for a leak.
var (
	random    = strings.Repeat("q7Zk2"+"Lm9Xw"+"4Rt8B"+"v3Ny6", 6)
	github    = "gh" + "p_" + random[:36]
	jwt       = "ey" + "JhbGciOiJIUzI1NiJ9." + "ey" + "JzdWIiOiIxMjMifQ." + random[:43]
	secret    = "c0rrect/horse+battery &staple?>"
	keyBegins = "-----BEGIN RSA PRIV" + "ATE KEY-----"
	keyEnds   = "-----END RSA PRIV" + "ATE KEY-----"
	keyLines  = []string{keyBegins, random[:64], "+/" + random[3:65], "Zm9vYg==", keyEnds}
)

func redactor() *Cleaner { return New(Options{Secrets: []string{secret}}) }

func fullCleaner() *Cleaner {
	return New(Options{Secrets: []string{secret}, Personal: true, Fields: []string{"loyalty_code", "Member ID"},
		Key: func() ([]byte, error) { return []byte("a key for tests"), nil }})
}

// clean also checks what holds for every text: cleaning it again, or a byte at a time, makes no difference.
func clean(t *testing.T, c *Cleaner, text string) string {
	t.Helper()
	out, err := c.Text(text)
	testkit.Must(t, err)
	if again, err := c.Text(out); again != out {
		t.Errorf("cleaning %q again gave (%v)\n%q, not\n%q", text, err, again, out)
	}
	if streamed := inChunks(t, c, text, 1, false); streamed != out {
		t.Errorf("streaming %q gave\n%q, not\n%q", text, streamed, out)
	}
	return out
}

func inChunks(t *testing.T, c *Cleaner, text string, size int, pause bool) string {
	t.Helper()
	var out strings.Builder
	s := c.Stream(&out)
	for ; text != ""; text = text[min(size, len(text)):] {
		_, err := s.Write([]byte(upTo(text, size)))
		testkit.Must(t, err)
		if pause {
			testkit.Must(t, s.Flush())
		}
	}
	testkit.Must(t, s.Close())
	return out.String()
}

// unhashed writes each hash as h.
func unhashed(text string) string {
	for _, p := range Placeholders(text) {
		if kind, rest, ok := strings.Cut(p, "#"); ok {
			text = strings.ReplaceAll(text, p, kind+"#h"+rest[hashDigits:])
		}
	}
	return text
}

// expectAll takes texts and what they become. An empty want means no change.
func expectAll(t *testing.T, c *Cleaner, cases [][2]string) {
	t.Helper()
	for _, pair := range cases {
		text, want := pair[0], pair[1]
		if want == "" {
			want = text
		}
		if got := unhashed(clean(t, c, text)); got != want {
			t.Errorf("%q became\n%q, not\n%q", text, got, want)
		}
		if paused := unhashed(inChunks(t, c, text, 1, true)); paused != want {
			t.Errorf("with a pause after each byte, %q became\n%q, not\n%q", text, paused, want)
		}
	}
}
