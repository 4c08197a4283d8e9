package setup

import (
	"context"
	"encoding/json"
	"errors"
	"io"
	"math/rand/v2"
	"os"
	"path/filepath"
	"reflect"
	"strings"
	"testing"

	"github.com/pelletier/go-toml/v2"

	"jig/config"
	"jig/engine/sys/testkit"
	"jig/models"
)

// script is a person who gives fixed answers, and then goes away.
type script struct {
	answers []string
	heard   strings.Builder
	// before, if set, is called ahead of the last answer.
	before func()
}

func (s *script) Say(text string) { s.heard.WriteString(text + "\n") }

func (s *script) Ask(_ context.Context, prompt string) (answer string, err error) {
	s.Say(prompt)
	if len(s.answers) == 0 {
		return "", io.EOF
	}
	if answer, s.answers = s.answers[0], s.answers[1:]; len(s.answers) == 0 && s.before != nil {
		s.before()
	}
	return answer, nil
}

func lay(t *testing.T, files map[string]string) string {
	dir := t.TempDir()
	for name, text := range files {
		testkit.Write(t, filepath.Join(dir, name), text)
	}
	return dir
}

func filesIn(t *testing.T, dir string) map[string]string {
	all := map[string]string{}
	entries, _ := os.ReadDir(dir)
	for _, entry := range entries {
		name := entry.Name()
		if strings.HasSuffix(name, ".bak") {
			name = "backup"
		}
		all[name] = testkit.Read(t, filepath.Join(dir, entry.Name()))
	}
	return all
}

func TestAChangeLeavesEveryOtherByte(t *testing.T) {
	key := Change{Key: []string{"issues", "linear_key"}, Text: "env:K"}
	answer := Change{Key: []string{"answers", "acme", "token"}, Text: `a"b`}
	backends := Change{Key: []string{"secrets", "backends"}, Have: []string{"pass"}, Add: []string{"env"}}
	for _, c := range []struct {
		change        Change
		before, after string
	}{
		{key, "", "[issues]\nlinear_key = \"env:K\"\n"},
		{key, "# mine\n[ui]\ntheme = 'dark'", "# mine\n[ui]\ntheme = 'dark'\n\n[issues]\nlinear_key = \"env:K\"\n"},
		{key, "[issues] # ours\n\n# next\n[ui]\n", "[issues] # ours\nlinear_key = \"env:K\"\n\n# next\n[ui]\n"},
		{key, "[Issues]\r\nlinearKey  =  'pass:a#b'  # old\r\n", "[Issues]\r\nlinearKey  =  \"env:K\"  # old\r\n"},
		{key, "[issues]\r\nteam = 'A'\r\n", "[issues]\r\nteam = 'A'\r\nlinear_key = \"env:K\"\r\n"},
		{key, "[issues]\nauto_spawn_labels = [\n 'a]', # it's\n]\n[ui]\n", "[issues]\nauto_spawn_labels = [\n 'a]', # it's\n]\nlinear_key = \"env:K\"\n[ui]\n"},
		{key, "issues.team = 'A'\n[ui]\n", "issues.team = 'A'\nissues.linear_key = \"env:K\"\n[ui]\n"},
		{key, "issues = {team = 'A'} # x\n", "issues = { team = 'A', linear_key = \"env:K\" } # x\n"},
		{key, "issues = { linear_key = 'pass:a', team = 'A' }\n", "issues = { linear_key = \"env:K\", team = 'A' }\n"},
		{key, "[worktree]\non_create = '''\n[issues]\n'''\n", "[worktree]\non_create = '''\n[issues]\n'''\n\n[issues]\nlinear_key = \"env:K\"\n"},
		{answer, "[Answers.other]\ntoken = 'x'\n", "[Answers.other]\ntoken = 'x'\n\n[Answers.acme]\ntoken = \"a\\\"b\"\n"},
		{answer, "[answers]\nacme.to_ken = 'x'\nb.c = 'y'\n", "[answers]\nacme.to_ken = 'x'\nacme.token = \"a\\\"b\"\nb.c = 'y'\n"},
		{answer, "answers = { acme = {} }\n", "answers = { acme = { token = \"a\\\"b\" } }\n"},
		{backends, "[secrets.pass]\nunlock_at_start = true\n", "[secrets.pass]\nunlock_at_start = true\n\n[secrets]\nbackends = [\"pass\", \"env\"]\n"},
		{backends, "[secrets]\nbackends = [\n  'pass', # mine\n]\n", "[secrets]\nbackends = [\n  'pass', \"env\", # mine\n]\n"},
		{backends, "[secrets]\nbackends = []\n", "[secrets]\nbackends = [\"env\"]\n"},
	} {
		if got, err := setTOML(c.before, c.change); err != nil || got != c.after {
			t.Errorf("%s in %q:\n got %q, %v\nwant %q", c.change, c.before, got, err, c.after)
		}
	}
}

