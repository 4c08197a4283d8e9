package rawjson_test

import (
	"bytes"
	"encoding/json"
	"math/rand/v2"
	"reflect"
	"strings"
	"testing"

	"jig/engine/sys/rawjson"
	"jig/engine/sys/testkit"
)

func pick(r *rand.Rand, choices ...string) string { return choices[r.IntN(len(choices))] }

func anyString(r *rand.Rand) string {
	text := `"`
	for range r.IntN(6) {
		text += pick(r, "a", "é", "😀", "\xff", "\xe2\x82", " ", ",", ":", "]", "{", `\"`, `\\`, `\/`, `\b`, `\f`, `\n`, `\r`, `\t`,
			`\u0000`, `\u0061`, `\uFFFD`, `\ud83d`, `\ude00`, "u")
	}
	return text + `"`
}

func anyValue(r *rand.Rand, depth int) string {
	space := func() string { return pick(r, "", "", " ", "\r\n\t") }
	kind := r.IntN(4)
	if depth == 0 || kind < 2 {
		return pick(r, anyString(r), anyString(r), "0", "-1.5e+3", "true", "false", "null")
	}
	var members []string
	for range r.IntN(4) {
		key := ""
		if kind == 2 {
			key = pick(r, `"a"`, `"\u0061"`, anyString(r)) + space() + ":"
		}
		members = append(members, space()+key+space()+anyValue(r, depth-1)+space())
	}
	return "{["[kind-2:kind-1] + strings.Join(members, ",") + space() + "}]"[kind-2:kind-1]
}

func decoded(t *testing.T, v rawjson.Value) (tree any) {
	t.Helper()
	if v != nil {
		testkit.Must(t, json.Unmarshal(v, &tree))
	}
	return tree
}

// shout changes each string that is not a key.
func shout(_ string, v rawjson.Value) rawjson.Value {
	if v.IsString() {
		return rawjson.Quote(v.Text() + "!")
	}
	return v.Edit(shout)
}

func TestAnyValueIsReadAndChangedAsEncodingJSONWould(t *testing.T) {
	r := rand.New(rand.NewPCG(1, 2))
	for range 5000 {
		text := anyValue(r, 3)
		v := rawjson.Value(text)
		same := func(what string, got, want any) {
			if !reflect.DeepEqual(got, want) {
				t.Fatalf("%s of %q: got %q, want %q", what, text, got, want)
			}
		}
		patch, tokens := rawjson.Patch{Of: v}, json.NewDecoder(strings.NewReader(text))
		for at, token := range v.Tokens() {
			if token[0] == ':' {
				continue
			}
			want, err := tokens.Token()
			testkit.Must(t, err)
			same("a token's end", at+len(token), int(tokens.InputOffset()))
			if !token.IsString() {
				continue
			}
			same("a text", token.Text(), want)
			if !bytes.HasPrefix(bytes.TrimSpace(v[at+len(token):]), []byte(":")) {
				patch.Replace(at, token, token.Text()+"!")
			}
		}
		same("a patch and an edit", decoded(t, patch.Value()), decoded(t, shout("", v)))

		object, ok := decoded(t, v).(map[string]any)
		if !ok {
			object = map[string]any{}
		}
		same("Get", decoded(t, v.Get("a")), object["a"])
		object["a"] = true
		same("With", decoded(t, v.With("a", rawjson.Value("true"))), object)
		delete(object, "a")
		same("With nil", decoded(t, v.With("a", nil)), object)
		same("the original", string(v), text)
	}
}

func TestWhatDoesNotChangeIsNotCopied(t *testing.T) {
	data := []byte(`{"rows":[` + strings.Repeat("[1, 2],", 1000) + `null]}`)
	var keep func(string, rawjson.Value) rawjson.Value
	keep = func(_ string, v rawjson.Value) rawjson.Value { return v.Edit(keep) }
	var fields struct{ Rows rawjson.Value }
	testkit.Must(t, json.Unmarshal(data, &fields))
	if edited := keep("", fields.Rows); &edited[0] != &data[len(`{"rows":`)] {
		t.Error("the rows were copied")
	}
}

func TestAStringTakesNoOtherValue(t *testing.T) {
	var s rawjson.String
	if err := json.Unmarshal([]byte(`"a\n"`), &s); err != nil || s != "a\n" {
		t.Errorf("got %q, %v", s, err)
	}
	if json.Unmarshal([]byte(`["a"]`), &s) == nil {
		t.Error("a list was taken for a string")
	}
}

func TestMain(m *testing.M) { testkit.Main(m) }
