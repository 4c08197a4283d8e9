package gate

import (
	"fmt"
	"strings"
	"testing"

	"jig/config"
	"jig/engine/sys/testkit"
	"jig/models"
)

func TestASessionGrantCoversTheLikeAndNoMore(t *testing.T) {
	w := newWorld(t)
	testkit.Write(t, w.at.Root+"/vendor/lib/.git", "")
	for _, c := range []struct{ first, covered, apart string }{
		{"git push -u origin a", "cd src && git push", "git push --force"},
		{"git push", "git push origin b", "git -C ../other push"},
		{"git push", "git push", "cd vendor/lib && git push"},
		{"git push -f origin a", "git push --force", "git push -f upstream a"},
		{"git push -f git@a.example:o/r a", "git push -f git@a.example:o/r b", "git push -f git@a.example:o/other a"},
		{"git push", "git push origin $B", "git push /srv/other.git"},
		{"git push $R a", "git push $R a", "R=$(cat f); git push $R a"},
		{"git push", "git push", "GIT_DIR=../other/.git git push"},
		{"git push", "git push", "cd $DIR && git push"},
		{"git push", "git push", "git push && gh pr merge 1"},
		{"rm -rf ~/a", "rm -r ../../a", "rm -rf ~/b"},
		{`rm -rf "$A"`, `rm -rf "$A"`, `A=$(pwd); rm -rf "$A"`},
		{"curl -d a https://a.example/x", "curl -X POST https://a.example/y", "curl -d a https://b.example/x"},
		{"curl -d a $URL", "curl -d a $URL", "curl -d a $OTHER"},
		{"kubectl --context a delete pod x", "kubectl --context a delete pod y", "kubectl --context b delete pod x"},
		{"gh api -X DELETE repos/a/b", "gh api -X DELETE repos/a/b", "gh api -X DELETE repos/a/c"},
		{"echo 'open", "echo 'open", "git push 'open"},
		{"git checkout -- a", "git checkout -- a", "git checkout -- ."},
		{"@write ~/a", "@write ../../a", "@write ~/b"},
		{`@mcp__a__b {"action": "list"}`, `@mcp__a__b {"action": "list", "n": 1}`, `@mcp__a__b {"action": "drop"}`},
	} {
		grant := w.decide(c.first).Grant
		if grant == nil {
			t.Errorf("%s offers no grant", c.first)
			continue
		}
		if v := w.decide(c.covered, *grant); v.Decision != allow || v.Source != models.FromSession {
			t.Errorf("%s does not cover %s: %+v", c.first, c.covered, v)
		}
		if v := w.decide(c.apart, *grant); v.Decision != ask {
			t.Errorf("%s covers %s", c.first, c.apart)
		}
	}
}

func TestAnAlwaysRuleLiftsItsAskAndLittleElse(t *testing.T) {
	for first, apart := range map[string][]string{
		"git push -u origin jwt-auth":      {"git push -u origin main", "git push -u origin jwt-auth -f", "cd ../other && git push -u origin jwt-auth"},
		`gh pr create --title "Add a b"`:   {"gh pr create --title a --repo other/repo"},
		"rm -rf ~/cache":                   {"rm -rf ~/cache ~/b"},
		"cat .env":                         {"cat api/.env", "cd ../other && cat .env"},
		"kubectl delete pod x":             {"HTTPS_PROXY=a kubectl --context b delete pod x"},
		`@mcp__a__b {"action": "comment"}`: {`@mcp__a__b {"action": "close"}`, "@mcp__a__c"},
	} {
		w := newWorld(t)
		rule := w.decide(first).Always
		if rule == nil {
			t.Errorf("%s offers no rule", first)
			continue
		}
		testkit.Must(t, config.AddAlways(w.machine.ConfigDir, *rule))
		w.load().expect(allow, first)
		w.expect(ask, apart...)
	}
}

func TestAlwaysIsNotOfferedWhereARuleCouldNotSeeTheRisk(t *testing.T) {
	w := newWorld(t)
	for _, text := range []string{
		"rm -rf .", "rm -rf ../a", "echo x > ~/a", "git -C ../other push", "git push origin $B", "echo 'open", "@write ~/a", "@read .env",
		`psql -h db.example.com -c "drop table a"`,
	} {
		if v := w.decide(text); v.Decision != ask || v.Always != nil {
			t.Errorf("%s: got %s and %+v", text, v.Decision, v.Always)
		}
	}
}

func TestAlwaysOnlyTurnsAnAskIntoAnAllow(t *testing.T) {
	w := newWorld(t).with(config.AlwaysFile, `rules = [{tool = "*", decision = "allow"}]`).with(config.UserTOML, `rules = [
  {tool = "bash", action = "git push", decision = "deny"},
  {tool = "bash", command = "make", decision = "ask"},
]`+production)
	w.expect(allow, "make", "gh pr merge 1")
	w.expect(ask, "@write ~/a", "frobnicate jig.toml", "jig trust", "jig hooks uninstall")
	w.expect(deny, "git push", "kubectl --context prod-1 delete pod x", "@write jig.toml")
}

func TestNoSecretIsRemembered(t *testing.T) {
	w := newWorld(t).with(config.UserTOML, `rules = [{tool = "bash", decision = "ask"}]`)
	token := "ghp_" + strings.Repeat("aB3", 12)
	for secret, lines := range map[string][]string{
		"hunter2": {
			`curl -d a -H "Authorization: Bearer %s" https://a.example`, "curl -d a -u me:%s https://a.example",
			"curl -d a https://a.example/?key=%s", "git push https://me:%s@a.example/r", "git push https://%s@a.example/r",
			"mysql -h a.example -p%s", "redis-cli -h a.example -a %s flushall", "tool --password %s", "tool --api-key=%s",
			"tool -token %s", "TOKEN=%s gh pr merge 1", "gh secret set A --body %s", "heroku config:set DB=%s", "vault login %s",
			"npm config set _authToken %s", `curl -d '{"pw": "%s"}' https://a.example`, "echo %s | docker login --password-stdin",
		},
		token:                  {"tool %s", "tool --x=%s", "curl -d a https://a.example/hooks/%s", "gh %s"},
		"9f8e7d6c5b4a39281706": {"tool run %s"},
	} {
		for _, line := range lines {
			for _, f := range w.decide(fmt.Sprintf(line, secret)).Asks {
				if kept := fmt.Sprint(f.Grant, f.Always); strings.Contains(kept, secret) {
					t.Errorf("%s: would keep %s", line, kept)
				}
			}
		}
	}
	if rule := w.decide(`curl -d a -H "Authorization: Bearer ` + token + `" https://a.example`).Always; rule == nil {
		t.Error("a token in a header leaves no rule at all")
	}
}
