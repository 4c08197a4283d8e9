package mask

import (
	"bytes"
	"crypto/hmac"
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"errors"
	"strings"
	"testing"

	"jig/engine/sys/testkit"
)

func TestPersonalDataGoesFromText(t *testing.T) {
	expectAll(t, fullCleaner(), [][2]string{
		{"Ann <ann.o'neil+x@mail.example.co.uk>, josé@example.es.", "Ann <email#h>, email#h."},
		{"from 203.0.113.9:443 and [2001:db8::1]:80", "from ip#h:443 and [ip#h]:80"},
		{"+44 20 7946 0958 or +14155550123", "phone#h-0958 or phone#h-0123"},
		{"(415) 555-0123, 1-415-555-0123x12, 415.555.0123", "phone#h-0123, phone#h-0123, phone#h-0123"},
		{"Call me on 020 7946 0958.", "Call me on phone#h-0958."},
		{"06 12 34 56 78 (mobile)", "phone#h-5678 (mobile)"},
		{"(02) 5550 1234, fax: 415-555-0123x9", "phone#h-1234, fax: phone#h-0123"},
		{"ab12:1:2:3:4:5:6:7 fd00:1:2:3:4:5:6:7", "ip#h fd00:1:2:3:4:5:6:7"},
		{"Fax:\n030 1234567", "Fax:\nphone#h-4567"},
		{"4111 1111 1111 1111 12/30, 378282246310005", "card ****1111 12/30, card ****0005"},
		{"debit 900000000001", "debit card ****0001"},
		{"219-09-9999, social security 219099999", "[removed:government-id], social security [removed:government-id]"},
		{"GB82 WEST 1234 5698 7654 32 or de89370400440532013000", "[removed:bank-id] or [removed:bank-id]"},
		{"INVITE sip:4155550123@pbx.example.com;x", "INVITE personal#h;x"},
		{"GET /a?first_name=Ann+Lee&dob=1990-01-02&page=2", "GET /a?first_name=name#h&dob=[removed:birth-date]&page=2"},
		{"next=%2Fa%3Fto%3Dann%40example.com%26x a%252540example.com", "next=%2Fa%3Fto%3Demail#h%26x email#h"},
		{"x a%25252540example.com y", "x [removed:unparseable] y"},
		{`user=ann msg="hi" fullName="Ann Lee" password=troubadour ok=1`, `user=user#h msg="hi" fullName="name#h" password=[removed:credential] ok=1`},
		{`got {'last_name': 'Lee', 'n': 1}`, `got {'last_name': 'name#h', 'n': 1}`},
		{`body="{\"surname\":\"Lee\"}"`, `body="{\"surname\":\"name#h\"}"`},
		{`12:00 INFO {"customer":{"name":"ann"}} done`, `12:00 INFO {"customer":{"name":"name#h"}} done`},
		{`{"a":1,"street":"1 High St`, `{"a":1,"street":"[removed:address]`},
		{"a password=" + strings.Repeat("an", 200) + " b", "a password=[removed:credential] b"},
		{`{"author":"Ann Lee","location":[51.5073,-0.1277],"position":1.5}`, `{"author":"name#h","location":["[removed:geo]","[removed:geo]"],"position":1.5}`},
		{"Date of birth: 2 May 1990", "Date of birth: [removed:birth-date]"},
		{"to ann@\x1b[31mexample\x1b[0m.com\n\x1b[32mok\x1b[0m", "to email#h\n\x1b[32mok\x1b[0m"},
		{"a\n\xff\xfe\nb\x00\nc", "a\n[removed:unparseable]\n[removed:unparseable]\nc"},
	})
}

func TestWhatIsNobodysStays(t *testing.T) {
	var cases [][2]string
	for _, text := range []string{
		"550e8400-e29b-41d4-a716-446655440000 41111111-1111-1111-1111-111111111111 507f1f77bcf86cd799439011",
		"order_id=4111111111111111 SKU-415-555-0123 IMEI 490154203237518 00:1a:2b:3c:4d:5e", "took 4155550123 ns at 1700000000123",
		"10.0.0.1 192.168.1.9:80 127.0.0.1 100.64.0.1 fe80::2001:db8 ::1 255.255.255.0", "Chrome/120.0.6.1 version 1.2.3.4 1.3.6.1.4.1",
		"call at 2024-01-15 10:30:00 +0100", "git@github.com:a/b left-pad@1.0.0-rc.x icon@2x.png @scope/pkg", "@@ -1,7 +1,9 @@",
		"name: build", "address: 127.0.0.1:8080", "password: string;", "Unexpected token: }", "fix(cli): a thing", "lat=12ms PWD=/srv", "100% done",
		"secret = cfg.secret;", "token = next(lexer)", "not in type 'Login': expiry", "user=root",
		"name: Release Binaries", "--user=$who", "libx (1.2.5.1-2)", "Welcome user, come in\none, two, three", "add::face",
	} {
		cases = append(cases, [2]string{text})
	}
	expectAll(t, fullCleaner(), cases)
}

