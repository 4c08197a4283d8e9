package setup

import (
	"reflect"
	"testing"

	"github.com/pelletier/go-toml/v2"
)

func FuzzChangingOneKeyOfTOMLLeavesTheOthers(f *testing.F) {
	for _, seed := range []string{"", "# a\n[ui]\nx = '''\n]'''  # b\n[[rules]]\ny = [1, \"]\"]\n", "ui = { x = 1 }\r\n", "ui.theme = \"light\"\nb.c = true"} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, text string) {
		var before, after map[string]any
		if toml.Unmarshal([]byte(text), &before) != nil {
			return
		}
		// What does not parse afterwards is refused by the caller.
		edited, err := setTOML(text, Change{Key: []string{"ui", "theme"}, Text: "dark"})
		if err != nil || toml.Unmarshal([]byte(edited), &after) != nil {
			return
		}
		for key, value := range before {
			was, _ := toml.Marshal(map[string]any{key: value})
			is, _ := toml.Marshal(map[string]any{key: after[key]})
			if sharedWords([]string{"ui"}, []string{key}) == 0 && !reflect.DeepEqual(was, is) {
				t.Errorf("%s became %s", was, is)
			}
		}
	})
}
