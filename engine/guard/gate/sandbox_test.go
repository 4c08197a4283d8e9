package gate

import (
	"slices"
	"strings"
	"testing"

	"jig/config"
	"jig/models"
)

func confined(t *testing.T) *world {
	w := newWorld(t)
	w.at.Confined = func() bool { return true }
	return w
}

const leaving = "# outside: it needs the daemon\n"

func TestLeavingTheSandboxAsksAndIsHeldToLimits(t *testing.T) {
	w := confined(t).with(config.UserTOML, production)
	if v := w.decide(leaving + "make image"); v.Decision != ask || !v.Outside || !strings.Contains(v.Reason, "it needs the daemon") {
		t.Errorf("got %+v", v)
	}
	w.expect(deny,
		"# outside:\nmake", "# outside: why", leaving+strings.Repeat("true\n", 9), leaving+"echo "+strings.Repeat("x", 1000),
		leaving+"cat ~/.ssh/id_rsa", leaving+"kubectl --context prod-eu delete pod x")
	call := w.call(leaving + "make")
	if call.Background = true; w.policy.Decide(call, w.at, nil).Decision != deny {
		t.Error("a background command may leave the sandbox")
	}
	if v := w.decide("make\n" + leaving + "make"); v.Outside || v.Decision != allow {
		t.Errorf("a later comment is a request: %+v", v)
	}
	if v := newWorld(t).decide(leaving + "make"); v.Outside || v.Decision != allow {
		t.Errorf("with no sandbox there is nothing to ask: %+v", v)
	}
}

func TestOnlyANarrowRuleOrTheSameTextLeavesUnasked(t *testing.T) {
	for _, broad := range []string{`tool = "bash"`, "tool = 'bash'\naction = 'outside'", "tool = 'bash'\ncommand = '*'", "tool = '*'\ncommand = 'make *'"} {
		confined(t).with(config.UserTOML, "[[rules]]\ndecision = 'allow'\n"+broad).expect(ask, leaving+"make image")
	}
	w := confined(t).with(config.UserTOML, "[[rules]]\ndecision = 'allow'\ntool = 'bash'\naction = 'outside'\ncommand = 'make *'")
	w.expect(allow, leaving+"make image")
	w.expect(ask, leaving+"make image; ./x", leaving+"LD_PRELOAD=./x make image", leaving+"make $(./x)", leaving+"env A=1 make image")

	granted := *w.decide(leaving + "./build a").Grant
	if w.decide("# outside: another reason\n./build a", granted).Decision != allow || w.decide(leaving+"./build b", granted).Decision != ask {
		t.Error("a session grant is not for the exact command")
	}
}

func TestTheSandboxsNeedsAskByTarget(t *testing.T) {
	w := confined(t).with(config.UserTOML, "[[rules]]\ntool = '*'\ndecision = 'allow'")
	decide := func(kind models.NeedKind, target string, granted ...models.Grant) models.Verdict {
		return w.policy.Decide(models.Call{Tool: models.ToolSandbox, Cwd: w.at.Root, Need: &models.Need{Kind: kind, Target: target}}, w.at, granted)
	}
	host, folder := decide(models.NeedConnect, "example.com"), decide(models.NeedWrite, w.home+"/my go/bin")
	if host.Decision != ask || folder.Decision != ask {
		t.Fatalf("got %+v and %+v", host, folder)
	}
	if decide(models.NeedConnect, "example.com", *host.Grant).Decision != allow || decide(models.NeedConnect, "example.org", *host.Grant).Decision != ask {
		t.Error("a grant is not for one host")
	}
	want := []string{w.home + "/my go/bin"}
	if got := w.policy.Confinement(w.at, []models.Grant{*folder.Grant, *host.Grant}).Opened; !slices.Equal(got, want) {
		t.Errorf("opened for the session: %q", got)
	}
	w.with(config.AlwaysFile, "")
	if err := config.AddAlways(w.machine.ConfigDir, *host.Always, *folder.Always); err != nil {
		t.Fatal(err)
	}
	if got := w.load().policy.Confinement(w.at, nil).Opened; !slices.Equal(got, want) {
		t.Errorf("opened always: %q", got)
	}
	if decide(models.NeedConnect, "example.com").Decision != allow || decide(models.NeedConnect, "example.com.evil.test").Decision != ask {
		t.Error("a rule is not for one host")
	}
}
