package mask

import (
	"encoding/base64"
	"encoding/hex"
	"errors"
	"fmt"
	"io"
	mathrand "math/rand/v2"
	"net/url"
	"os"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"jig/engine/sys/store"
	"jig/engine/sys/testkit"
)

func remembering(t testing.TB, values ...string) (store.Dirs, *Cleaner) {
	dirs := store.Dirs{State: t.TempDir()}
	for _, value := range values {
		testkit.Must(t, Remember(dirs, time.Now(), time.Hour, value))
	}
	return dirs, New(Options{FingerprintFile: FingerprintFile(dirs)})
}

func madeUp(r *mathrand.Rand, alphabet string, n int) string {
	value := make([]byte, n)
	for i := range value {
		value[i] = alphabet[r.IntN(len(alphabet))]
	}
	return string(value)
}

func TestARememberedValueIsRedactedAsAGivenOneIs(t *testing.T) {
	r := mathrand.New(mathrand.NewPCG(1, 2))
	values := []string{secret, `"quoted"value"`, "pässwörd-ünï", "first line of it\nsecond line of it"}
	for _, n := range []int{6, 7, 8, 11, 13, 19, 24, 31, 32, 33, 64, 200} {
		values = append(values, madeUp(r, random[:20]+"/+&?", n))
	}
	dirs, c := remembering(t, values...)
	given, stored := New(Options{Secrets: values}), testkit.Read(t, FingerprintFile(dirs))
	for _, value := range values {
		for _, form := range []string{
			value, quote(value), url.QueryEscape(value), hex.EncodeToString([]byte(value)), base64.StdEncoding.EncodeToString([]byte(value)),
			base64.URLEncoding.EncodeToString([]byte("a" + value)), base64.StdEncoding.EncodeToString([]byte("ann:x" + value + "tail")),
		} {
			for _, text := range []string{form, "it is <" + form + ">, and " + form + "\n", "(" + form[:3] + "\x1b[1m" + form[3:] + ")"} {
				want, _ := given.Text(text)
				if got := clean(t, c, text); got != want || !strings.Contains(got, redactedSecret) {
					t.Errorf("%q became %q, not %q", text, got, want)
				}
				if got := inChunks(t, c, text, 1, true); got != want {
					t.Errorf("with a pause after each byte, %q became %q, not %q", text, got, want)
				}
			}
			if strings.Contains(stored, form) {
				t.Errorf("the fingerprint file holds %q", form)
			}
		}
	}
}

func TestARememberedValueIsFoundAtAnyPlaceInALongWord(t *testing.T) {
	values := []string{random[:45], "two words"}
	_, c := remembering(t, values...)
	for n := range 2*stride + 2 {
		lead := strings.Repeat("-", n)
		if got, _ := c.Text(lead + values[0] + values[1] + "-"); got != lead+redactedSecret+redactedSecret+"-" {
			t.Fatalf("after %d bytes: %q", n, got)
		}
	}
}

func TestARememberedValueIsFoundInWrappedBase64AndHex(t *testing.T) {
	value := random[:45]
	_, c := remembering(t, value)
	padded := []byte(strings.Repeat("-", 40) + value + strings.Repeat("-", 70))
	for width, text := range map[int]string{76: base64.StdEncoding.EncodeToString(padded), 60: hex.EncodeToString(padded)} {
		var wrapped string
		for line := range slices.Chunk([]byte(text), width) {
			wrapped += string(line) + "\n"
		}
		if got, _ := c.Text(wrapped); strings.Count(got, redactedSecret) != 1 || len(got) > len(wrapped)-len(value)+len(redactedSecret) {
			t.Errorf("%s became\n%s", wrapped, got)
		}
	}
}

func TestARunningCleanerLearnsOfANewValue(t *testing.T) {
	dirs, c := remembering(t)
	var out strings.Builder
	s := c.Stream(&out)
	for _, value := range []string{"first-value", "other-value"} {
		_, _ = io.WriteString(s, value+" ")
		_, _ = io.WriteString(s, "\n")
		testkit.Must(t, Remember(dirs, time.Now(), time.Hour, value))
		_, _ = io.WriteString(s, value+"\n")
	}
	_, _ = io.WriteString(s, "Continue? ")
	testkit.Must(t, s.Flush())
	if want := "first-value \n[redacted:secret]\nother-value \n[redacted:secret]\nContinue? "; out.String() != want {
		t.Errorf("got %q", out.String())
	}
	testkit.Must(t, Remember(dirs, time.Now(), time.Hour, "12345678"))
	if got, _ := c.JSON([]byte(`{"a":[12345678,"first\u002dvalue"]}`)); string(got) != `{"a":["[redacted:secret]","[redacted:secret]"]}` {
		t.Errorf("got %s", got)
	}
}

