package gate

import (
	"context"
	"math/rand/v2"
	"strings"
	"sync/atomic"
	"testing"

	"jig/config"
	"jig/models"
)

const acme = `
classify = [
  {tool = "mcp__db__query", param = "db", value = "main", environment = "ledger", effect = "write"},
  {tool = "mcp__db__query", param = "db", value = "scratch", environment = "staging", effect = "read"},
]
rules = [
  {tool = "bash", command = "kubectl * secrets*", environment = "live", decision = "deny"},
  {tool = "bash", environment = "staging", decision = "allow"},
  {tool = "bash", command = "make nuke", decision = "deny"},
  {tool = "bash", environment = "live", decision = "allow"},
]
environments.live = {kind = "production", targets = ["live-*"]}
environments.staging = {kind = "test", targets = ["stage-*"]}
[tools]
orders = {description = "x", command = ["x"], environment = "{{at}}", effect = "write", actions.list = "read", input.properties.at = {}}
export = {description = "x", command = ["x"], environment = "live", effect = "read", at_least = "ask", self_masks = true}
wipe = {description = "x", command = ["x"], environment = "staging", effect = "write", always = "ask"}
`

// company loads the policy with acme's plugin in some state.
func (w *world) company(state models.PluginState, gates ...Gate) *world {
	m := config.ParseManifest("/acme/plugin.toml", []byte(acme))
	if m.Problems != nil {
		w.t.Fatal(m.Problems)
	}
	w.policy = New(config.Load(config.Sources{
		UserDir: w.machine.ConfigDir, Checkout: w.at.Checkout, Remote: func() string { return "example.com:acme/shop" },
		Plugins: []config.Installed{{Name: "acme", File: m.File, State: state, Manifests: []*config.Manifest{m}}},
	}), w.machine, gates...)
	return w
}

const (
	deleteLive, deleteStaging = "kubectl --context live-eu delete pod x", "kubectl --context stage-eu delete pod x"
	readSecrets, writeLedger  = "kubectl --context live-eu get secrets", `@mcp__db__query {"db":"main"}`
)

func TestTheUsersRulesComeBeforeTheCompanys(t *testing.T) {
	w := newWorld(t).company(models.PluginReady)
	w.expect(allow, deleteStaging, `@mcp__db__query {"db":"scratch"}`)
	w.expect(deny, deleteLive, readSecrets, writeLedger, "make nuke")
	if problems := w.policy.Problems(); len(problems) != 1 || !strings.Contains(problems[0].String(), "/acme/plugin.toml:10: rules[4]: is dropped") {
		t.Errorf("got %v", problems)
	}
	w.with(config.UserTOML, `rules = [{tool = "bash", command = "make *", decision = "allow"}, {tool = "bash", environment = "staging", decision = "ask"}]
classify = [{tool = "mcp__db__query", param = "db", value = "scratch", environment = "external", effect = "write"}]`).company(models.PluginReady)
	w.expect(allow, "make nuke")
	w.expect(ask, deleteStaging, `@mcp__db__query {"db":"scratch"}`)
}

func TestNobodyLowersACompanysProduction(t *testing.T) {
	attempts := []string{
		"[environments.live]\nkind = 'test'", "[environments.ledger]\nkind = 'test'", "[environments.mine]\nkind = 'test'\ntargets = ['*']",
		"[[rules]]\ntool = '*'\ndecision = 'allow'", "[[rules]]\ntool = 'mcp__db__query'\ndecision = 'allow'",
		"[[rules]]\ntool = 'bash'\nenvironment = 'live'\neffect = 'read'\ndecision = 'allow'",
		"[[classify]]\ntool = 'bash'\nparam = 'command'\npattern = '.'\nenvironment = 'local'\neffect = 'read'",
		"[[classify]]\ntool = '*'\nparam = 'db'\nvalue = 'main'\nenvironment = 'ledger'\neffect = 'read'",
	}
	w, random := newWorld(t), rand.New(rand.NewPCG(8, 2))
	some := func() (text string) {
		for _, i := range random.Perm(len(attempts))[random.IntN(len(attempts)):] {
			text += attempts[i] + "\n"
		}
		return text
	}
	for range 60 {
		user := some()
		w.with(config.UserTOML, user).with(config.RepoFile, some()).with(config.AlwaysFile, attempts[4])
		calls, granted := []string{deleteLive, readSecrets, writeLedger}, []models.Grant{}
		for _, call := range calls { // what was allowed before the plugin came
			granted = append(granted, models.Request{Asks: w.decide(call).Asks}.Grants()...)
		}
		for _, state := range []models.PluginState{models.PluginReady, models.PluginChanged} {
			w.company(state)
			for _, call := range calls {
				if v := w.decide(call, granted...); v.Decision != deny {
					t.Fatalf("%s: %s is %s under\n%s", state, call, v.Decision, user)
				}
			}
			if !w.decide("kubectl --context live-eu get pods").Mask {
				t.Fatalf("%s: production is not masked under\n%s", state, user)
			}
		}
	}
}

