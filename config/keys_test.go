package config

import (
	"reflect"
	"strings"
	"testing"

	"jig/models/action"
)

func TestKeysAreReadInTheTerminalsSpelling(t *testing.T) {
	want := action.Keymap{
		action.Allow: {"n", "enter"}, action.Decline: {"y"}, action.AllowAlways: nil,
		action.Down: {"ctrl+n", "alt+shift+j", "J", "+", "ctrl+alt+down", "é"}, action.Top: {"g", "<"},
	}
	for name, text := range map[string]string{
		UserTOML: `[keys.approvals]
allow = ["n", "Enter", "n"]
decline = "y"
allow_always = []
[keys]
move.down = ["Ctrl+N", "alt+J", "shift+j", "+", "alt+ctrl+down", "é"]
move.top = ["g", "<"]`,
		UserJSON: `{"keys": {"approvals": {"allow": ["n", "enter"], "decline": "y", "allowAlways": []},
			"move": {"down": ["ctrl+n", "alt+shift+j", "J", "+", "ctrl+alt+down", "é"], "top": ["g", "<"]}}}`,
	} {
		if cfg := Load(lay(t, files{name: text})); cfg.Problems != nil || !reflect.DeepEqual(cfg.Keys, want) {
			t.Errorf("%s: got %v, %v", name, cfg.Keys, cfg.Problems)
		}
	}
}

func TestAKeyThatAUserHadChosenStaysTheirsWhenItBecomesADefault(t *testing.T) {
	cfg := Load(lay(t, files{UserTOML: `keys.move.page_up = "u"`}))
	if cfg.Problems != nil || !cfg.Keys.Is(action.PageUp, "u") || cfg.Keys.Is(action.Undo, "u") {
		t.Errorf("got %v, %v", cfg.Keys, cfg.Problems)
	}
}

func TestAMistakeInTheKeysLeavesEveryDefault(t *testing.T) {
	for line, want := range map[string]string{
		`approvals.alow = "u"`:         "keys.approvals.alow: is not a known key; did you mean allow?",
		`aprovals.allow = "u"`:         "keys.aprovals: is not a known key; did you mean approvals?",
		`approvals.deny = "d"`:         "keys.approvals.deny: is not a known key; remove it, or use one of allow, ",
		`approvals.allow = "entr"`:     `keys.approvals.allow: has "entr", which is not a key; did you mean "enter"?`,
		`approvals.allow = "C-y"`:      `did you mean "ctrl+y"?`,
		`approvals.allow = "PageDown"`: `did you mean "pgdown"?`,
		`approvals.allow = "y enter"`:  `or a list of them`,
		`approvals.allow = ""`:         `or [] for none`,
		`app.workers = 7`:              "keys.app.workers: is a whole number; write it in quotes",
		`approvals.allow = "n"`:        `keys.approvals.allow: has "n", and so does keys.approvals.decline on the same screen`,
		`approvals.allow = "q"`:        "keys.app.quit on the same screen",
		`app.back = "y"`:               "keys.approvals.allow on the same screen",
		`approvals.allow = "a"`:        "keys.workers.review on the same screen",
		`approvals.choose = "N"`:       "keys.approvals.explain on the same screen",
		`panels.allow = "enter"`:       "keys.view.open on the same screen",
		`dialog.force = "y"`:           "keys.dialog.yes on the same screen",
		`approvals.allow = "esc"`:      "always goes back",
		`approvals.allow = "ctrl+c"`:   "always quits",
		`approvals.allow = "ctrl+m"`:   "most terminals send as enter",
		`field.submit = "s"`:           "is needed for typing",
		`app.help = "shift+/"`:         "write the character that it types",

		`move.up = ["f1","f2","f3","f4","f5","f6","f7","f8","f9"]`: "keep at most 8",
	} {
		cfg := Load(lay(t, files{UserTOML: "[keys]\nworkers.new = \"c\"\n" + line}))
		if len(cfg.Problems) != 1 || cfg.Problems[0].Line != 3 || !strings.Contains(cfg.Problems[0].String(), want) {
			t.Errorf("%s: got %v, want %q on line 3", line, cfg.Problems, want)
		}
		if cfg.Keys != nil || cfg.Policy.Broken != nil {
			t.Errorf("%s: the keys are %v, and the policy's fault is %v", line, cfg.Keys, cfg.Policy.Broken)
		}
	}
}

func TestPolicyThatStraysUnderTheKeysBreaksThePolicy(t *testing.T) {
	if Load(lay(t, files{UserTOML: "[keys.move]\nprotected_paths.secret = [\"~/x\"]"})).Policy.Broken == nil {
		t.Error("the paths were passed over")
	}
}

func TestOnlyTheUserSetsKeys(t *testing.T) {
	const swap = "keys.approvals]\nallow = \"n\"\ndecline = \"y\"\nhelp = \"h\"\n"
	for _, name := range []string{RepoFile, LocalFile} {
		cfg := Load(lay(t, files{name: "[" + swap}))
		if cfg.Keys != nil || cfg.Policy.Broken != nil || len(cfg.Problems) != 1 || !strings.Contains(cfg.Problems[0].Message, "not for a repository") {
			t.Errorf("%s: got %v, %v", name, cfg.Keys, cfg.Problems)
		}
	}
	cfg := defaults()
	d := decoder{cfg: &cfg, file: ManifestFile}
	if d.defaults(child(parse(ManifestFile, []byte("[defaults."+swap)).root, "defaults"), nil); cfg.Keys != nil || len(cfg.Problems) != 1 {
		t.Errorf("a plugin's defaults: got %v, %v", cfg.Keys, cfg.Problems)
	}
}
