package store_test

import (
	"os"
	"path/filepath"
	"testing"

	"jig/engine/sys/store"
	"jig/engine/sys/testkit"
)

func FuzzALineSurvivesWhateverCameBeforeIt(f *testing.F) {
	for _, seed := range []string{"", `{"Text":"a"}` + "\n", `{"Text":"torn`, "\x00\x00\n{", `"`} {
		f.Add([]byte(seed))
	}
	path := filepath.Join(f.TempDir(), "log")
	f.Fuzz(func(t *testing.T, before []byte) {
		type line struct{ Text string }
		var last line
		testkit.Must(t, os.WriteFile(path, before, 0o600))
		offset, err := store.Scan(path, 0, func(line) {})
		testkit.Must(t, err)
		testkit.Must(t, store.AppendReserving(path, line{"mine"}, 8192))
		offset, err = store.Scan(path, offset, func(l line) { last = l })
		if err != nil || last.Text != "mine" || int(offset) != len(testkit.Read(t, path)) {
			t.Errorf("read %+v up to %d: %v", last, offset, err)
		}
	})
}
