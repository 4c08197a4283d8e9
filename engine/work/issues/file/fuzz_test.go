package file

import (
	"slices"
	"strings"
	"testing"
)

func FuzzOnlyAFileThatSaysSoIsPlanned(f *testing.F) {
	f.Add([]byte("---\ntitle: 'A'\nlabels: [a, b]\n---\n# B\r\n**Status:** Planned | **Priority:** high\n## Depends on\n- [x](a%20b.md#c)\n```\nStatus: done\n```\n<!-- c -->"))
	f.Add([]byte("\xff\xfeA\x00\n\x00=\x00=\x00"))
	f.Fuzz(func(t *testing.T, data []byte) {
		text, err := decode(data)
		if err != nil {
			return
		}
		d := parse(text)
		if d.status == planned && !spells(letters(text), "statusplanned") {
			t.Error("it is planned")
		}
		if strings.Contains(d.title, "\n") || slices.Contains(d.labels, "") || slices.Contains(d.depends, "") || d.priority < 0 || d.priority > 4 {
			t.Errorf("got %+v", d)
		}
	})
}

// spells allows for comments between the letters.
func spells(text, word string) (found bool) {
	for _, letter := range word {
		if _, text, found = strings.Cut(text, string(letter)); !found {
			break
		}
	}
	return found
}
