package mask

import (
	"slices"
	"strings"
	"testing"
)

func TestASecretThatIsKnownByItsPlaceGoes(t *testing.T) {
	for _, form := range []string{
		"set -gx DEPLOY_TOKEN §", "ENV API_TOKEN §", "requirepass §", "create user a with password '§';", "CREATE USER a IDENTIFIED BY '§';", `storePassword "§"`,
		"DB_PASSWORD\t§", "| DB_PASS | § |", "│ API_TOKEN │ § │", "DB_PASSWORD:" + strings.Repeat(" ", 40) + "§", "API Key: §", "Your token is: §", "DB_PASS?=§",
		"mysql -u app -p§ shop", "mysqldump -uroot -p'§'", "redis-cli -a § ping", "sshpass -p § ssh a", "docker login -u ann -p § r.test",
		"< Set-Cookie: session=§; Path=/", "Cookie: a=1; JSESSIONID=§; b=2", "https://a.test/c?sv=1&sig=§", "https://a.test/b?X-Amz-Signature=§&a=1",
		"SECRET_KEY = b'§'", "password: &main §", "<password><![CDATA[§]]></password>", "PresharedKey = §",
		`<add value="§" key="ApiKey" />`, `{"value":"§","name":"DB_PASSWORD"}`, "<value>§</value><name>db.password</name>",
		"<name>db.password</name><value>§</value>", "<name>db.password</name>\n<value>§</value>", "\"db_password\": {\n  \"type\": \"string\",\n  \"value\": \"§\"",
		"gh secret set DEPLOY --body §", `gh secret set DEPLOY -b "§"`, "aws ssm put-parameter --name /db/password --value §", "ldapsearch -x -w § -b a",
		"sqlcmd -U sa -P §", "keytool -storepass §", "API_TOKEN_SALT=§", "Unseal Key 1: §", "**API key:** `§`", `process.env.API_KEY || "§";`,
		"A temporary password is generated for root@localhost: §", "name,password,role\nann,§,admin\n\nbob,7f3c9a1e52bd4e08",
		" id | api_key\n----+--------\n  1 | §\n  2 | §\n(2 rows)", "| token | id |\n+---+---+\n| § | 7f3c9a1e52bd4e08 |", "kind,secret\ntoken,§",
		`  ~ password = "§" -> "§"`, "Uid=a;Pwd={§};", `<db:Password type="plain">§</db:Password>`,
		"password: |\n  §\n", "const apiKey =\n  \"§\";\n", "<password>\n  §\n</password>", "<key>APIKey</key>\n<string>§</string>",
		"\"Name\": \"/prod/db/password\",\n\"Type\": \"SecureString\",\n\"Value\": \"§\",", "- key: API_TOKEN\n  value: §\n",
	} {
		text, want := strings.ReplaceAll(form, "§", random[:22]), strings.ReplaceAll(form, "§", redactedSecret)
		expectAll(t, redactor(), [][2]string{{text, want}})
		if got := inChunks(t, redactor(), text, 3, true); strings.Contains(got, random[3:9]) {
			t.Errorf("with pauses, %q became %q", text, got)
		}
	}
	expectAll(t, redactor(), [][2]string{
		{"secret_id     7f3c9a1e-52bd-4e08-b6a4-d91c03e7f5a2", "secret_id     " + redactedSecret},
		{`{"secret_id":"7f3c9a1e-52bd-4e08-b6a4-d91c03e7f5a2"}`, `{"secret_id":"` + redactedSecret + `"}`},
		{"https://" + random[:32] + ":" + random[3:35] + "@sentry.io/1", "https://" + random[:32] + ":" + redactedURL + "@sentry.io/1"},
		{"jdbc:oracle:thin:app/" + random[:16] + "@//db:1521/shop", "jdbc:oracle:thin:app/" + redactedURL + "@//db:1521/shop"},
		{"app:" + random[:16] + "@tcp(db:3306)/shop", "app:" + redactedURL + "@tcp(db:3306)/shop"},
		{"https://" + random[:32] + "@git.test/a.git", "https://" + redactedURL + "@git.test/a.git"},
	})
}

