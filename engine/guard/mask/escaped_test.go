package mask

import (
	"math/rand/v2"
	"strings"
	"testing"
)

func TestAnEscapeHidesNoSecret(t *testing.T) {
	markdown := strings.NewReplacer("_", `\_`, "*", `\*`).Replace
	cases := [][2]string{
		{"see " + markdown(github) + ` and a\_b`, `see [redacted:github] and a\_b`},
		{quote(markdown(github)), `"[redacted:github]"`},
		{"a\n\x1b[1m" + markdown(github) + "\x1b[0m\nb", "a\n\x1b[1m[redacted:github]\x1b[0m\nb"},
		{"to=" + "db%3A%2F%2Fann%3A" + random[:12] + "%2B%40db.test", "to=db%3A%2F%2Fann%3A" + redactedURL + "%40db.test"},
		{`100% \* 5%3d &quot;a\_b&quot; \u0022`},
	}
	for _, form := range []string{
		`DB\_PASSWORD=§`, `{"a":"{\"password\":\"§\"}"}`, `"{\\\"password\\\":\\\"§\\\"}"`, `"{\u0022password\u0022:\u0022§\u0022}"`,
		"{&quot;password&quot;:&quot;§&quot;}", "/cb?next=%2Fa%3Faccess_token%3D§ HTTP/1.1", `"a\npass: §\nb"`,
	} {
		cases = append(cases, [2]string{strings.ReplaceAll(form, "§", random[:22]), strings.ReplaceAll(form, "§", redactedSecret)})
	}
	expectAll(t, redactor(), cases)
	many := strings.Repeat("a%3Db\n", 9000)
	if redactor().redact(many+markdown(github)+"\n"+many) != many+"[redacted:github]\n"+many {
		t.Error("a token stayed in a long text, or another line changed")
	}
	const known, withEscape = "blue_horse*22", `blue\_horse`
	expectAll(t, New(Options{Secrets: []string{known}}), [][2]string{{"is " + markdown(known) + ".", "is " + redactedSecret + "."}})
	expectAll(t, New(Options{Secrets: []string{withEscape}}), [][2]string{{"is " + withEscape + ".", "is " + redactedSecret + "."}})
}

func TestNearlyEveryWordPressKeyGoesWhole(t *testing.T) {
	const alphabet = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789!@#$%^&*()-_ []{}<>~`+=,.;:/?|"
	r, c, missed := rand.New(rand.NewPCG(5, 6)), redactor(), 0
	for i := range 1000 {
		value := make([]byte, 64)
		for j := range value {
			value[j] = alphabet[r.IntN(len(alphabet))]
		}
		form := []string{"define( 'AUTH_SALT',        '§' );", "define('LOGGED_IN_KEY', '§');"}[i%2]
		pair := [2]string{strings.Replace(form, "§", string(value), 1), strings.Replace(form, "§", redactedSecret, 1)}
		if i < 20 {
			expectAll(t, c, [][2]string{pair})
		} else if c.redact(pair[0]) != pair[1] {
			missed++
		}
	}
	if t.Logf("%d of 1000 missed", missed); missed > 10 {
		t.Fail()
	}
}
