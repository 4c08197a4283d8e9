package guard

import (
	"encoding/json"
	"strings"
	"testing"

	"jig/app/e2e/rig"
	"jig/engine/sys/testkit"
)

func TestMaskCleansStdinAndStopsAtWhatItCannot(t *testing.T) {
	t.Parallel()
	m := rig.Bare(t)
	const record = `{"id":7,"email":"ada@example.com","cvv":123,"note":"key ` + rig.Planted + `"}` + "\n"
	first := m.Run(record, "mask")
	var got struct {
		ID               int
		Email, CVV, Note string
	}
	testkit.Must(t, json.Unmarshal(first.Stdout, &got))
	if got.ID != 7 || !strings.HasPrefix(got.Email, "email#") || got.CVV != "[removed:card-code]" || got.Note != "key [redacted:github]" {
		t.Errorf("got %s", first.Stdout)
	}

	second := m.Run(record+strings.Repeat("[", 100)+`"bob@example.com"`+"\n", "mask")
	testkit.Equal(t, "the exit code", second.Code, 1)
	testkit.Equal(t, "the output of a second run", second.Text(), first.Text())
	testkit.Contains(t, string(second.Stderr), "nested more than 64 deep")
}
