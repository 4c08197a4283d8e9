package sandbox

import (
	"encoding/json"
	"fmt"
	"strings"
	"testing"

	"jig/engine/sys/store"
	"jig/engine/sys/testkit"
)

func TestStoredFormatsOpenWithNothingLost(t *testing.T) {
	for file, into := range map[string]any{
		"testdata/baseline-v1.json": &baseline{}, "testdata/baseline-held-v1.json": &baseline{},
		"testdata/baseline-witnessed-v1.json": &baseline{}, "testdata/found-v1.json": &findings{}, "testdata/receipt-v1.json": &receipt{},
	} {
		testkit.Must(t, store.ReadJSON(file, 1, into))
		again, err := json.Marshal(into)
		testkit.Must(t, err)
		same(t, string(again), strings.TrimSpace(testkit.Read(t, file)))
	}
}

func TestStoredClaimsOpenAndAnOlderBaselineClaimsEverything(t *testing.T) {
	b := &baseline{path: "testdata/baseline-witnessed-v1.json"}
	testkit.Must(t, store.ReadJSON(b.path, 1, b))
	c := b.readClaims()
	same(t, fmt.Sprint(c.in("/home/me"), c.configs), "[/home/me/.zshrc] map[/src/app/.git/config:{/src/app/.git/config [{core.editor ed}] [{core.editor vi}]}]")
	if older := (&baseline{path: "testdata/baseline-v1.json"}); !older.readClaims().covers("/home/me/.vimrc") {
		t.Error("an older command's changes would not be swept")
	}
}
