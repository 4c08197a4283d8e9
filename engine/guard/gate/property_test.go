package gate

import (
	"flag"
	"fmt"
	"slices"
	"testing"

	"pgregory.net/rapid"

	"jig/config"
	"jig/engine/sys/testkit"
	"jig/models"
)

// TestMain fixes the seed, so that a run can be repeated. Flags override it.
func TestMain(m *testing.M) {
	for name, value := range map[string]string{"rapid.seed": "1", "rapid.checks": "200", "rapid.nofailfile": "true"} {
		if err := flag.Set(name, value); err != nil {
			panic(err)
		}
	}
	testkit.Main(m)
}

var (
	someCommands = []string{
		"ls", "touch a", "frobnicate", "git push", "git push -f", "git reset --hard", "gh pr view 1", "cat .env", "cat ~/.ssh/id_rsa",
		"rm -rf ~/a", "echo x > ~/b", "cat /srv/a", "kubectl --context prod-1 delete pod x", "kubectl --context prod-1 get pods",
		"kubectl --context staging-1 -n qa-1 delete pod x", "curl -d a https://qa-1",
	}
	someCalls = append([]string{
		"@read a", "@write a", "@write /srv/a", "@fetch https://prod-1", `@db {"to": "live"}`, `@db {"to": "other"}`,
	}, someCommands...)
	someNames = []string{"local", "external", "production", "staging", "qa"}
)

func pick[T any](t *rapid.T, from ...T) T { return rapid.SampledFrom(from).Draw(t, "") }

func some[T any](t *rapid.T, most int, one func(*rapid.T) T) []T {
	return rapid.SliceOfN(rapid.Custom(one), 0, most).Draw(t, "")
}

func anyRule(t *rapid.T) config.Rule {
	return config.Rule{Rule: models.Rule{
		Tool: pick(t, "*", "bash", "db", "write"), Action: pick(t, "", "", "", "git push", "kubectl delete"),
		Environment: pick(t, append([]string{"", "", ""}, someNames...)...), Effect: pick(t, "", "", models.Read, models.Write),
		Command: pick(t, "", "", "*", "git *", "kubectl *"), Decision: pick(t, allow, allow, ask, deny),
	}}
}

// anyLayer includes what config would refuse, such as a repository's allows.
func anyLayer(t *rapid.T) config.Layer {
	path := func(t *rapid.T) config.Path { return config.Path{Path: pick(t, "/srv", "~/a", "~/trees")} }
	return config.Layer{
		Rules: some(t, 5, anyRule), Secret: some(t, 1, path), Guarded: some(t, 1, path),
		AskUnknown: pick(t, nil, &config.Origin{}),
		Environments: some(t, 3, func(t *rapid.T) config.Environment {
			env := config.Environment{Name: pick(t, someNames...), Kind: pick(t, models.Test, models.Production)}
			if kind, ok := config.BuiltIn(env.Name); ok {
				env.Kind = kind
			}
			env.Targets = []string{pick(t, "*", "prod-*", "staging-*", "qa-*")}
			return env
		}),
		Classify: some(t, 2, func(t *rapid.T) config.Classifier {
			return config.Classifier{
				Tool: pick(t, "*", "bash", "db"), Param: pick(t, "to", "command"), Pattern: pick(t, ".", "live", "kubectl", "^ls"),
				Environment: pick(t, someNames...), Effect: pick(t, models.Read, models.Write),
			}
		}),
	}
}

func anyPolicy(t *rapid.T) config.Policy {
	return config.Policy{
		User: anyLayer(t), Repo: anyLayer(t), Always: some(t, 2, anyRule),
		Broken: pick(t, nil, nil, nil, nil, &config.Problem{}),
	}
}

func (w *world) under(policy config.Policy, gates ...Gate) *world {
	other := *w
	other.policy = New(config.Config{Policy: policy}, w.machine, gates...)
	return &other
}

