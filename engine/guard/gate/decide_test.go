package gate

import (
	"fmt"
	"reflect"
	"strings"
	"testing"

	"jig/config"
	"jig/models"
)

func TestEverydayCallsPass(t *testing.T) {
	newWorld(t).expect(allow,
		"cd src && git status", `grep -E "foo|bar" f`, `gh pr view 1 --jq '.[] | .body'`,
		"git commit -m \"$(cat <<'EOF'\nSay `why`, then git push\nEOF\n)\"",
		"ls .env 2>/dev/null || echo none", "# a comment", "go test ./... > /tmp/out 2>&1",
		"@read main.go", "@write src/new.go", "@grep", "@ls /etc", "@fetch https://example.com", "@search", "@question", "@todo",
	)
}

func TestAPushAsksAndSaysWhereItActs(t *testing.T) {
	w := newWorld(t)
	for line, elsewhere := range map[string]bool{
		"git -C ../other push": true, "cd ../other && git push": true, "FOO=1 bash -lc 'git push'": false,
	} {
		v := w.decide(line)
		if v.Decision != ask || v.Action != "git push" || v.Approval != models.Review || !strings.Contains(v.Reason, "push") ||
			strings.Contains(v.Reason, w.home+"/trees/other") != elsewhere {
			t.Errorf("%s: got %+v", line, v)
		}
	}
}

func TestAFindingIsFilledIn(t *testing.T) {
	w := newWorld(t)
	v := w.decide("git commit -m x && git push origin main && gh pr merge 1")
	want := models.Finding{
		Decision: ask, Action: "git push", Environment: "external", Kind: models.External, Effect: models.Write,
		Source: models.FromTable, Origin: "default table", Reason: "`git push origin main` is an external write",
		Part: "git push origin main", Argv: []string{"git", "push", "origin", "main"}, Dir: w.at.Root,
		Preceded: true, Approval: models.Review,
		Grant: &models.Grant{Tool: "bash", Action: "git push", Environment: "external"},
		Always: &models.Rule{
			Tool: "bash", Action: "git push", Environment: "external", Effect: models.Write,
			Command: "git push origin main", Decision: allow,
		},
	}
	if !reflect.DeepEqual(v.Finding, want) || len(v.Asks) != 2 || v.Asks[1].Approval != models.Dialog {
		t.Errorf("got %+v", v)
	}
	if v := w.decide("git status 2>/dev/null; git push origin $B"); v.Preceded || v.Argv != nil {
		t.Errorf("got %+v", v)
	}
}

func TestInputThatMakesNoSenseIsDenied(t *testing.T) {
	w := newWorld(t)
	w.expect(deny, "", " \n", "@read", "@edit", "@write a\x00b", "@mcp__a__b {oops", "@",
		strings.Repeat("x", 1<<20+1), strings.Repeat("$(", 5000)+"x"+strings.Repeat(")", 5000))
	if v := w.policy.Decide(models.Call{Tool: "bash", Command: "ls"}, w.at, nil); v.Decision != deny {
		t.Errorf("with no cwd: %+v", v)
	}
}

func TestALineThatCannotBeParsedAsksWhateverTheRules(t *testing.T) {
	w := newWorld(t).with(config.UserTOML, `rules = [{tool = "bash", decision = "allow"}]`)
	w.expect(ask, "echo 'open", "ls (")
	w.expect(deny, "cat ~/.ssh/id_rsa\n(")
}

func TestAPanicDenies(t *testing.T) {
	w := newWorld(t)
	w.machine.Readlink = func(string) (string, error) { panic("boom") }
	if v := w.load().decide("@read a"); v.Decision != deny || v.Reason != "jig could not decide: boom" {
		t.Errorf("got %+v", v)
	}
}

