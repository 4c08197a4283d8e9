package gate

import (
	"regexp"
	"testing"

	"jig/config"
	"jig/models"
)

func TestALineIsMaskedIfAnyPartIs(t *testing.T) {
	w := newWorld(t).with(config.UserTOML, production+"[environments.qa]\nkind = 'test'\nmask = true\ntargets = ['qa-*']")
	for line, want := range map[string]bool{
		"ls": false, "kubectl --context staging-1 get pods": false, "kubectl --context qa-1 get pods": true,
		"kubectl --context prod-eu get pods": true, "kubectl --context prod-eu get pods; git push": true,
	} {
		if got := w.decide(line).Mask; got != want {
			t.Errorf("%s: masked is %t", line, got)
		}
	}
	if !w.with(config.UserTOML, "[environments").decide("kubectl --context prod-eu get pods").Mask {
		t.Error("a broken policy lets a remote result through unmasked")
	}
}

func TestWritingAPlaceholderAsksWhateverTheRules(t *testing.T) {
	w := newWorld(t)
	w.machine.Placeholders = func(text string) []string { return regexp.MustCompile(`<gone>`).FindAllString(text, -1) }
	w.with(config.UserTOML, "[[rules]]\ntool = '*'\ndecision = 'allow'")
	w.expect(ask, "echo '<gone>' > conf", `python3 -c 'open("conf", "w").write("<gone>")'`, "node <<E\nsave('<gone>')\nE",
		"sd old '<gone>' conf", "echo '<gone>' | setconf key", "git config db.url '<gone>'")
	w.expect(allow, "grep '<gone>' conf", "grep '<gone>' conf >/dev/null", "grep '<gone>' conf; go test", "jig ticket note 'saw <gone>'")
	change := []models.Change{{Path: "conf"}}
	for i, c := range []struct {
		want models.Decision
		call models.Call
	}{
		{ask, models.Call{Path: "conf", Content: "key = <gone>"}},
		{ask, models.Call{Path: "conf", Edits: []models.Edit{{Old: "<gone>", New: "<gone> <gone>"}}}},
		{allow, models.Call{Path: "conf", Edits: []models.Edit{{Old: "a <gone>", New: "b <gone>"}}}},
		{ask, models.Call{Path: "conf", Edits: []models.Edit{{Old: "a <gone>", New: "b <gone>", Fuzzy: true}}}},
		{ask, models.Call{Changes: change, Patch: "-a\n+<gone>\n"}},
		{allow, models.Call{Changes: change, Patch: " <gone>\n+b\n"}},
	} {
		c.call.Tool, c.call.Cwd = models.ToolEdit, w.at.Root
		if v := w.policy.Decide(c.call, w.at, nil); v.Decision != c.want {
			t.Errorf("call %d: %+v", i, v)
		}
	}
}

func TestEveryFileOfACallIsJudged(t *testing.T) {
	w := newWorld(t)
	for want, call := range map[models.Decision]models.Call{
		allow: {Tool: models.ToolEdit, Changes: []models.Change{{Path: "a"}, {Path: "b", Deletes: true}}},
		ask:   {Tool: models.ToolRead, Paths: []string{"src/**/*.go", "**/.env"}},
		deny:  {Tool: models.ToolEdit, Changes: []models.Change{{Path: "a"}, {Path: "~/.bashrc", Deletes: true}}},
	} {
		call.Cwd = w.at.Root
		if v := w.policy.Decide(call, w.at, nil); v.Decision != want {
			t.Errorf("%+v: %s", call, v.Reason)
		}
	}
}

func TestHintsClassAToolThatConfigDoesNot(t *testing.T) {
	w := newWorld(t).with(config.UserTOML, `
[[classify]]
tool = "mcp__db__query"
param = "host"
value = "main"
environment = "production"
effect = "write"
[[rules]]
tool = "mcp__wiki-site__*"
decision = "allow"`)
	for _, c := range []struct {
		call  string
		hints models.Hints
		want  models.Decision
	}{
		{`@mcp__db__query {}`, models.Hints{ReadOnly: true, OpenWorld: true}, allow},
		{`@mcp__db__query {}`, models.Hints{ReadOnly: true, Destructive: true}, ask},
		{`@mcp__db__query {"host":"main"}`, models.Hints{ReadOnly: true}, deny},
		{`@mcp__wiki_site__save {}`, models.Hints{OpenWorld: true}, allow},
		{`@mcp__wiki_site__save {}`, models.Hints{}, ask},
	} {
		call := w.call(c.call)
		call.Hints = &c.hints
		if v := w.policy.Decide(call, w.at, nil); v.Decision != c.want {
			t.Errorf("%s with %+v: %s", c.call, c.hints, v.Reason)
		}
	}
}

func TestAToolIsHiddenOnlyIfNoCallCouldPass(t *testing.T) {
	w := newWorld(t).with(config.UserTOML, `
[[rules]]
tool = "mcp__db__admin"
action = "status"
decision = "ask"
[[rules]]
tool = "mcp__db__*"
decision = "deny"`)
	for tool, want := range map[string]bool{"mcp__db__drop": true, "mcp__db__admin": false, "mcp__wiki__save": false} {
		if got := w.policy.Hides(models.Call{Tool: tool}, w.at); got != want {
			t.Errorf("%s: hidden is %t", tool, got)
		}
	}
}
