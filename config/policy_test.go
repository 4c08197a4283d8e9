package config

import (
	"fmt"
	"reflect"
	"strings"
	"testing"

	"jig/models"
)

func TestEnvironmentNamesKeepDotsAndIgnoreCase(t *testing.T) {
	user := loadGood(t, files{UserTOML: `
[environments."EU.Prod"]
kind = "production"
targets = ["Prod-*"]

[[rules]]
tool = "deploy"
environment = "eu.PROD"
decision = "deny"
`}).Policy.User
	env, rule := user.Environments[0], user.Rules[0]
	if env.Name != "eu.prod" || env.Targets[0] != "Prod-*" || rule.Environment != env.Name || rule.Origin.Line != 6 {
		t.Errorf("got %+v", user)
	}
}

func TestAFaultThatMayHaveCostPolicyBreaksIt(t *testing.T) {
	for content, want := range map[string]string{
		"[[rule]]\ntool = \"bash\"":                                           ":1: rule: is not a known key; did you mean rules?",
		"[environmnts.a]":                                                     "did you mean environments?",
		"[permissions]\nx = 1":                                                "permissions: is not a known key",
		"[ui]\nrules = []":                                                    ":2: ui.rules: belongs at the top level",
		"[ui]\ntool = \"bash\"\ndecision = \"deny\"":                          "ui.tool",
		"[rules]\ntool = \"bash\"":                                            "each under [[rules]]",
		"[[rules]]\ntool = \"bash\"":                                          "rules[1].decision: is missing",
		"[[rules]]\ntool = \"a\"\ndecision = \"block\"":                       `:3: rules[1].decision: is "block"; write one of "allow", "ask", "deny"`,
		"[[rules]]\ntool = \"a\"\ncommand = \"\"":                             "is empty",
		"environments = {Prod.kind = \"test\", PROD.kind = \"test\"}":         "is defined twice",
		"[environments.a]\nkind = \"test\"\n[environments.a]":                 ":3: environments.a: is defined twice",
		"[environments.production]\nkind = \"test\"":                          "cannot change",
		"[environments.a]\nkind = \"local\"":                                  `write one of "test", "production"`,
		"[environments.a]":                                                    "has no kind",
		"[protected_paths]\nsecret = [\n\"/a\",\n\"b\"]":                      `:4: protected_paths.secret: has the relative path "b"`,
		"protectedPaths.guarded = [\"~/*.txt\"]":                              "has the glob",
		"shell.unknown = \"deny\"":                                            "shell.unknown",
		"[[classify]]\npattern = \"(\"":                                       "is not a regular expression",
		"classify = [{tool='a', param='b', environment='c', effect='write'}]": "either value or pattern",
	} {
		cfg := Load(lay(t, files{UserTOML: content}))
		if wantProblem(t, cfg, want); cfg.Policy.Broken == nil {
			t.Errorf("%q: the policy is not broken", content)
		}
	}
}

func TestAStraySettingLeavesThePolicyWhole(t *testing.T) {
	for _, content := range []string{"[worktre]\nbase = \"x\"", "[weather]\ninterval_seconds = 5", "colour = true"} {
		if cfg := Load(lay(t, files{UserTOML: content})); len(cfg.Problems) != 1 || cfg.Policy.Broken != nil {
			t.Errorf("%q: got %v, broken by %v", content, cfg.Problems, cfg.Policy.Broken)
		}
	}
}

func TestDeniesAroundAFaultAreStillRead(t *testing.T) {
	deny := func(tool string) string { return "[[rules]]\ntool = \"" + tool + "\"\ndecision = \"deny\"\n" }
	for name, c := range map[string]struct {
		files files
		want  string
	}{
		"unclosed quote": {files{UserTOML: deny("a") + deny("torn") + "command = \"oops\n" + deny("b")}, ":7: is not valid TOML"},
		"bad header":     {files{UserTOML: deny("a") + "[[rules]\n" + deny("b")}, ":4: is not valid TOML"},
		"unknown key":    {files{UserTOML: deny("a") + deny("wider") + "comand = \"x\"\n" + deny("b")}, "did you mean command?"},
		"bad approval":   {files{UserTOML: deny("a") + deny("b") + "approval = 1\n"}, "rules[2].approval"},
		"both files":     {files{UserTOML: deny("a"), UserJSON: `{"rules": [{"tool": "b", "decision": "deny"}]}`}, "is also set at"},
		"trailing comma": {files{UserJSON: `{"rules": [{"tool": "a", "decision": "deny"},` + "\n" + `{"tool": "b", "decision": "deny"},]}`}, "remove the comma"},
		"cut off": {files{UserJSON: `{"rules": [{"tool": "a", "decision": "deny"}, // why` + "\n" +
			`{"tool": "b", "decision": "deny"}, {"tool": "torn", "decision": "deny"`}, "remove the comment"},
	} {
		cfg := Load(lay(t, c.files))
		wantProblem(t, cfg, c.want)
		var tools []string
		for _, r := range cfg.Policy.User.Rules {
			tools = append(tools, r.Tool)
		}
		if !reflect.DeepEqual(tools, []string{"a", "b"}) || cfg.Policy.Broken == nil {
			t.Errorf("%s: read rules for %v, broken by %v", name, tools, cfg.Policy.Broken)
		}
	}
}

func TestARepositorysAllowIsIgnored(t *testing.T) {
	cfg := Load(lay(t, files{RepoFile: `rules = [{tool = "*", decision = "allow"}, {tool = "a", decision = "ask"}]`}))
	wantProblem(t, cfg, "rules[1]: allows, but a repository can only tighten")
	if rules := cfg.Policy.Repo.Rules; len(rules) != 1 || rules[0].Decision != models.Ask || cfg.Policy.Broken != nil {
		t.Errorf("got %+v", cfg.Policy)
	}
}

func TestAPastedCommandMatchesAsIfTyped(t *testing.T) {
	cfg := loadGood(t, files{UserTOML: "rules = [{tool = 'bash', command = 'git\u00a0push ', decision = 'deny'}]"})
	if got := cfg.Policy.User.Rules[0].Command; got != "git push" {
		t.Errorf("got %q", got)
	}
}

func TestCommandTablesAreHandedOnUnparsed(t *testing.T) {
	src := lay(t, files{"commands/a.toml": "\ufeffany\r\ntext", "commands/notes.txt": "", "commands/.#a.toml": ""})
	want := map[string][]byte{src.UserDir + "/commands/a.toml": []byte("any\ntext")}
	if got := Load(src).Policy.Tables; !reflect.DeepEqual(got, want) {
		t.Errorf("got %q", got)
	}
}

func BenchmarkLoad(b *testing.B) {
	var toml, json []string
	for i := range 200 {
		toml = append(toml, FormatRule(models.Rule{Tool: "bash", Command: fmt.Sprint("tool", i, " *"), Decision: models.Ask}))
		json = append(json, fmt.Sprintf(`{"tool": "bash", "command": "tool%d *", "decision": "ask"}`, i))
	}
	for name, all := range map[string]files{
		"none": nil,
		"toml": {UserTOML: strings.Join(toml, "\n")},
		"json": {UserJSON: `{"rules": [` + strings.Join(json, ",\n") + "]}"},
	} {
		b.Run(name, func(b *testing.B) {
			src := lay(b, all)
			for b.Loop() {
				Load(src)
			}
		})
	}
}