func TestValuesRememberedAtOnceAreAllKept(t *testing.T) {
	dirs, c := remembering(t)
	var all sync.WaitGroup
	for i := range 8 {
		all.Go(func() {
			value := fmt.Sprint("value-number-", i)
			err := Remember(dirs, time.Now(), time.Hour, value)
			if got, _ := c.Text(value); err != nil || got != redactedSecret {
				t.Errorf("%s: %v", got, err)
			}
		})
	}
	all.Wait()
	if l, _ := readFingerprints(FingerprintFile(dirs)); len(l.Entries) != 8 {
		t.Errorf("%d entries", len(l.Entries))
	}
}

func TestTheLedgerIsBoundedAndExpires(t *testing.T) {
	dirs, c := remembering(t)
	now := time.Now()
	long := func(name string) (value string) {
		for i := range maxPrints/2 - 100 {
			value += fmt.Sprintf("%s-%04d\n", name, i)
		}
		return value
	}
	expect := func(want string) {
		t.Helper()
		if got, _ := c.Text("lasting-0001 passing-0001 newest-0001"); strings.ReplaceAll(got, redactedSecret, "x") != want {
			t.Errorf("got %q, want %q", got, want)
		}
	}
	testkit.Must(t, Remember(dirs, now, 9*time.Hour, long("lasting")))
	testkit.Must(t, Remember(dirs, now, 2*time.Hour, long("passing")))
	testkit.Must(t, Remember(dirs, now, time.Hour, long("newest")))
	expect("x passing-0001 x")
	testkit.Must(t, Remember(dirs, now.Add(2*time.Hour), 9*time.Hour, long("lasting")))
	testkit.Must(t, Forget(dirs, now.Add(10*time.Hour)))
	expect("x passing-0001 newest-0001")
	testkit.Must(t, Forget(dirs, now.Add(12*time.Hour)))
	if _, err := os.Stat(FingerprintFile(dirs)); err == nil {
		t.Error("the key outlived the last fingerprint")
	}
	if err := Remember(dirs, now, time.Hour, "short"); !errors.Is(err, ErrTooShort) {
		t.Errorf("a short value: %v", err)
	}
}

func TestADamagedLedgerWithholds(t *testing.T) {
	dirs, c := remembering(t, secret)
	good := testkit.Read(t, FingerprintFile(dirs))
	for _, text := range []string{"", `{"v":1}`, `{"v":2}`, strings.Replace(good, `"prints": "`, `"prints": "AAAA`, 1)} {
		testkit.Write(t, FingerprintFile(dirs), text)
		got, err := c.Text(secret)
		_, streamed := c.Stream(io.Discard).Write([]byte(secret))
		if got != "" || err == nil || streamed == nil || Remember(dirs, time.Now(), time.Hour, secret) == nil {
			t.Errorf("with %.20q: %q, %v, %v", text, got, err, streamed)
		}
	}
}

func TestAVersion1LedgerOpens(t *testing.T) {
	c := New(Options{FingerprintFile: "testdata/secrets-v1.json"})
	if got, err := c.Text("a made-up value, 61206d6164652d75702076616c7565"); got != redactedSecret+", "+redactedSecret {
		t.Errorf("got %q, %v", got, err)
	}
}

func BenchmarkRemembered(b *testing.B) {
	r := mathrand.New(mathrand.NewPCG(3, 4))
	const line = "2026-03-10T12:00:01.123Z INFO http: GET /v1/orders/8812?page=2 status=200 took=12.5ms peer=10.0.3.7 request_id=9f2c1e7a\n"
	texts := [][2]string{{"call", line}, {"log", strings.Repeat(line, 1<<13)}, {"blob", madeUp(r, random[:20], 1<<20)}}
	for _, n := range []int{0, 10, 250} {
		var values []string
		for range n {
			values = append(values, madeUp(r, random[:20], 12+r.IntN(50)))
		}
		dirs, _ := remembering(b, values...)
		for _, text := range texts {
			for name, personal := range map[string]bool{"redact": false, "mask": true} {
				b.Run(fmt.Sprintf("%d/%s/%s", n, text[0], name), func(b *testing.B) {
					b.SetBytes(int64(len(text[1])))
					for b.Loop() {
						_, err := New(Options{FingerprintFile: FingerprintFile(dirs), Personal: personal}).Text(text[1])
						testkit.Must(b, err)
					}
				})
			}
		}
	}
}
