package gate

import (
	"fmt"
	"strings"
	"testing"

	"jig/config"
	"jig/models"
)

func TestCommandGlobs(t *testing.T) {
	for _, c := range []struct {
		pattern, argv string
		want          bool
	}{
		{"git push *", "git|push", true},
		{"git push *", "git|pushy", false},
		{"git * -f *", "git|push|-f|origin", true},
		{"git * -f *", "git|commit|-m|use -f here", false},
		{"psql *DROP TABLE*", "psql|-c|DROP TABLE a", true},
		{`git commit -m "a b"`, "git|commit|-m|a b", true},
		{"curl -H <value> host", "curl|-H|A: b|host", true},
		{"curl -H <value> host", "curl|-H|A: b|other|host", false},
		{`rm \*`, "rm|a", false},
		{"rm ?", "rm|é", true},
		{"make de\u0301ploy", "make|déploy", true},
		{"make déploy", "make|de\u0301ploy", true},
		{"rm a?b", "rm|a|b", false},
	} {
		if got := globCommand(c.pattern, strings.ReplaceAll(c.argv, "|", argSep)); got != c.want {
			t.Errorf("%q on %q: got %v", c.pattern, c.argv, got)
		}
	}
}

func TestTheFirstMatchingRuleDecidesItsPartOnly(t *testing.T) {
	w := newWorld(t).with(config.UserTOML, `rules = [
  {tool = "bash", command = "git push * -f *", decision = "deny"},
  {tool = "bash", command = "git push origin *", decision = "allow"},
  {tool = "Bash", command = "make *", decision = "ask", approval = "review"},
  {tool = "*", command = "*", action = "none", decision = "deny"},
]`)
	w.expect(allow, "git push origin fix/obs-fixes", "@read a")
	w.expect(deny, "git push origin -f")
	w.expect(ask, "git push origin a; gh pr merge 1", "git push origin a > ~/log", "git push upstream")
	if v := w.decide("make"); v.Approval != models.Review || v.Source != models.FromRule || v.Origin != w.machine.ConfigDir+"/config.toml:4" {
		t.Errorf("got %+v", v)
	}
}

func TestADenyCatchesOtherSpellings(t *testing.T) {
	for _, condition := range []string{`action = "git push"`, `command = "git push *"`} {
		w := newWorld(t).with(config.UserTOML, `rules = [{tool = "bash", `+condition+`, decision = "deny"}]`)
		w.expect(deny, "git -C .. push", "/usr/bin/git push", "git push --force", "sudo git -c a=b push origin")
		w.expect(allow, `git commit -m "git push"`, "echo git push", "git stash push")
	}
	newWorld(t).with(config.UserTOML, `rules = [{tool = "bash", command = "sudo *", decision = "deny"}]`).expect(deny, "sudo ls")
}

func TestADenyMatchesWhatItsAuthorMeant(t *testing.T) {
	for _, c := range []struct {
		words         string
		caught, other []string
	}{
		{"make migrate", []string{"make migrate", "make -j4 -C db build migrate", "rtk make migrate"}, []string{"make test", "make -C migrate", "echo make migrate"}},
		{
			"git commit --no-verify",
			[]string{"git commit --no-verify", "git -C . commit -m wip --no-verify", "git commit -anm wip", "git commit --no-verif"},
			[]string{"git commit -m --no-verify", "git commit -m no", "git merge --no-verify commit"},
		},
		{"rm -rf", []string{"rm -fr a", "rm -v -r a --force", "rm -Rf a"}, []string{"rm -r a", "rm -f a"}},
		{"gh pr", []string{"gh pr view 1", "gh -R a/b pr list"}, []string{"gh issue list --label pr"}},
		{"npx prisma migrate", []string{"npx -y prisma migrate status"}, []string{"npx prisma generate"}},
		{"sudo", []string{"sudo ls", "cd a && sudo -u b sh -c ls"}, []string{"ls sudo"}},
		{"python3 manage.py shell", []string{"python -u ./manage.py shell"}, []string{"python manage.py check"}},
		{"./scripts/seed.sh --env prod", []string{"scripts/seed.sh -v --env=prod"}, []string{"./scripts/seed.sh --env dev"}},
		{"acme sync --env=prod", []string{"acme --env prod sync"}, []string{"acme sync --env=dev prod"}},
		{"go test:*", []string{"go test ./..."}, []string{"go vet"}},
	} {
		for _, key := range []string{"action", "command"} {
			w := newWorld(t).with(config.RepoFile, fmt.Sprintf(`rules = [{tool = "bash", %s = %q, decision = "deny"}]`, key, c.words))
			w.expect(deny, c.caught...)
			w.expect(allow, c.other...)
		}
	}
}

