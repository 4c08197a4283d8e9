package mask

import (
	"encoding/json"
	"flag"
	"io"
	"math/rand/v2"
	"strings"
	"testing"
)

var mixes = flag.Int("mixes", 500, "how many random mixes to clean")

func FuzzClean(f *testing.F) {
	for _, seed := range []string{
		`{"user":{"name":"Ann Lee","phones":[4155550123]},"raw":"{\"dob\":1}","ip":"8.8.8.8"}`, "[\n{\n\"address\":\n[1,\"a\"]}]",
		"a=1&email=ann%40example.com password: x1y2 call 020 7946 0958", "id,surname\n1,\"Lee\"\n", "address:\n  - 1 High St\n",
		"Authorization: Bearer abc123def456 db://a:b1b2b3@c " + jwt, strings.Join(keyLines, "\n"), "\x1b[1m4111 1111 1111 1111\x1b[0m\r2001:db8::1",
	} {
		f.Add(seed, uint16(9), uint8(3))
	}
	cleaners := []*Cleaner{redactor(), fullCleaner()}
	f.Fuzz(func(t *testing.T, text string, place uint16, size uint8) {
		for _, c := range cleaners {
			if json.Valid([]byte(text)) {
				checkJSON(t, c, text)
			}
			checkText(t, c, text, int(place)%(len(text)+1), int(size)+1)
		}
	})
}

// checkText cleans a text as it is, and with secrets planted at cut.
func checkText(t *testing.T, c *Cleaner, text string, cut, chunk int) {
	token := "gh" + "s_" + strings.Repeat("Pl4nted", 6)
	for _, input := range []string{text, text[:cut] + " " + secret + " " + token + " " + text[cut:]} {
		if _, err := c.Text(input); err != nil {
			return
		}
		out := clean(t, c, input) + inChunks(t, c, input, chunk, true)
		if strings.Contains(out, secret) || strings.Contains(out, "Pl4nted") && !strings.Contains(text, "Pl4nted") {
			t.Errorf("%q became %q", input, out)
		}
	}
}

func checkJSON(t *testing.T, c *Cleaner, text string) {
	out, err := c.JSON([]byte(text))
	if err != nil {
		return
	}
	if again, err := c.JSON(out); string(again) != string(out) {
		t.Errorf("%q became %q, then %q (%v)", text, out, again, err)
	}
	// A line that is not UTF-8 is withheld, and a bare number is not known to be JSON.
	if streamed, _ := c.Text(text); oneOf(text[0], "{[") && !strings.Contains(streamed, unparseable) && !json.Valid([]byte(streamed)) {
		t.Errorf("as text, %q became %q", text, streamed)
	}
}

// BenchmarkClean gives the speed at two sizes, which is the same where the time is linear.
func BenchmarkClean(b *testing.B) {
	for _, input := range [][2]string{
		{"log", "2026-03-10T12:00:01.123Z INFO http: GET /v1/orders/8812?page=2 status=200 took=12.5ms peer=10.0.3.7 request_id=9f2c1e7a\n"},
		{"json", `{"time":"2026-03-10T12:00:01Z","level":"info","msg":"order placed","order":{"id":8812,"total":12.5},"region":"eu-west-1"}` + "\n"},
		{"personal", `{"time":"2026-03-10T12:00:01Z","msg":"order placed","email":"ann@example.com","ip":"203.0.113.9","total":12.5}` + "\n"},
		{"digits", "1 "}, {"groups", "1234 "}, {"ats", "a@"}, {"colons", "a:"}, {"pairs", "zip="}, {"names", "name: "}, {"quotes", `lat="\`},
		{"percents", "%25"}, {"brackets", `{"a" `}, {"prefixes", "sk-"}, {"jwts", "eyJ-"}, {"urls", "://a"}, {"colours", "\x1b[1m"},
		{"headers", "authorization: digest "}, {"markers", keyBegins}, {"lines", "\n"}, {"hex", "2001:"},
		{"assignments", "token="}, {"options", "--token "}, {"data", `"data":{"`},
		{"escapes", `a\_%3D`}, {"escaped lines", "%3D\n"}, {"backslashes", `\`}, {"values", `value="`}, {"salts", "_SALT='"}, {"commands", "mysql -p"},
		{"cookies", "cookie:sid="}, {"columns", "token,a\n"}, {"prose", "password for "},
	} {
		for name, size := range map[string]int{"256K": 256 << 10, "2M": 2 << 20} {
			text := []byte(strings.Repeat(input[1], size/len(input[1])))
			b.Run(input[0]+"/"+name, func(b *testing.B) {
				b.SetBytes(int64(len(text)))
				for b.Loop() {
					s := fullCleaner().Stream(io.Discard)
					_, _ = s.Write(text) // Close repeats its error
					if err := s.Close(); err != nil {
						b.Fatal(err)
					}
				}
			})
		}
	}
}

// The fuzzer is slow to spell a word, so this joins whole ones at random.
func TestAnyMixOfPiecesIsCleanedAlike(t *testing.T) {
	pieces := append(strings.Fields(`{ } [ ] " " \" ' : : = , ; | - + ( ) @ % %40 %25 \n \ # * / :// & ? . "name": "address": "phone": "card": "id":
		name user password token phone call card ssn iban dob lat contact address sip Authorization Bearer Basic Ann Lee a.co x 1 12 415 555 0123
		4111111111111111 4111 8.8.8.8 2001:db8::1 219-09-9999 GB82WEST12345698765432 abc123def456 true null --- é email#0a1b2c [redacted:jwt]
		\_ %3D \u0022 &quot; value key secret_id`),
		" ", " ", " ", ": ", "\n", "\n", "\n  ", "\r", "\t", "\x1b[1m", "\x1b", secret, github, jwt, keyBegins, keyEnds, random[:64], "AK"+"IA0123456789ABCDEF")
	r := rand.New(rand.NewPCG(1, 2))
	cleaners := []*Cleaner{redactor(), fullCleaner()}
	for range *mixes {
		var text strings.Builder
		for range r.IntN(14) {
			text.WriteString(pieces[r.IntN(len(pieces))])
		}
		for _, c := range cleaners {
			checkText(t, c, text.String(), r.IntN(text.Len()+1), 1)
			checkJSON(t, c, `{"a":`+quote(text.String())+`}`)
		}
	}
}
