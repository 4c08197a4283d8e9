package shell

import (
	"os"
	"path/filepath"
	"reflect"
	"slices"
	"strings"
	"testing"

	"jig/assets"
)

func TestBuiltInFilesAreValidAndNameEachProgramOnce(t *testing.T) {
	files, err := filepath.Glob("../../../assets/commands/*.toml")
	if n := len(slices.Collect(assets.Commands)); err != nil || len(files) != n {
		t.Fatalf("%d files are built in, want each of %v once (%v)", n, files, err)
	}
	owner := map[string]string{}
	for _, file := range files {
		data, _ := os.ReadFile(file)
		if err := CheckTable(file, data); err != nil {
			t.Fatal(err)
		}
		programs, _ := decode(data)
		for _, want := range programs {
			for name := range list(want.settings.get(keyName)).all() {
				if other, twice := owner[name]; twice {
					t.Errorf("%s is in both %s and %s", name, other, file)
				}
				owner[name] = file
				if got := builtIn.entry(strings.ToLower(name)); !reflect.DeepEqual(got, &want) {
					t.Errorf("%s: %s is not in the table as it is written", file, name)
				}
			}
		}
	}
	for _, word := range []string{"", "name", "remote-write", "push", "gi", "sh bash", `"`} {
		if builtIn.entry(word) != nil {
			t.Errorf("%q is taken for a program", word)
		}
	}
}

const acme = `
[[program]]
name = "acme"
does = "remote-write"
subcommands = 1
targets = "--env"

[[program.rule]]
when = ["status", "jobs list"]
does = "remote-read"
`

func TestUserFilesExtendTheTable(t *testing.T) {
	table := NewTable(map[string][]byte{
		"acme.toml": []byte("\ufeff" + strings.ReplaceAll(acme, "\n", "\r\n")),
		"git.toml":  []byte("[[program]]\nname = 'git'\n[[program.rule]]\nwhen = 'lg'\ndoes = 'read'\n"),
		"k.toml":    []byte("[[program]]\nname = ['kubectl']\ntargets = '--realm'\n"),
	})
	for line, want := range map[string]string{
		"acme jobs list":             "acme jobs: external read",
		"acme --env prod-eu restart": "acme restart: external write @prod-eu",
		"git lg":                     "git lg: read",
		"git push -f":                "git push --force: external write",
		"kubectl --realm r --context c delete pod": "kubectl delete: external write @r @c",
	} {
		parts, err := Parse(line, scope, table)
		if got := summary(parts); err != nil || got != want {
			t.Errorf("%s\n got %s (%v)\nwant %s", line, got, err, want)
		}
	}
}

func TestABrokenFileLoosensNothing(t *testing.T) {
	table := NewTable(map[string][]byte{"mine.toml": []byte(acme + "[[program]]\nname = 'git'\ndoes = 'read'\noops\n")})
	for _, line := range []string{"acme restart", "acme status", "git push"} {
		parts, _ := Parse(line, scope, table)
		if len(parts) != 1 || !strings.Contains(parts[0].Risk, "mine.toml") {
			t.Errorf("%s: got %+v, want a risk that names the file", line, parts)
		}
	}
	if parts, _ := Parse("git push", scope, table); !parts[0].External {
		t.Error("the built-in entry was lost")
	}
}

func TestCheckTableNamesTheLineAndTheFix(t *testing.T) {
	const start = "[[program]]\nname = 'x'\n"
	for data, want := range map[string]string{
		"name = 'x'":                                 "t.toml:1: \"name\" is outside any entry; put [[program]]",
		"\n[program]":                                "t.toml:2: unexpected section",
		"[[program.rule]]":                           "t.toml:1: unexpected section",
		"\n\n[[program]]\ndoes = 'read'":             "t.toml:3: this program has no name",
		start + "dose = 'read'":                      "t.toml:3: unknown key \"dose\"; use name,",
		start + "does = 'push'":                      "t.toml:3: does = \"push\" is not known; use one of: read,",
		start + "does = true":                        "t.toml:3: \"does\" has a value of the wrong type",
		start + "name = 'y'":                         "t.toml:3: \"name\" is set twice",
		start + "reads = 'first'":                    "t.toml:3: \"first\" cannot stand in \"reads\"",
		start + "runs = -1":                          "t.toml:3: runs = \"-1\" is not a count",
		start + "when = 'a'":                         "t.toml:3: \"when\" belongs to a rule",
		start + "risk = \"open\n":                    "t.toml:3: ",
		start + "[[program.rule]]\n[[program]]":      "t.toml:3: this rule matches nothing",
		start + "[[program.rule]]\nwhen = 'a | b'":   "t.toml:4: the pattern \"a | b\" has a stray",
		start + "[[program.rule]]\nwhen = ''":        "t.toml:4: a pattern is empty",
		start + "risk = " + strings.Repeat("[", 1e6): "t.toml:1: the file is too large",
	} {
		if err := CheckTable("t.toml", []byte(data)); err == nil || !strings.HasPrefix(err.Error(), want) {
			t.Errorf("%.60q\n got %v\nwant %s", data, err, want)
		}
	}
	if err := CheckTable("t.toml", nil); err != nil {
		t.Errorf("an empty file: %v", err)
	}
}

// A hook pays this once, at its first command line.
func BenchmarkDecodeBuiltInFiles(b *testing.B) {
	for b.Loop() {
		for text := range assets.Commands {
			(&Table{map[string]*program{}}).add("", []byte(text))
		}
	}
}
