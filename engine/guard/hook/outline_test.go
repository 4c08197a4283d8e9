package hook

import (
	"bytes"
	"encoding/json"
	"strings"
	"testing"
)

func FuzzAnOutlineOfJSONIsJSON(f *testing.F) {
	for pad := range 8 {
		f.Add(`{"a":"` + strings.Repeat("x", outlineString-pad) + strings.Repeat(`\u00e9\"\\`, 9) + `","b":1}`)
	}
	f.Add(`[` + strings.Repeat(`"]",`, 200) + `1]`)
	f.Add(strings.Repeat(`{"a":[`, 9) + `"}"` + strings.Repeat(`]}`, 9))
	f.Fuzz(func(t *testing.T, text string) {
		if got := outline(strings.NewReader(text)); json.Valid([]byte(text)) && !json.Valid(got) {
			t.Fatalf("got %s", got)
		}
	})
}

func TestAnOutlineKeepsWhatFollowsAHugeValue(t *testing.T) {
	for _, huge := range []string{
		`"` + strings.Repeat(`a\n`, 1<<20) + `"`, strings.Repeat("[", 1<<20) + strings.Repeat("]", 1<<20), "[" + strings.Repeat("1,", 1<<20) + "1]",
	} {
		got := outline(strings.NewReader(`{"result":` + huge + `,"event":"after"}`))
		if len(got) > 2*outlineString || !json.Valid(got) || !bytes.HasSuffix(got, []byte(`"event":"after"}`)) {
			t.Errorf("got %d bytes: %.200s", len(got), got)
		}
	}
}
