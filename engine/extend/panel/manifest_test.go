package panel

import (
	"fmt"
	"path/filepath"
	"reflect"
	"strings"
	"testing"
	"unicode/utf16"

	"jig/engine/sys/testkit"
)

const sample = `{
  "title": "Prüfung",
  "tools": {
    "prs": { "command": ["./prs"], "timeout": 20 }
  },
  "views": [
    { "kind": "table", "tool": "prs", "refresh": 30,
      "keys": [{ "key": "p", "run": "prs" }] }
  ]
}`

func load(t *testing.T, text string) (Manifest, error) {
	folder := t.TempDir()
	testkit.Write(t, filepath.Join(folder, ManifestName), text)
	return Load(folder)
}

func TestAMistakeNamesTheFileTheKeyAndTheFix(t *testing.T) {
	for _, c := range [][3]string{
		{`["./prs"]`, `"./prs --all"`, `:4: tools.prs.command: is "./prs --all"; write it like ["./tools/list", "--all"]`},
		{`["./prs"]`, `[]`, `:4: tools.prs.command: names no program`},
		{`["./prs"]`, `["./prs", 7]`, `:4: tools.prs.command[1]: is 7; write text`},
		{`"timeout"`, `"timout"`, `:4: tools.prs.timout: is not a key here; use one of command, timeout`},
		{`20`, `"20s"`, `:4: tools.prs.timeout: is "20s"; write a number of seconds`},
		{`20`, `20, "timeout": 5`, `:4: tools.prs.timeout: appears twice`},
		{`20 }`, `20 },`, `:5: is not valid JSON (invalid character '}' looking for beginning of object key string); remove the comma`},
		{`"table"`, `"chart"`, `:7: views[0].kind: is "chart"; write "table", "text" or "log"`},
		{`"table"`, `"log"`, `:7: views[0].refresh: does nothing in this log view`},
		{`"tool": "prs", `, ``, `:7: views[0].tool: is missing; name one of the tools: prs`},
		{`30`, `0`, `:7: views[0].refresh: is 0; write a number of seconds from 1`},
		{`"run": "prs"`, `"run": "pr"`, `:8: views[0].keys[0].run: is "pr"; name one of the tools: prs`},
		{`"p"`, `"q"`, `:8: views[0].keys[0].key: "q" is one of jig's own keys`},
		{`"p"`, `"ctrl+p"`, `:8: views[0].keys[0].key: is "ctrl+p"; write one character`},
		{`ü`, "\xfc", `:2: is not UTF-8`},
		{sample, ``, `: is missing or empty`},
		{sample, "```json\n" + sample, ":1: is not valid JSON (invalid character '`' looking for beginning of value); remove the Markdown fence"},
		{sample, `[]`, `:1: is []; write it like {`},
		{sample, strings.Repeat(" ", 1<<20), `: is larger than 512 KiB`},
	} {
		if _, err := load(t, strings.Replace(sample, c[0], c[1], 1)); !strings.Contains(fmt.Sprint(err), "/panel.json"+c[2]) {
			t.Errorf("with %.40s: got %v, want %s", c[1], err, c[2])
		}
	}
}

func TestAManifestReadsTheSameHoweverItWasSaved(t *testing.T) {
	want, err := load(t, sample)
	testkit.Must(t, err)
	wide := []byte{0xff, 0xfe}
	for _, unit := range utf16.Encode([]rune(sample)) {
		wide = append(wide, byte(unit), byte(unit>>8))
	}
	for _, text := range []string{"\ufeff" + strings.ReplaceAll(sample, "\n", "\r\n"), string(wide)} {
		if got, err := load(t, text); err != nil || !reflect.DeepEqual(got, want) {
			t.Errorf("got %+v, %v", got, err)
		}
	}
}

func TestNoDamageToAManifestPanics(t *testing.T) {
	folder := t.TempDir()
	for i := range sample {
		for _, text := range []string{sample[:i], sample[:i] + "null" + sample[i+1:]} {
			testkit.Write(t, filepath.Join(folder, ManifestName), text)
			if _, err := Load(folder); err != nil && !strings.HasPrefix(err.Error(), folder) {
				t.Errorf("%q: %v", text, err)
			}
		}
	}
}
