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
		"Uid=a;Pwd={§};", `<db:Password type="plain">§</db:Password>`,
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
		{"app:" + random[:16] + "@tcp(db:3306)/shop", "app:" + redactedURL + "@tcp(db:3306)/shop"},
		{"https://" + random[:32] + "@git.test/a.git", "https://" + redactedURL + "@git.test/a.git"},
	})
}

func TestWhatOnlyStandsInASecretsPlaceStays(t *testing.T) {
	var cases [][2]string
	for _, text := range []string{
		"  fix-token 3fa91c07d2b84e6f9a0c5d1e7b2f8a4c6e0d9b13 Mend it", "--- PASS TestP256x9zQ7kL2", "\tauthToken   ecdsaP256SigningToken", "ssh-add the key " + random[:24],
		"mkdir -p " + random[:18], "mysql -p shop2024x7q", "docker run -p 3306:3306 mysql", "root:root@tcp(db)/a", "https://ann@git.test/a", "/list?key=2024-01-05",
		"sort-key=" + random[:24], "Cookie: theme=" + random[:18], "token:\n  type: string\n", "const token =\n  hkdfExtractSHA256(a, b);\n",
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