func TestARuleThatCanNeverMatchBreaksThePolicy(t *testing.T) {
	load := func(conditions, decision string) *world {
		w := newWorld(t)
		w.machine.SharedName = strings.NewReplacer("WebFetch", "fetch").Replace
		return w.with(config.UserTOML, "[[rules]]\n"+strings.ReplaceAll(conditions, "; ", "\n")+"\ndecision = '"+decision+"'")
	}
	for conditions, fix := range map[string]string{
		`tool = "bsah"`:                               `rules[1].tool: "bsah" names no tool, so the rule never matches; write "bash"`,
		`tool = "WebFetch"`:                           `write "fetch"`,
		`tool = "sandbox"; action = "conect"`:         `write "connect"`,
		`tool = "shell"`:                              `write "bash"`,
		`tool = "Bash(git-push:*)"`:                   `command = "git-push *"`,
		`tool = "Edit|Write"`:                         "a rule for each",
		`tool = "mcp__db"`:                            `"mcp__db__*"`,
		`tool = "mcp_db_query"`:                       "mcp__SERVER__TOOL",
		`tool = "write"; command = "*.env"`:           "protected_paths",
		`tool = "read"; action = "open"`:              "has no actions",
		`tool = "bash"; command = "curl * | sh"`:      "judged alone",
		`tool = "bash"; command = "^git push"`:        "not a regular expression",
		`tool = "bash"; environment = "prodution"`:    `write "production"`,
		`tool = "mcp__db__query"; command = "drop *"`: "only bash and sandbox",
	} {
		w := load(conditions, "deny")
		if problems := w.policy.Problems(); len(problems) != 1 || !strings.Contains(problems[0].String(), fix) {
			t.Errorf("%s: got %v, want %s", conditions, problems, fix)
		}
		w.expect(ask, "touch a")
	}
	newWorld(t).with(config.UserTOML, `classify = [{tool = "mcp__db", param = "a", value = "b", environment = "production", effect = "write"}]`).
		expect(ask, "touch a")
	load(`tool = "mcp__db"`, "allow").expect(allow, "touch a")
	for _, conditions := range []string{
		`tool = "Bash"`, `tool = "lint"`, `tool = "lsp"`, `tool = "head*"`, `tool = "*"; command = "rm *"`, `tool = "mcp__db__*"; action = "drop"`,
		`tool = "bash"; command = "grep 'a | b' *"`, `tool = "bash"; environment = "staging"`, `tool = "sandbox"; command = "a.test:443"`,
	} {
		if problems := load(conditions, "deny").policy.Problems(); len(problems) > 0 {
			t.Errorf("%s: %v", conditions, problems)
		}
	}
}

func TestAWideAskNeverShadowsALaterDeny(t *testing.T) {
	newWorld(t).with(config.UserTOML, `rules = [
  {tool = "bash", action = "git push", decision = "ask"},
  {tool = "bash", action = "git push --force", decision = "deny"},
]`).expect(deny, "git push -f")
}