// Whatever way a file opens its tables, another parser must then read what it held, and the new key.
func TestAChangeAddsOnlyItsKey(t *testing.T) {
	lines := []string{
		"# [answers.acme]", "", "[answers]", "[answers.acme]", "[ answers . other ]", "[ui]", "[[rules]]", "acme.a = 'x'", "answers.acme.b = 1",
		"answers.other.c = true # }", `token = """a"""" # "`, "acme = { d = [1, [2]], e = { f = '}' } }", "answers = { other = { g = 1979-05-27 07:32:00Z } }",
		"h = [\n'#', # ]\n]", "i = '''\n[answers]\n'''", "other = {}",
	}
	random, valid := rand.New(rand.NewPCG(1, 2)), 0
	for range 3000 {
		var text string
		for range random.IntN(6) {
			text += lines[random.IntN(len(lines))] + "\n"
		}
		want := map[string]any{}
		if toml.Unmarshal([]byte(text), &want) != nil {
			continue
		}
		valid++
		table := want
		for _, word := range []string{"answers", "acme"} {
			if inner, _ := table[word].(map[string]any); inner == nil {
				table[word] = map[string]any{}
			}
			table = table[word].(map[string]any)
		}
		table["token"] = "new"
		edited, err := setTOML(text, Change{Key: []string{"answers", "acme", "token"}, Text: "new"})
		got := map[string]any{}
		err = errors.Join(err, toml.Unmarshal([]byte(edited), &got))
		gotJSON, _ := json.Marshal(got)
		if wantJSON, _ := json.Marshal(want); err != nil || string(gotJSON) != string(wantJSON) {
			t.Fatalf("%q became %q: %v", text, edited, err)
		}
	}
	if valid < 1000 {
		t.Errorf("only %d files were valid", valid)
	}
}

func TestEachSectionIsWrittenWhereItIs(t *testing.T) {
	const asJSON = `{"ui":{"theme":"dark"},"Issues":{"linearKey":"pass:old","team":"A"}}`
	const edited = "{\n  \"ui\": {\n    \"theme\": \"dark\"\n  },\n  \"Issues\": {\n    \"linearKey\": \"pass:new\",\n    \"team\": \"A\"\n  }"
	for name, c := range map[string]struct {
		before, after map[string]string
		answers       []string
	}{
		"only JSON": {
			map[string]string{config.UserJSON: asJSON},
			map[string]string{config.UserJSON: edited + ",\n  \"notify\": {\n    \"webhook\": \"pass:hook\"\n  }\n}\n", "backup": asJSON},
			[]string{"pass:new", "pass:hook", "y"},
		},
		"both": {
			map[string]string{config.UserJSON: asJSON, config.UserTOML: "# mine\n"},
			map[string]string{config.UserJSON: edited + "\n}\n", config.UserTOML: "# mine\n", "backup": asJSON},
			[]string{"pass:new", "", "y"},
		},
		"a byte order mark, and a backend to enable": {
			map[string]string{config.UserTOML: "\ufeff# mine\n"},
			map[string]string{config.UserTOML: "\ufeff# mine\n\n[notify]\nwebhook = \"env:HOOK\"\n\n[secrets]\nbackends = [\"pass\", \"env\"]\n", "backup": "\ufeff# mine\n"},
			[]string{"", " env:HOOK\r\n", "YES"},
		},
	} {
		dir := lay(t, c.before)
		if err := (Setup{Dir: dir}).Run(t.Context(), &script{answers: c.answers}); err != nil || !reflect.DeepEqual(filesIn(t, dir), c.after) {
			t.Errorf("%s: %v\n got %q\nwant %q", name, err, filesIn(t, dir), c.after)
		}
	}
}

