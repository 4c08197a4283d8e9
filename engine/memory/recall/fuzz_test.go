package recall

import (
	"os"
	"path/filepath"
	"testing"

	"jig/engine/sys/testkit"
)

func FuzzACacheThatDecodesCanBeSavedAndReadAgain(f *testing.F) {
	f.Add([]byte("\x02\x01a\x02bc\x01\x05ENG-1\x09\x09\x09\x00\x01\x01"))
	f.Add([]byte("\xff\xff\xff\xff\x0f"))
	path := filepath.Join(f.TempDir(), "cache")
	f.Fuzz(func(t *testing.T, packed []byte) {
		var words, later dictionary
		entries, ok := decode(packed, true, &words)
		if !ok {
			return
		}
		testkit.Must(t, save(path, entries, &words))
		data, _ := os.ReadFile(path)
		again, _ := decode(unwrap(data), true, &later)
		for key, e := range entries {
			if again[key] == nil || len(again[key].uses) != len(e.uses) || again[key].stamp != e.stamp {
				t.Fatalf("%+v became %+v", e, again[key])
			}
			for i, u := range again[key].uses {
				if was, is := words.terms[e.uses[i].id()], later.terms[u.id()]; was != is {
					t.Errorf("the term %q became %q", was, is)
				}
			}
		}
	})
}