func TestFieldsAreKnownByTheirWords(t *testing.T) {
	for want, names := range map[string]string{
		"phone#h-0123": "phone homePhone PHONE_NUMBER phone2 faxNumber sms_number dialedNumber portedNumber callerId billing_tn did ani dnis cli btn fax mobile cell phoneHome",
		"personal#h":   "contact emergencyContact LoyaltyCode loyalty-code memberId",
		"name#h":       "firstName last_name customerName surname", "email#h": "email emailAddress",
		"[removed:address]": "address billing_address addressLine1 zip street", "[removed:geo]": "lat longitude",
		"[removed:birth-date]": "dob dateOfBirth", "[removed:government-id]": "ssn nationalId passportNumber taxID",
		"[removed:bank-id]": "iban accountNumber", "[removed:card-code]": "cvv2", "[removed:health]": "diagnosis allergies",
		"[removed:credential]": "password apiKey access_token clientSecret",
		"4155550123":           "phoneType phoneId userId orderNumber emailVerified didRun mobileApp companyName fileName name ipAddress nextPageToken microphone count",
	} {
		for name := range strings.FieldsSeq(names) {
			got, err := fullCleaner().JSON([]byte(`{"` + name + `":"4155550123"}`))
			if unhashed(string(got)) != `{"`+name+`":"`+want+`"}` {
				t.Errorf("%s should be %s: %s, %v", name, want, got, err)
			}
		}
	}
}

func TestJSONIsMaskedAlikeHoweverItArrives(t *testing.T) {
	const in = `{"id":"4111111111111111","name":"Ann Lee","user":"ann","phones":[4155550123,null],"company":{"name":"Blue Sky"},` +
		`"address":{"id":7,"type":"home","city":"Leeds","lines":["1 High St"]},"card":{"number":"4000 0000 0000 0001","brand":"visa"},` +
		`"contact":{"note":"hi"},"n":1.50,"ann@example.com":"caf\u00e9","raw":"{\"dob\":\"1990\"}","pods":[{"name":"api-0"},{"name":"Acme Ltd"}]}`
	const want = `{"id":"4111111111111111","name":"name#h","user":"user#h","phones":["phone#h-0123",null],"company":{"name":"Blue Sky"},` +
		`"address":{"id":7,"type":"home","city":"[removed:address]","lines":["[removed:address]"]},"card":{"number":"card ****0001","brand":"visa"},` +
		`"contact":{"note":"hi"},"n":1.50,"email#h":"caf\u00e9","raw":"{\"dob\":\"[removed:birth-date]\"}","pods":[{"name":"api-0"},{"name":"Acme Ltd"}]}`
	pretty := func(text string) string {
		var out bytes.Buffer
		testkit.Must(t, json.Indent(&out, []byte(text), "", "  "))
		return out.String()
	}
	if got, err := fullCleaner().JSON([]byte(in)); unhashed(string(got)) != want {
		t.Errorf("got %s, %v", got, err)
	}
	expectAll(t, fullCleaner(), [][2]string{{in + "\n" + in + "\n", want + "\n" + want + "\n"}, {pretty(in), pretty(want)}})
}

func TestYAMLAndTablesAreMaskedByField(t *testing.T) {
	expectAll(t, fullCleaner(), [][2]string{
		{"customer:\n  name: ann\n  address:\n    city: Leeds\n  phones:\n  - 5550123\n  plan: gold\nname: api\n",
			"customer:\n  name: name#h\n  address:\n    city: [removed:address]\n  phones:\n  - phone#h-0123\n  plan: gold\nname: api\n"},
		{"id,name,street,note\r\n1,Ann Lee,\"1 High St, Leeds\",ann@example.com\r\n2,a,b,c,d\r\n3,Bo,\"1\r\nLeeds\",x\r\n\r\na,b,c,d",
			"id,name,street,note\r\n1,name#h,\"[removed:address]\",email#h\r\n" + strings.Repeat(unparseable+"\r\n", 3) + "\r\na,b,c,d"},
		{" id | last_name\n----+----------\n  1 | Lee\n(1 row)\n", " id | last_name\n----+----------\n  1 | name#h\n(1 row)\n"},
		{"+---+\n| login |\n+---+\n| ann   |\n", "+---+\n| login |\n+---+\n| user#h   |\n"},
		{" dob \n-----\n 1990\n(1 row)\n", " dob \n-----\n [removed:birth-date]\n(1 row)\n"},
		{"-[ RECORD 1 ]--\nname | Ann\nplan | gold\n", "-[ RECORD 1 ]--\nname | name#h\nplan | gold\n"},
	})
}

