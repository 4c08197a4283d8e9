package hosts

import (
	"errors"
	"fmt"
	"path/filepath"
	"testing"

	"jig/app/e2e/rig"
	"jig/engine/sys/fspath"
	"jig/engine/sys/testkit"
)

const push = "git push origin HEAD:refs/heads/wanted"

// asking returns a machine with the app open, and a host on which a request waits.
func asking(t *testing.T) (m *rig.Machine, big *rig.Host, app *rig.Terminal, reply func() rig.Reply) {
	m = rig.New(t)
	big = m.AddHost("big")
	app = m.App(120, 35)
	m.Jig("spawn", "api", "--host", "big", "--", "cat")
	api := big.Worker("api")
	reply = api.Ask(t.Context(), api.Bash(push))
	app.Await("asking")
	app.Press("2")
	app.Await("big:api", "y allow", "wanted")
	return m, big, app, reply
}

func TestAnAnswerThatALinkHoldsUpIsNeverApplied(t *testing.T) {
	t.Parallel()
	m, big, app, reply := asking(t)
	m.Sleeper("local")
	// Until its preview has come, no key answers a request.
	app.Answer("Escape")
	app.Await("n new")
	big.Freeze()
	app.Press("2")
	app.Await("◆ big:api")
	app.Answer("y")
	big.Mend()
	app.Await("y allow", "wants to push wanted")

	big.Freeze()
	app.Answer("y")
	app.Await("Answering")
	// Meanwhile this machine is as quick as ever.
	m.Jig("send", "local", "not held up")
	testkit.Equal(t, "the workers", len(m.Workers()), 2)
	app.Await("the answer was not sent")
	big.Mend()
	app.Await("y allow")
	app.Answer("n")
	testkit.Equal(t, "the decision", reply().Decision, "deny")
}

func TestACutLinkLeavesStaleRowsAndComesBack(t *testing.T) {
	t.Parallel()
	m, big, app, reply := asking(t)
	attached := m.Open(100, 30, "jig", "attach", "api")
	attached.Await("goes back")
	big.Cut()
	attached.Await("big stopped answering", "[exit 1]")
	app.Await("big has not answered for")
	app.AwaitGone("y allow")
	app.Answer("1")
	app.Await("stale", "big has not answered since", "check that `ssh big` works")
	rig.AwaitRow(t, m, "api", func(r rig.Row) bool { return r.StaleSince != nil })
	m.Refuses(1, "big cannot be reached", "kill", "api")
	m.Refuses(1, "last had the workers api", "hosts", "remove", "big")

	big.Mend()
	app.AwaitGone("stale")
	app.Await("wants to push wanted")
	rig.KillDaemon(t, big.Machine) // which the link starts again, and the request finds
	dialled := big.Dialled.Load()
	testkit.Eventually(t, func() error {
		if res := big.Run("", "daemon", "status"); res.Code != 0 {
			return errors.New(res.Text())
		}
		return nil
	})
	app.Press("2")
	app.Await("y allow", "wanted")
	m.Jig("send", "api", "through the one link")
	app.Answer("y")
	testkit.Equal(t, "the decision", reply().Decision, "allow")
	testkit.Equal(t, "the connections", big.Dialled.Load(), dialled)
	m.AwaitFile(m.State("notifications.jsonl"), `"worker":"big:api"`)
}

func TestThePersonsPolicyFollowsTheirWorkersAndAlwaysStaysOnTheHost(t *testing.T) {
	t.Parallel()
	m, big, app, reply := asking(t)
	app.Answer("A")
	app.Await("on big?", "beside jig's config on big")
	app.Answer("y")
	testkit.Equal(t, "the decision", reply().Decision, "allow")
	testkit.Equal(t, "a rule here", fspath.Exists(filepath.Join(m.Home, ".config/jig/always.toml")), false)
	api := big.Worker("api")
	api.Judges("allow", push)

	config := filepath.Join(m.Home, ".config/jig/config.toml")
	testkit.Write(t, config, "rules = [{ tool = 'bash', command = 'make *', decision = 'deny' }]\n"+testkit.Read(t, config))
	testkit.Eventually(t, func() error {
		if r := api.Hook(api.Bash("make all")); r.Decision != "deny" {
			return fmt.Errorf("got %+v", r)
		}
		return nil
	})
}