func TestWhatOnlyStandsInASecretsPlaceStays(t *testing.T) {
	var cases [][2]string
	for _, text := range []string{
		"  fix-token 3fa91c07d2b84e6f9a0c5d1e7b2f8a4c6e0d9b13 Mend it", "--- PASS TestP256x9zQ7kL2", "\tauthToken   ecdsaP256SigningToken", "ssh-add the key " + random[:24],
		"mkdir -p " + random[:18], "mysql -p shop2024x7q", "docker run -p 3306:3306 mysql", "root:root@tcp(db)/a", "jdbc:oracle:thin:scott/tiger@db", `ami = "a" -> "` + random[:22] + `"`, "https://ann@git.test/a", "/list?key=2024-01-05",
		`{"value":"` + random[:22] + `"},{"name":"DB_PASSWORD"}`, `<a value="` + random[:22] + `"/><a key="ApiKey"/>`, "salt: " + random[:22],
		"password_salt=" + random[:22], "gh pr create --body " + random[:22], "https://" + random[:32] + "@o1.ingest.sentry.io/1",
		`implementation "io.jsonwebtoken:jjwt-jackson:0.12.5"`, "ii  passwd  1:4.13+dfsg1-1+deb12u1", "KEY_RX_TX = C.NL80211_KEY_RX_TX",
		"Token: `urn:uuid:7f3c9a1e-52bd-4e08-b6a4-d91c03e7f5a2`", "socat -u UDP4-RECV:$ts1p,reuseaddr", `'pwd', 're_syntax'`,
		`f("Authorization", "WWW-Authenticate")`, "graph/badge.svg?token=" + random[:10], "<ds:X509Certificate>MIID\n" + random[:64] + "\n</ds:X509Certificate>",
		"1,token\n2," + random[:22], "credentials.with_quota_project('myproject-123')", "sort-key=" + random[:24], "Cookie: theme=" + random[:18], "token:\n  type: string\n", "const token =\n  hkdfExtractSHA256(a, b);\n",
		"- name: API_TOKEN\n  valueFrom: x\n- name: BUILD\n  value: " + random[:18] + "\n", "cache key: " + random[:24],
	} {
		cases = append(cases, [2]string{text})
	}
	expectAll(t, redactor(), cases)
}

func TestAChosenPasswordIsLearnedWhole(t *testing.T) {
	for form, value := range map[string]string{
		`DB_PASSWORD="§" # live`: "blue horse 22", "DB_PASSWORD='§'": `it"s2late\now`, "DB_PASSWORD = §": "sömmer2026x", "# old\rDB_PASSWORD=§\rA=1": "correcthorsebattery",
		"export A=1 DB_PASS=§;": "Blue!Horse", "machine a login b password §": "Summer2026x", "db:5432:*:app:§": "Summer2026x",
		"<id>a</id><password>§</password>": "Summer2026x", "set -gx DB_PASSWORD §": "Summer2026x", `DB="Server=db;Password=§;Pooling=true"`: "Summer2026x",
	} {
		if got := Learn([]string{strings.ReplaceAll(form, "§", value) + "\n"}, nil); !slices.Contains(got, value) {
			t.Errorf("%s: learned %q, want %q", form, got, value)
		}
	}
	const plain = "# the token expires2030 or so\nJWT_SECRET=development-secret-only\nAUTH=client_credentials_flow\nTOKEN=${OTHER_TOKEN}\nAUTH_BACKEND=DirectoryAuthenticator\nAUTH_REGION=us-east-1\n"
	if got := Learn([]string{plain}, nil); len(got) > 0 {
		t.Errorf("learned %q", got)
	}
}
