package mask

import (
	"encoding/base64"
	"math/rand/v2"
	"strings"
	"testing"

	"jig/engine/sys/testkit"
)

// namedForms are the places where a secret has a name. § stands for it.
var namedForms = []string{
	"DB_PASSWORD=§", "+MAILER_API_KEY=§", "export STRIPE_KEY='§'", "  secret_key_base: §", `"Env": ["JWT_SECRET=§"]`, "PGPASSWORD=§ psql",
	"Server=db;User Id=app;Password=§;", "//registry.example.test/:_authToken=§", "> X-Api-Key: §", `{"clientSecret":"§","a":1}`,
	`{\"token\":\"§\"}`, `password = "§"`, `const apiKey: string = "§";`, `token := "§"`, `'secret' => '§',`, "<password>§</password>",
	`<add key="ApiKey" value="§" />`, `{"name":"DB_PASSWORD","value":"§"}`, `h.Set("X-Auth-Token", "§")`, `db.setPassword("§")`, "login --password § -v",
	"--api-key=§", "curl -u ann:§ x", "machine a login b password §", "https://a.test/x?access_token=§&b=1", "AccountKey=§;",
	"spring.datasource.password=§", "- name: DB_PASSWORD\n  value: §\n", "  12\tSESSION_SECRET=§",
}

func TestARandomValueWithASecretsNameGoes(t *testing.T) {
	var cases [][2]string
	for _, form := range namedForms {
		cases = append(cases, [2]string{strings.ReplaceAll(form, "§", random[:18]), strings.ReplaceAll(form, "§", redactedSecret)})
	}
	expectAll(t, redactor(), append(cases,
		[2]string{"DB_PASSWORD=k9;Xq&7(zR]w2\n", "DB_PASSWORD=" + redactedSecret + "\n"},
		[2]string{"HEROKU_API_KEY=7f3c9a1e-52bd-4e08-b6a4-d91c03e7f5a2", "HEROKU_API_KEY=" + redactedSecret},
		[2]string{"bot 7012345678:AA" + random[:33], "bot [redacted:telegram]"},
	))
	testkit.Equal(t, "a Terraform token", clean(t, redactor(), "is "+random[:14]+".atlasv1."+random[:67]+"."), "is [redacted:terraform].")
	got, err := redactor().JSON([]byte(`{"db":{"password":"` + random[:18] + `","id":"` + random[:18] + `"}}`))
	testkit.Must(t, err)
	testkit.Equal(t, "structured content", string(got), `{"db":{"password":"[redacted:secret]","id":"`+random[:18]+`"}}`)
}

func TestNearlyEveryGeneratedValueIsRecognised(t *testing.T) {
	const lower, upper, digits = "abcdefghijklmnopqrstuvwxyz", "ABCDEFGHIJKLMNOPQRSTUVWXYZ", "0123456789"
	r, c := rand.New(rand.NewPCG(3, 4)), redactor()
	for _, kind := range []struct {
		alphabet string
		length   int
	}{{lower + upper + digits, 16}, {lower + digits, 18}, {digits + "abcdef", 32}, {lower + upper + digits + "+/", 44}, {upper + digits, 20}} {
		const tries = 2000
		missed := 0
		for i := range tries {
			value := make([]byte, kind.length)
			for j := range value {
				value[j] = kind.alphabet[r.IntN(len(kind.alphabet))]
			}
			if strings.Contains(c.redact(strings.ReplaceAll(namedForms[i%len(namedForms)], "§", string(value))), string(value[2:])) {
				missed++
			}
		}
		if t.Logf("%d of %d characters: %d of %d missed", kind.length, len(kind.alphabet), missed, tries); missed > tries/100 {
			t.Fail()
		}
	}
}

func TestWhatOnlyHasASecretsNameStays(t *testing.T) {
	var cases [][2]string
	for _, text := range []string{
		"token = getToken(user)", "password: ${DB_PASSWORD}", "POSTGRES_PASSWORD=postgres", "secret_name: orders-db-login", "PASSWORD=password123",
		"apiKey: process.env.S3_API_KEY_V2,", "token = ecdsaP256SigningToken", "secret := hkdfExtractSHA256(a, b)", "password: hashedPassword2;",
		"SECRET_KEY=your-secret-key-here", "API_TOKEN=$(cat /run/t)", "PASSWORD_FILE=/run/secrets/db_pw_7f3c", "token: /var/run/k8s.io/x9z/token",
		"secret_id: " + random[:24], "publicKey: " + random[:32], "nextPageToken: " + random[:32], "key: " + random[:24], "max_tokens=1000000000",
		"password_hash: " + random[:32], "password: $2b$12$" + random[:53], "secret: op://dev/" + random[:20], "token: sha256:" + random[:40],
		`env = append(env, "PWD="+cmd.Dir)`, "this.auth = gaxGrpc.auth;", "KEY_LIFETIME_MS=1440*60*1e3,", `{token: "mdCodeBlock"}`, `createToken("HYPHENRANGE")`,
		"--password-stdin " + random[:20], "docker run -u 1000:1000 a", "the password requirements", "auth: ENC[AES256_GCM,data:" + random[:20] + "]",
		"data:\n  mode: prod\n  level: true\n  id: MDQ6VXNlcjE=\n", "- name: REGION\n  value: " + random[:18] + "\n",
		"-----BEGIN CERTIFICATE-----\n" + strings.Repeat(random[:64]+"\n", 9) + "-----END CERTIFICATE-----\n", strings.Repeat("0a1b2c3d", 8) + "\n",
	} {
		cases = append(cases, [2]string{text})
	}
	expectAll(t, redactor(), cases)
}

func TestAKubernetesSecretLosesItsData(t *testing.T) {
	fill := func(form string, gone bool) string {
		for _, plain := range []string{"admin", "hunter2", "\x8f\x01\xe3" + random[:21]} {
			value := base64.StdEncoding.EncodeToString([]byte(plain))
			if gone {
				value = redactedSecret
			}
			form = strings.Replace(form, "§", value, 1)
		}
		return form
	}
	var cases [][2]string
	for _, form := range []string{
		"apiVersion: v1\ndata:\n  username: §\n  db.conf: §\n  seed: §\nkind: Secret\nmetadata:\n  name: YWRtaW4=\n",
		"items:\n- data:\n    a: §\n    b: §\n  kind: Secret\n",
		"{\n    \"data\": {\n        \"a\": \"§\",\n        \"b\": \"§\"\n    },\n    \"kind\": \"Secret\"\n}\n",
		`      {"apiVersion":"v1","data":{"a":"§","b.c":"§"},"kind":"Secret"}`,
	} {
		cases = append(cases, [2]string{fill(form, false), fill(form, true)})
	}
	expectAll(t, redactor(), cases)
}

func TestAPrivateKeyGoesWhenTheReadStartsInsideIt(t *testing.T) {
	expectAll(t, redactor(), [][2]string{
		{strings.Join(keyLines[1:], "\n"), strings.Repeat(redactedKey+"\n", 3) + keyEnds},
		{"     7\t" + random[:70] + "\n     8\t" + random[3:73] + "\n", "     7\t" + redactedKey + "\n     8\t" + redactedKey + "\n"},
		{"7→" + random[:64] + "\r\n", "7→" + redactedKey + "\r\n"},
	})
}