func TestEqualValuesGetEqualHashesUnderOneKey(t *testing.T) {
	got := Placeholders(clean(t, fullCleaner(), `Ann@Example.com {"email":"ann@example.com","phone":4155550123} +1 (415) 555-0123 bo@example.com`))
	mac := hmac.New(sha256.New, []byte("a key for tests"))
	mac.Write([]byte("email\x00ann@example.com"))
	if len(got) != 3 || got[0] != "email#"+hex.EncodeToString(mac.Sum(nil))[:6] {
		t.Errorf("got %q", got)
	}
}

func TestTheKeyIsAskedForOnlyWhenNeeded(t *testing.T) {
	missing := errors.New("no key")
	c := New(Options{Personal: true, Key: func() ([]byte, error) { return nil, missing }})
	if _, err := c.Text("card 4111111111111111"); err != nil {
		t.Error(err)
	}
	if got, err := c.Text("a\nann@example.com"); got != "" || !errors.Is(err, missing) {
		t.Errorf("got %q, %v", got, err)
	}
}

func TestMaskingRefusesWhatIsPastALimit(t *testing.T) {
	nested := func(n int) string { return strings.Repeat("[", n) + strings.Repeat("]", n) }
	for text, want := range map[string]error{
		nested(maxDepth): nil, nested(maxDepth + 1): errTooDeep,
		"[" + strings.Repeat("0,", maxValues) + "0]": errTooMany, quote(strings.Repeat("a", maxBytes)): errTooLarge,
	} {
		_, asJSON := fullCleaner().JSON([]byte(text))
		_, asText := fullCleaner().Text(text)
		if !errors.Is(asJSON, want) || !errors.Is(asText, want) {
			t.Errorf("%.20s… gave %v and %v, not %v", text, asJSON, asText, want)
		}
	}
}

func TestAValueTakesTheNameThatStandsBesideOrRoundIt(t *testing.T) {
	expectAll(t, fullCleaner(), [][2]string{
		{`[{"Name":"given_name","Value":"Ida"},{"Name":"tier","Value":"Gold"}]`, `[{"Name":"given_name","Value":"name#h"},{"Name":"tier","Value":"Gold"}]`},
		{`{"username":{"S":"ida4"},"tier":{"S":"gold"}}`, `{"username":{"S":"user#h"},"tier":{"S":"gold"}}`},
		{`{"type":"phone","value":"08 123 4567"}`, `{"type":"phone","value":"phone#h-4567"}`},
		{`{"Key":"Name","Value":"Web"}`, ""},
		{`{"shipping_details":{"name":"ida berg"}}`, `{"shipping_details":{"name":"name#h"}}`},
		{"- name: SMTP_PASSWORD\n  value: open sesame\n- name: LEVEL\n  value: debug", "- name: SMTP_PASSWORD\n  value: [removed:credential]\n- name: LEVEL\n  value: debug"},
		{`<p:FullName lang="sv">Ida af Berg</p:FullName> <dob>1980-02-03</dob>`, `<p:FullName lang="sv">name#h</p:FullName> <dob>[removed:birth-date]</dob>`},
		{`<name>Apache Maven</name> List<Password> all = x`, ""},
		{`{"long":18.06871,"licenseNumber":"B12-33","backup_codes":["12-34"]}`, `{"long":"[removed:geo]","licenseNumber":"[removed:government-id]","backup_codes":["[removed:credential]"]}`},
		{`{"long":"a description"}`, ""},
	})
}

func TestAPhoneNumberIsToldFromAFigure(t *testing.T) {
	expectAll(t, fullCleaner(), [][2]string{
		{"Bitte anrufen: 040 7654321", "Bitte anrufen: phone#h-4321"},
		{"Merci de me joindre au 07 98 76 54 32.", "Merci de me joindre au phone#h-5432."},
		{"携帯は090-8765-4321まで", "携帯はphone#h-4321まで"},
		{"He is on 646 555 0142 today", "He is on phone#h-0142 today"},
		{"text 07700900777", "text phone#h-0777"},
		{"WhatsApp 0712 345678", "WhatsApp phone#h-5678"},
		{"sizes 256 512 1024 2048", ""},
		{"7654321 function calls", ""},
		{"the call read 7654321 bytes", ""},
		{"BenchmarkDial    2000000", ""},
		{`"GET /phone HTTP/2" 404 1532`, ""},
		{"Downloading rack 2.2.6.4 from 23.2.6.4", "Downloading rack 2.2.6.4 from ip#h"},
	})
}
