package sandbox

import (
	"encoding/json"
	"strings"
	"testing"

	"jig/engine/sys/store"
	"jig/engine/sys/testkit"
)

func TestStoredFormatsOpenWithNothingLost(t *testing.T) {
	for file, into := range map[string]any{
		"testdata/baseline-v1.json": &baseline{}, "testdata/baseline-held-v1.json": &baseline{},
		"testdata/found-v1.json": &findings{}, "testdata/receipt-v1.json": &receipt{},
	} {
		testkit.Must(t, store.ReadJSON(file, 1, into))
		again, err := json.Marshal(into)
		testkit.Must(t, err)
		same(t, string(again), strings.TrimSpace(testkit.Read(t, file)))
	}
}