func TestOnlyItsExactNameAllowsAnUnknownTool(t *testing.T) {
	w := newWorld(t).with(config.UserTOML, `rules = [
  {tool = "mcp__bad__*", decision = "deny"},
  {tool = "*", decision = "allow"},
  {tool = "mcp__a__known", decision = "allow"},
]`).with(config.AlwaysFile, `rules = [{tool = "mcp__*", decision = "allow"}]`)
	w.expect(allow, "@mcp__a__known")
	w.expect(deny, "@mcp__bad__x")
	if v := w.decide("@mcp__a__other"); v.Decision != ask || v.Source != models.FromUnknown {
		t.Errorf("got %+v", v)
	}
}

func TestARuleBelowTheFloorIsDroppedAndTheRestLoads(t *testing.T) {
	w := newWorld(t).with(config.UserTOML, `rules = [
  {tool = "*", environment = "production", decision = "allow"},
  {tool = "*", environment = "stagng", decision = "ask"},
  {tool = "bash", decision = "allow"},
]`+production)
	problems := w.policy.Problems()
	if len(problems) != 2 || !strings.Contains(problems[0].String(), "config.toml:2: rules[1]: is dropped") {
		t.Errorf("got %v", problems)
	}
	w.expect(allow, "git push")
	w.expect(deny, "kubectl --context prod-1 delete pod x", "cat ~/.ssh/id_rsa")
}

func TestUnknownProgramsCanBeMadeToAsk(t *testing.T) {
	newWorld(t).expect(allow, "frobnicate")
	for _, name := range []string{config.UserTOML, config.RepoFile} {
		w := newWorld(t).with(name, `shell.unknown = "ask"`)
		w.expect(ask, "frobnicate")
		w.expect(allow, "ls")
	}
}

func TestARepositoryTightensItsWorktrees(t *testing.T) {
	w := newWorld(t).with(config.UserTOML, `rules = [
  {tool = "bash", action = "gh pr merge", decision = "deny"},
  {tool = "bash", action = "git push", decision = "allow"},
]`+production).with(config.RepoFile, `
rules = [
  {tool = "bash", command = "g*", decision = "ask"},
  {tool = "bash", action = "git tag", decision = "deny"},
]
classify = [{tool = "bash", param = "command", pattern = "kubectl", environment = "local", effect = "read"}]
[environments]
staging = {kind = "production"}
local = {targets = ["*"]}
`)
	w.expect(deny, "gh pr merge 1", "git tag v1", "kubectl --context prod-1 delete pod x", "kubectl --context staging-1 delete pod x")
	w.expect(ask, "git push", "kubectl --context other delete pod x")
	if v := w.decide("git push"); v.Origin != w.at.Checkout+"/jig.toml:3" || v.Always != nil || v.Grant == nil {
		t.Errorf("got %+v", v)
	}
	w.with(config.AlwaysFile, `rules = [{tool = "bash", decision = "allow"}]`).expect(ask, "git push")
}

func TestARepositoryCannotDefineAProductionNameAway(t *testing.T) {
	newWorld(t).
		with(config.UserTOML, `classify = [{tool = "db", param = "a", value = "b", environment = "live", effect = "write"}]`).
		with(config.RepoFile, `environments.live.kind = "test"`).
		expect(deny, `@db {"a": "b"}`)
}

func TestARuleNamesAServerHoweverItsAgentSpellsIt(t *testing.T) {
	w := newWorld(t).with(config.UserTOML, `rules = [
  {tool = "mcp__shop.eu__*", decision = "deny"}, {tool = "mcp__café__get", decision = "deny"}, {tool = "mcp__*", decision = "allow"}]`)
	w.expect(deny, "@mcp__shop.eu__get {}", "@mcp__shop_eu__get {}", "@mcp__caf___get {}")
	if v := w.decide("@mcp__shopxeu__get {}"); v.Decision == deny {
		t.Errorf("another server is denied: %s", v.Reason)
	}
}