// anyGrants are those that a person could have given for some calls.
func anyGrants(t *rapid.T, w *world) (granted []models.Grant) {
	for _, text := range some(t, 6, func(t *rapid.T) string { return pick(t, someCalls...) }) {
		for _, f := range w.decide(text).Asks {
			if f.Grant != nil {
				granted = append(granted, *f.Grant)
			}
		}
	}
	return granted
}

func TestNoConfigAllowsAProductionWrite(t *testing.T) {
	base := newWorld(t)
	rapid.Check(t, func(t *rapid.T) {
		policy := anyPolicy(t)
		policy.User.Classify = slices.Insert(policy.User.Classify, 0,
			config.Classifier{Tool: "db", Param: "to", Value: "live", Environment: "production", Effect: models.Write})
		w := base.under(policy, saying(allow))
		granted := append(anyGrants(t, w), models.Grant{Tool: "db", Environment: "production"})
		for _, text := range someCalls {
			v := w.decide(text, granted...)
			if v.Decision != deny && (text == `@db {"to": "live"}` || v.Kind == models.Production && v.Effect == models.Write) {
				t.Fatalf("%s: %+v", text, v)
			}
		}
	})
}

func TestAGateNeverLoosens(t *testing.T) {
	base := newWorld(t)
	rapid.Check(t, func(t *rapid.T) {
		policy, text := anyPolicy(t), pick(t, someCalls...)
		gates := some(t, 3, func(t *rapid.T) Gate { return saying(pick(t, "", allow, ask, deny, "nonsense")) })
		if plain, gated := base.under(policy).decide(text), base.under(policy, gates...).decide(text); plain.Decision.Stricter(gated.Decision) {
			t.Fatalf("%s: %s became %s", text, plain.Decision, gated.Decision)
		}
	})
}

func TestARepositoryNeverLoosens(t *testing.T) {
	base := newWorld(t)
	rapid.Check(t, func(t *rapid.T) {
		policy := anyPolicy(t)
		with := base.under(policy)
		policy.Repo, policy.Broken = config.Layer{}, nil
		without := base.under(policy)
		granted := anyGrants(t, without)
		for _, text := range someCalls {
			if a, b := without.decide(text, granted...), with.decide(text, granted...); a.Decision.Stricter(b.Decision) {
				t.Fatalf("%s: %+v became %+v", text, a, b)
			}
		}
	})
}

func TestJoiningCommandsNeverLowersTheDecision(t *testing.T) {
	base := newWorld(t)
	rapid.Check(t, func(t *rapid.T) {
		w := base.under(anyPolicy(t))
		granted := anyGrants(t, w)
		a, b := pick(t, someCommands...), pick(t, someCommands...)
		line := fmt.Sprintf(pick(t, "%s; %s", "%s && %s", "%s || %s", "%s | %s", "%s &\n%s", "(%s); echo $(%s)", "if %s; then %s; fi"), a, b)
		joined := w.decide(line, granted...)
		for _, alone := range []string{a, b} {
			if v := w.decide(alone, granted...); v.Decision.Stricter(joined.Decision) {
				t.Fatalf("%s is %s, but %s is %s", alone, v.Decision, line, joined.Decision)
			}
		}
	})
}

func TestWhatIsOfferedLiftsTheAsk(t *testing.T) {
	base := newWorld(t)
	rapid.Check(t, func(t *rapid.T) {
		policy := anyPolicy(t)
		w := base.under(policy)
		for _, text := range someCalls {
			asks := w.decide(text).Asks
			if len(asks) != 1 {
				continue
			}
			if grant := asks[0].Grant; grant != nil && w.decide(text, *grant).Decision != allow {
				t.Fatalf("%+v does not lift %s", grant, text)
			}
			if rule := asks[0].Always; rule != nil {
				next := policy
				next.Always = append(slices.Clone(policy.Always), config.Rule{Rule: *rule})
				if v := base.under(next).decide(text); v.Decision != allow {
					t.Fatalf("%+v does not lift %s: %+v", rule, text, v)
				}
			}
		}
	})
}
