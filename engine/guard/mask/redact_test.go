package mask

import (
	"encoding/base64"
	"encoding/hex"
	"encoding/json"
	"fmt"
	"net/url"
	"slices"
	"strings"
	"testing"

	"jig/engine/sys/testkit"
	"jig/models"
)

func TestEveryProvidersTokenGoes(t *testing.T) {
	var cases [][2]string
	for _, format := range tokens {
		body := strings.Repeat(only(random+"0a1b2c", format.body), 9)[:format.least]
		cases = append(cases, [2]string{"KEY=" + format.prefix + body + ".", "KEY=[redacted:" + format.kind + "]."})
	}
	expectAll(t, redactor(), cases)
}

func TestSecretsGoWhereverTheyStand(t *testing.T) {
	basic := base64.StdEncoding.EncodeToString([]byte("ann:tr0ub4dor"))
	expectAll(t, redactor(), [][2]string{
		{`a\n` + github + `%20` + github, `a\n[redacted:github]%20[redacted:github]`},
		{"\x1b[31m" + github + "\x1b[0m", "\x1b[31m[redacted:github]\x1b[0m"},
		{"\x1b[01;31m\x1b[K" + github[:4] + "\x1b[m\x1b[K" + github[4:], "\x1b[01;31m\x1b[K[redacted:github]"},
		{"token\x1b[1m" + github, "token\x1b[1m[redacted:github]"},
		{"\xff\x00" + github + "\xfe", "\xff\x00[redacted:github]\xfe"},
		{"id_token=" + jwt + "&x", "id_token=[redacted:jwt]&x"},
		{"postgres://app:hunter2@db/x", "postgres://app:[redacted:url-password]@db/x"},
		{"redis://:p@ss:w0rd@cache:6379", "redis://:[redacted:url-password]@cache:6379"},
		{"jdbc:mysql://db/x?user=a&password=tr0ub4dor&ssl=1", "jdbc:mysql://db/x?user=a&password=[redacted:url-password]&ssl=1"},
		{"> Authorization: Bearer abc123def456\r\n", "> Authorization: Bearer [redacted:authorization]\r\n"},
		{"-H 'proxy-authorization: Basic " + basic + "'", "-H 'proxy-authorization: Basic [redacted:authorization]'"},
		{`map[Authorization:[token ` + random[:24] + `]]`, `map[Authorization:[token [redacted:authorization]]]`},
		{`{"Authorization": "` + random[:32] + `"}`, `{"Authorization": "[redacted:authorization]"}`},
		{"Authorization: AWS4-HMAC-SHA256 Credential=a/b, Signature=" + random[:64], "Authorization: AWS4-HMAC-SHA256 Credential=a/b, Signature=[redacted:authorization]"},
		{"sent Bearer " + random[:30], "sent Bearer [redacted:authorization]"},
		{"aws_secret_access_key = " + random[:40], "aws_secret_access_key = [redacted:aws]"},
		{"tls.key: " + base64.StdEncoding.EncodeToString([]byte(strings.Join(keyLines, "\n"))), "tls.key: [redacted:private-key]"},
	})
}

func TestOrdinaryCodeStays(t *testing.T) {
	var cases [][2]string
	for _, text := range []string{
		`password = "x"`, "Authorization: Bearer ${TOKEN}", "Authorization: Bearer $GITHUB_TOKEN", "Authorization: Bearer <token>",
		"Authorization: Bearer YOUR_API_KEY", `h.Set("Authorization", "Bearer "+token)`, `"Authorization": "Bearer test-token-1"`,
		"authorization = this.config.oauth2Authorization", "authorization: buildAuthorizationHeaderV2(request),", "Bearer authentication is required",
		"postgres://user:${PASS}@db", "postgres://user:password@localhost/x", "postgres://postgres:postgres@db", "https://%s:%s@%s",
		"https://a:{{ pw }}@b", "http://localhost:3000/@scope/x", "http://localhost:3000?to=a@b.example", "ssh://git@example.com:22/x",
		"const header = \"" + keyBegins + "\"\nconst footer = \"" + keyEnds + "\"\n",
		"if has(s, \"" + keyBegins + "\") {\n\treturn parseTraditionalOpenSSLPrivateKeyBlock(s)\n}\n",
		"-----BEGIN CERTIFICATE-----\n" + random[:64] + "\n", "gh" + "p_" + strings.Repeat("x", 36), "sk-ant-" + "your-own-key-goes-here-in-this-very-place",
		"task-runner-configuration-for-2024-builds", "sk-learn-is-a-library-for-python-3", "npm_config_registry", "hf_hub_download",
		`"integrity": "sha512-` + random[:86] + `=="`, "commit 0123456789abcdef0123456789abcdef01234567", "ann@example.com 8.8.8.8",
	} {
		cases = append(cases, [2]string{text})
	}
	expectAll(t, redactor(), cases)
}