func TestTheDocumentedJSONConfigWorks(t *testing.T) {
	w := newWorld(t).with(config.UserJSON,
		`{ "environments": { "staging": { "kind": "test" }, "dev": { "kind": "test", "mask": true } },
  "rules": [{ "tool": "deploy", "environment": "staging", "effect": "write", "decision": "allow" }],
  "classify": [{ "tool": "other_db", "param": "target", "value": "live", "environment": "production", "effect": "read" }] }`)
	if problems := w.policy.Problems(); len(problems) > 0 {
		t.Fatal(problems)
	}
	if v := w.decide(`@other_db {"target": "live"}`); v.Decision != allow || v.Kind != models.Production || v.Effect != models.Read {
		t.Errorf("got %+v", v)
	}
	w.expect(ask, `@other_db {"target": "lively"}`, `@other_db {"a": {"target": "live"}}`, "@deploy {}")
	e := w.policy.Explain("deploy")
	got := map[string]string{}
	for _, d := range e.Decisions {
		got[d.Environment+" "+string(d.Effect)] = fmt.Sprint(d.Decision, " ", d.Source)
	}
	for cell, want := range map[string]string{
		"staging write": "allow rule", "dev write": "ask table", "external write": "ask unknown", "production write": "deny table",
	} {
		if got[cell] != want {
			t.Errorf("%s is %q, want %q", cell, got[cell], want)
		}
	}
	if !e.Unknown || e.Rules[0].Origin != w.machine.ConfigDir+"/jig.json:2" || !e.Environments[4].Mask || len(e.Protected) == 0 {
		t.Errorf("got %+v", e)
	}
}

func TestTargetsChooseTheEnvironment(t *testing.T) {
	w := newWorld(t).with(config.UserTOML, production+`
[[rules]]
tool = "*"
environment = "Staging"
decision = "allow"`)
	w.expect(deny, "kubectl --context prod-eu delete pod x", "kubectl --context PROD-eu -n staging-1 delete pod x")
	w.expect(allow, "kubectl --context staging-1 delete pod x")
	w.expect(ask, "kubectl --context other delete pod x")
	for _, text := range []string{"touch a; kubectl --context prod-eu get pods | head", "@fetch https://prod-api.example.com/x"} {
		if v := w.decide(text); v.Decision != allow || v.Kind != models.Production {
			t.Errorf("%s: got %+v", text, v)
		}
	}
}

func TestClassifyingOneCommandLeavesItsNeighbours(t *testing.T) {
	w := newWorld(t).with(config.UserTOML, `classify = [
  {tool = "bash", param = "command", pattern = "^gh workflow run lint", environment = "local", effect = "read"},
  {tool = "db", action = "query", param = "port", value = 5432, environment = "unnamed", effect = "write"},
]`)
	w.expect(allow, "gh workflow run lint")
	w.expect(ask, "gh workflow run lint && git push", `@db {"port": 5432}`)
	w.expect(deny, `@db {"action": "query", "port": 5432}`, `@db {"action": "query", "port": "5432"}`)
}

func TestWhileThePolicyIsBrokenOnlyLocalReadsPass(t *testing.T) {
	const good = `
classify = [{tool = "db", param = "a", value = "b", environment = "local", effect = "read"}]
rules = [{tool = "bash", command = "git push *", decision = "allow"}, {tool = "search", decision = "deny"}]
`
	for name, content := range map[string]string{
		config.UserTOML: good + "[environmnts]", config.UserJSON: "{", config.RepoFile: "[[rules]]",
		config.AlwaysFile: "version = 9", "commands/mine.toml": "[[program",
	} {
		w := newWorld(t).with(config.UserTOML, good)
		grant := w.decide("gh pr merge 1").Grant
		w.with(name, content)
		w.expect(allow, "cd src && ls 2>/dev/null", "@read a", "@question")
		w.expect(ask, "touch a", "@edit a", "git push", "@fetch https://example.com", `@db {"a": "b"}`)
		w.expect(deny, "@search", "cat ~/.netrc")
		v := w.decide("gh pr merge 1", *grant)
		if v.Decision != ask || v.Grant != nil || v.Always != nil || !strings.Contains(v.Reason, name) || len(w.policy.Problems()) == 0 {
			t.Errorf("%s: got %+v", name, v)
		}
	}
}

func BenchmarkLoadAndDecideWith200Rules(b *testing.B) {
	var rules strings.Builder
	for i := range 200 {
		rules.WriteString(config.FormatRule(models.Rule{Tool: "bash", Command: fmt.Sprint("tool", i, " *"), Decision: deny}))
	}
	w := newWorld(b).with(config.UserTOML, rules.String())
	for b.Loop() {
		w.load().expect(allow, "git status && cat a.txt > b.txt")
	}
}