func TestNothingIsWrittenWithoutAGoodPlanAndAYes(t *testing.T) {
	for _, c := range []struct {
		toml, want string
		answers    []string
	}{
		{"", "cancelled", nil},
		{"", "cancelled", []string{"pass:a", ""}},
		{"", "cancelled", []string{"pass:a", "", "n"}},
		{"", "cancelled", []string{"pass:a", "", "maybe", ""}},
		{"[issues\n", "config.toml:1: is not valid TOML", nil},
		{"\xff\xfe#\x00", "save it as UTF-8", nil},
		{"[issues]\nteem = 'A'\n", "did you mean team?", []string{"pass:a", "", "y"}},
		{"issues = 3\n", "jig would not use it", []string{"pass:a", "", "y"}},
	} {
		dir := lay(t, map[string]string{config.UserTOML: c.toml})
		err := Setup{Dir: dir}.Run(t.Context(), &script{answers: c.answers})
		if err == nil || !strings.Contains(err.Error(), c.want) || !reflect.DeepEqual(filesIn(t, dir), map[string]string{config.UserTOML: c.toml}) {
			t.Errorf("%q with %q: want %q, got %v and %q", c.toml, c.answers, c.want, err, filesIn(t, dir))
		}
	}
}

func TestAValueIsRefusedAndNeverRepeated(t *testing.T) {
	const value = "made-up-value-4711"
	dir := lay(t, map[string]string{config.UserTOML: "[notify]\nwebhook = 'https://hooks.example/" + value + "'\n[secrets]\ndisabled_backends = ['file']\n"})
	acme := models.Plugin{Name: "acme", State: models.PluginReady, Questions: []models.PluginQuestion{{Key: "token", Secret: true}, {Key: "region", Default: "eu"}}}
	person := &script{answers: []string{value, "file:/" + value, "", "", value, "pass:acme", "a\x1b[2J", "us", "y"}}
	testkit.Must(t, Setup{Dir: dir, Plugins: []models.Plugin{acme}}.Run(t.Context(), person))
	want := map[string]string{"token": "pass:acme", "region": "us"}
	if cfg := config.Load(config.Sources{UserDir: dir}); !reflect.DeepEqual(cfg.Answers["acme"], want) || cfg.Issues.LinearKey != "" {
		t.Errorf("wrote %q", filesIn(t, dir))
	}
	if heard := person.heard.String(); strings.Contains(heard, value) || strings.Count(heard, "That is ") != 4 {
		t.Errorf("said:\n%s", heard)
	}
}

func TestAnEditMeanwhileIsKept(t *testing.T) {
	dir := lay(t, nil)
	person := &script{answers: []string{"pass:a", "", "y"}, before: func() { testkit.Write(t, filepath.Join(dir, config.UserTOML), "# new\n") }}
	err := Setup{Dir: dir}.Run(t.Context(), person)
	if err == nil || !reflect.DeepEqual(filesIn(t, dir), map[string]string{config.UserTOML: "# new\n"}) {
		t.Errorf("got %v and %q", err, filesIn(t, dir))
	}
}

func TestALinkStaysALink(t *testing.T) {
	dir, dotfile := lay(t, nil), filepath.Join(lay(t, map[string]string{"jig.toml": "# mine\n"}), "jig.toml")
	testkit.Must(t, os.Symlink(dotfile, filepath.Join(dir, config.UserTOML)))
	testkit.Must(t, Setup{Dir: dir}.Run(t.Context(), &script{answers: []string{"pass:a", "", "y"}}))
	if got := testkit.Read(t, dotfile); got != "# mine\n\n[issues]\nlinear_key = \"pass:a\"\n" {
		t.Errorf("the link's target holds %q", got)
	}
}