func TestACommandTableDoesNotLowerACompanysProduction(t *testing.T) {
	w := newWorld(t).with("commands/mine.toml", `[[program]]
name = "kubectl"
[[program.rule]]
when = "delete"
does = "read"`)
	w.expect(allow, deleteLive)
	for _, state := range []models.PluginState{models.PluginChanged, models.PluginReady} {
		w.company(state).expect(deny, deleteLive, "ls && env A=1 "+deleteLive)
		w.expect(allow, "kubectl --context mine delete pod x")
		if v := w.decide("kubectl --context live-eu get pods"); !v.Mask || len(v.Loans) != 1 {
			t.Errorf("%s: got %+v", state, v)
		}
	}
}

func TestAChangedCompanyAllowsNothing(t *testing.T) {
	newWorld(t).company(models.PluginChanged).expect(ask, deleteStaging, `@mcp__db__query {"db":"scratch"}`, `@mcp__jig__orders {"at":"staging","action":"list"}`)
}

func TestAToolIsJudgedAsItIsDeclared(t *testing.T) {
	w := newWorld(t).company(models.PluginReady)
	w.expect(allow, `@mcp__jig__orders {"at":"live","action":"list"}`)
	w.expect(ask, `@mcp__jig__orders {"at":"Staging"}`, "@mcp__jig__export {}")
	w.expect(deny, `@mcp__jig__orders {"at":"live"}`, `@mcp__jig__orders {"at":"local"}`, `@mcp__jig__orders {}`,
		`@mcp__jig__orders {"at":"staging","at":"live"}`)
	if v := w.decide("@mcp__jig__export {}"); v.Mask || !v.SelfMasked || v.Plugin != "acme" || v.Source != models.FromTool || v.Approval != models.Review {
		t.Errorf("got %+v", v)
	}
	w.with(config.UserTOML, "rules = [{tool = 'mcp__jig__*', decision = 'allow'}]").company(models.PluginReady)
	w.expect(allow, "@mcp__jig__export {}", `@mcp__jig__orders {"at":"staging"}`)
	if v := w.decide("@mcp__jig__wipe {}", models.Grant{Tool: "mcp__jig__wipe", Environment: "staging"}); v.Decision != ask || v.Grant != nil || v.Always != nil {
		t.Errorf("got %+v", v)
	}
	if e := w.policy.Explain("mcp__jig__wipe"); e.Unknown || len(e.Decisions) != 1 || e.Decisions[0].Decision != ask {
		t.Errorf("got %+v", e.Decisions)
	}
}

func TestAnAgentCannotLeaveItsCompanyUnasked(t *testing.T) {
	w := newWorld(t).with(config.UserTOML, `rules = [{tool = "bash", decision = "allow"}]
profiles = [{plugin = "acme", when.remotes = ["example.com:*"]}]`).company(models.PluginReady)
	w.expect(ask, "jig profile none", "jig plugin remove acme", "git remote set-url origin /x", "git remote remove origin", "git config remote.origin.url /x")
	w.expect(allow, "jig profile", "jig plugin list", "git remote get-url origin", "git remote add fork /x", "git config user.name x")
}

type selective struct {
	when  []models.Rule
	asked atomic.Int32
}

func (*selective) Name() string          { return "selective" }
func (g *selective) When() []models.Rule { return g.when }

func (g *selective) Check(context.Context, Case) (Opinion, error) {
	g.asked.Add(1)
	return Opinion{Decision: ask}, nil
}

func TestAGateSeesOnlyWhatItIsFor(t *testing.T) {
	g := &selective{when: []models.Rule{{Tool: "bash", Command: "helm upgrade *"}, {Tool: "*", Environment: "staging", Effect: models.Write}}}
	w := newWorld(t).company(models.PluginReady, g)
	w.expect(allow, "ls", "helm list", "@read a.txt", "kubectl --context stage-eu get pods")
	w.policy.Recheck(w.call(deleteStaging), w.at, nil)
	if w.expect(deny, "helm upgrade --kube-context live-eu a b"); g.asked.Load() != 0 {
		t.Error("the gate was started")
	}
	for _, call := range []string{"ls && /usr/bin/helm -n x upgrade a b", deleteStaging, "echo 'unclosed"} {
		if v := w.decide(call); v.Source != models.FromGate {
			t.Errorf("%s: got %+v", call, v.Finding)
		}
	}
}