func TestAKnownSecretGoesInEveryEncoding(t *testing.T) {
	quoted, _ := json.Marshal(secret)
	forms := []string{secret, string(quoted), url.QueryEscape(secret), url.PathEscape(secret), hex.EncodeToString([]byte(secret)), fmt.Sprintf("%X", secret)}
	for lead := range 3 {
		for _, encoding := range []*base64.Encoding{base64.StdEncoding, base64.RawURLEncoding} {
			forms = append(forms, encoding.EncodeToString([]byte("user:"[:lead]+secret)), encoding.EncodeToString([]byte("user:"[:lead]+secret+"\n")))
		}
	}
	for _, form := range forms {
		for _, got := range []string{clean(t, redactor(), "= "+form+" ="), inChunks(t, redactor(), "= "+form+" =", 1, true)} {
			if rest := strings.Replace(got, redactedSecret, "", 1); rest == got || len(rest) > 12 {
				t.Errorf("%q became %q", form, got)
			}
		}
	}
}

func TestAKnownSecretGoesFromWrappedBase64(t *testing.T) {
	for lead := range 60 {
		text := base64.StdEncoding.EncodeToString([]byte(strings.Repeat("-", lead) + secret + strings.Repeat("-", 60)))
		got := clean(t, redactor(), text[:76]+"\n"+text[76:]+"\n")
		for i := lead * 4 / 3; i+minPiece+1 < (lead+len(secret))*4/3; i++ {
			if strings.Contains(got, text[i:i+minPiece+1]) {
				t.Fatalf("after %d bytes, %q is left in %q", lead, text[i:i+minPiece+1], got)
			}
		}
	}
}

func TestKnownSecretsOfOddShapes(t *testing.T) {
	expectAll(t, New(Options{Secrets: []string{"", "true", "secret", "redacted", "first line\nsecond line"}}), [][2]string{
		{"true, secret", "true, [redacted:secret]"},
		{"first line\nsecond line\n", "[redacted:secret]\n[redacted:secret]\n"},
	})
}

func TestAPrivateKeyLosesItsBodyAndKeepsItsLines(t *testing.T) {
	gone := []string{keyBegins, redactedKey, redactedKey, redactedKey, keyEnds}
	var cases [][2]string
	for _, format := range []string{"%[2]s\n", "%[2]s\r\n", "%6d\t%s\n", "+%[2]s\n", "-%[2]s\n", "deploy/Keys/id_rsa:%d:%s\n", `%[2]s\n`, "%[2]s ", "\t\"%[2]s\\n\" +\n"} {
		var pair [2]string
		for i := range keyLines {
			pair[0] += fmt.Sprintf(format, i, keyLines[i])
			pair[1] += fmt.Sprintf(format, i, gone[i])
		}
		cases = append(cases, pair)
	}
	headers := keyBegins + "\nProc-Type: 4,ENCRYPTED\n\n"
	expectAll(t, redactor(), append(cases,
		[2]string{strings.Join(keyLines[:3], "\n") + "\ndone\nok\n\n" + random[:60], strings.Join(gone[:3], "\n") + "\ndone\nok\n\n" + random[:60]},
		[2]string{headers + random[:64], headers + redactedKey},
	))
}

func TestRedactedJSONKeepsItsOtherBytes(t *testing.T) {
	c := New(Options{Secrets: []string{"31415926"}})
	hidden := strings.Replace(github, "_", `\u005f`, 1)
	in := `{"z": 1.50, "a":"caf\u00e9 \/", "t":["` + hidden + `"], "pin":31415926, "h":{"authorization":"Bearer abc123def456"},` +
		"\n" + `"k":` + quote(strings.Join(keyLines, "\n")) + `}`
	want := `{"z": 1.50, "a":"caf\u00e9 \/", "t":["[redacted:github]"], "pin":"[redacted:secret]", "h":{"authorization":"Bearer [redacted:authorization]"},` +
		"\n" + `"k":` + quote(keyBegins+strings.Repeat("\n"+redactedKey, 3)+"\n"+keyEnds) + `}`
	got, err := c.Result(models.Result{Texts: []string{"", github}, Data: []byte(in), Images: 2})
	testkit.Must(t, err)
	if string(got.Data) != want || !slices.Equal(got.Texts, []string{"", "[redacted:github]"}) || got.Images != 2 {
		t.Errorf("got %q, %d and\n%s", got.Texts, got.Images, got.Data)
	}
	if got, err := c.Result(models.Result{Texts: []string{"a"}, Data: []byte(`{"a":`)}); err == nil || got.Texts != nil {
		t.Errorf("broken JSON gave %v, %v", got, err)
	}
}

func TestPlaceholdersAreOnlyJigsOwn(t *testing.T) {
	own := []string{"[redacted:github]", "[removed:birth-date]", "email#0a1b2c", "phone#0a1b2c-1234", "card ****4242"}
	if got := Placeholders("x = '" + strings.Join(append(own, own[0]), "', '")); !slices.Equal(got, own) {
		t.Errorf("got %q", got)
	}
	code := `"[redacted]" "[redacted:" + kind + "]" [redacted:%s] [removed:3] a[removed:end] color#a1b2c3 tooltip#a1b2c3 docs/user#facade name#1234567 card ****`
	if got := Placeholders(code); got != nil {
		t.Errorf("found %q in code", got)
	}
}
