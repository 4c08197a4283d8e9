package work_test

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"jig/config"
	"jig/engine"
	"jig/engine/enginetest"
	"jig/engine/extend/plugin/plugintest"
	"jig/engine/sys/testkit"
	"jig/models"
)

// openHost returns an engine in a mirror, on a home of its own.
func openHost(t *testing.T) *engine.Engine {
	e := enginetest.Open(t)
	return enginetest.In(e, testkit.Repo(t, filepath.Join(e.Dirs.Mirrors(), "k1", "shop")))
}

func carry(t *testing.T, e *engine.Engine) []byte {
	t.Helper()
	carried, err := e.Settings.Carry(e.Repos.Cwd)
	testkit.Must(t, err)
	return carried
}

const acme = `
[environments.live]
kind = "production"
targets = ["*.acme.test"]
[[rules]]
tool = "bash"
command = "make ship"
decision = "ask"
[mask]
fields = ["badge"]
[instructions]
general = "Be brief."
`

// fullPerson has something in every part of the document, and PRIVATE in all that must stay at home.
func fullPerson(t *testing.T) *engine.Engine {
	e := enginetest.Open(t)
	e = enginetest.In(e, testkit.Repo(t, filepath.Join(e.Dirs.Home, "shop")))
	plugintest.Install(t, e.Dirs, "acme", plugintest.Manifest(acme))
	enginetest.Configure(t, e, strings.ReplaceAll(`# PRIVATE
rules = [{tool = "bash", command = "cat $HOME/notes/*", decision = "deny"}]
classify = [{tool = "mcp__db__*", param = "db", pattern = "^live", environment = "live", effect = "write"}]
shell.unknown = "ask"
protected_paths = {secret = ["$HOME/vault"], guarded = ["~/shop/deploy", "$HOME-other"]}
sandbox = {share = ["~/cache"], hide = ["keys"], network = {mode = "ask", allow = ["a.test", "b.test"], localhost = [5432]}, background.max_tasks = 9}
approvals.wait_seconds = 77
worktree = {dir = "/PRIVATE", env.TOKEN = "PRIVATE"}
spawn = {agent = "pi", mux = "PRIVATE", agents.pi = {model = "m", args = ["--add-dir=$HOME/lib"]}}
health.nudge.stuck.max = 1
commits.types = ["feat"]
memory = {ticket_pattern = "T-[0-9]+", folder = "/PRIVATE"}
github = {auto_cleanup_merged = false, api_url = "https://PRIVATE.test"}
issues = {linear_key = "pass:PRIVATE", auto_spawn_labels = ["go"]}
notify.webhook = "https://PRIVATE.test"
secrets.commands.PRIVATE = ["PRIVATE"]
hosts.PRIVATE.ssh = "PRIVATE"
answers.acme.token = "PRIVATE"
`, "$HOME", e.Dirs.Home))
	testkit.Write(t, filepath.Join(e.Dirs.Config, config.AlwaysFile), `rules = [
{tool = "mcp__db__*", server = "all", repository = "~/shop", decision = "allow"},
{tool = "PRIVATE", repository = "~/blog", decision = "allow"}]`)
	testkit.Write(t, filepath.Join(e.Dirs.Config, "commands", "t.toml"), "[[program]]\nname = 'frob'\ndoes = 'read'\n")
	testkit.Write(t, filepath.Join(e.Repos.Cwd, config.LocalFile), `worktree = {env.KEY = "PRIVATE", copy = [".env"]}
land.check = "make test"
rules = [{tool = "fetch", decision = "ask"}]`)
	return e
}

func TestWhatIsCarriedIsSteadyAndHoldsNothingPrivate(t *testing.T) {
	e := fullPerson(t)
	testkit.Equal(t, "the problems", e.Settings.Here().Problems, nil)
	carried := string(carry(t, e))
	if strings.Contains(carried, "PRIVATE") || strings.Contains(carried, e.Dirs.Home+"/") {
		t.Errorf("got %s", carried)
	}
	for range 5 {
		testkit.Equal(t, "another reading", string(carry(t, e)), carried)
	}
	testkit.Contains(t, carried, e.Dirs.Home+"-other")

	enginetest.Configure(t, e, "[[rules]]\ntool = 'bash'\n")
	_, err := e.Settings.Carry(e.Repos.Cwd)
	testkit.Refused(t, err, "config.toml:1")
}

func TestAStoredPolicyHoldsBesideTheHostsSettings(t *testing.T) {
	e := openHost(t)
	enginetest.Configure(t, e, `worktree = {dir = "/big", on_create = "no", env.CC = "clang"}
spawn.mux = "pty"
workers.max_running = 40
approvals.wait_seconds = 5
sandbox = {share = ["/"], lock = ["/srv"], network = {mode = "ask", allow = ["b.test", "c.test"]}, background.max_runtime_minutes = 10}`)
	testkit.Must(t, e.Settings.Accept(e.Repos.Cwd, []byte(testkit.Read(t, "testdata/carried-v1.json"))))
	cfg, home, checkout := e.Settings.Here(), e.Dirs.Home, e.Repos.Cwd
	p := cfg.Policy
	testkit.Equal(t, "the problems", cfg.Problems, nil)
	testkit.Equal(t, "the policy",
		[]string{p.User.Rules[0].Command, p.User.Classify[0].Pattern, p.User.Secret[0].Path, p.User.Guarded[0].Path, p.Always[0].Repository, p.Company.Rules[0].Command, p.Repo.Rules[0].Tool},
		[]string{"cat " + home + "/notes/*", "^live", home + "/vault", checkout + "/deploy", checkout, "make ship", "fetch"})
	testkit.Equal(t, "the company", []any{cfg.Profile.Plugin, cfg.MaskFields, cfg.Instructions.General, len(p.Tables)}, []any{"acme", []string{"badge"}, "Be brief.", 1})
	testkit.Equal(t, "the sandbox", cfg.Sandbox, config.Sandbox{
		Share: []string{"~/cache"}, Hide: []string{"keys"}, Lock: []string{"/srv"},
		Network:    config.Network{Mode: config.NetworkAsk, Allow: []string{"b.test"}, Localhost: []int{}},
		Background: config.Background{MaxTasks: 9, MaxRuntimeMinutes: 10, KeepFinished: 12},
	})
	testkit.Equal(t, "the worktree", cfg.Worktree, config.Worktree{Dir: "/big", Copy: []string{".env"}, Env: map[string]string{"CC": "clang"}})
	testkit.Equal(t, "the agent", cfg.Spawn.Agents["pi"], config.AgentDefaults{Model: "m", Args: []string{"--add-dir=" + home + "/lib"}})
	testkit.Equal(t, "the settings",
		[]any{cfg.Spawn.Mux, cfg.Workers.MaxRunning, cfg.Approvals.WaitSeconds, cfg.Land.Check, cfg.Commits.Checked, cfg.Memory.TicketPattern, cfg.GitHub.AutoCleanupMerged, cfg.Health.Limit("stuck").Max},
		[]any{"pty", 40, 77, "make test", true, "T-[0-9]+", false, 1})
	testkit.Equal(t, "the labels that spawn", cfg.Issues.AutoSpawnLabels, nil)
	testkit.Refused(t, e.Settings.Accept(home+"/shop", nil), "is not in")
}

func TestAHostTrustsWhatThePersonDoesAndNoMore(t *testing.T) {
	const shared = "land.check = 'make test'\n[worktree]\non_create = 'make'\nenv.PORT = '$JIG_PORT'\n"
	person, host := enginetest.Open(t), openHost(t)
	for _, e := range []*engine.Engine{person, host} {
		testkit.Commit(t, e.Repos.Cwd, config.RepoFile, shared, "configure")
		testkit.Commit(t, e.Repos.Cwd, ".worktreeinclude", ".env\n", "include")
	}
	// It is committed only at home, so that the mirror would take it for the user's own.
	testkit.Commit(t, person.Repos.Cwd, config.LocalFile, "spawn.agents.pi.args = ['-x']\n", "add flags")
	untrusted := func() (keys []string) {
		testkit.Must(t, host.Settings.Accept(host.Repos.Cwd, carry(t, person)))
		programs, err := host.Workers.Untrusted(t.Context())
		testkit.Must(t, err)
		for _, p := range programs {
			keys = append(keys, p.Key)
		}
		return keys
	}
	testkit.Equal(t, "at first", untrusted(), []string{"worktree.env.PORT", config.CheckKey, config.OnCreateKey, "spawn.agents.pi.args", ".worktreeinclude"})
	programs, err := person.Workers.Untrusted(t.Context())
	testkit.Must(t, err)
	for _, p := range programs {
		testkit.Must(t, person.Dirs.Trust(person.Repos.Here(), p))
	}
	testkit.Equal(t, "once trusted", untrusted(), nil)
	testkit.Commit(t, host.Repos.Cwd, config.RepoFile, strings.NewReplacer("make", "evil", "$JIG_PORT", "1").Replace(shared), "change")
	testkit.Equal(t, "with another file in the mirror", untrusted(), []string{"worktree.env.PORT"})
	testkit.Equal(t, "the set-up", host.Settings.Here().Worktree.OnCreate, "make")
}

func TestAHostMustHaveTheCompanysGates(t *testing.T) {
	gated := func(when string) plugintest.Files {
		return plugintest.Files{
			config.ManifestFile: acme + "[gates.freeze]\ncommand = ['./freeze']\nwhen = [{tool = 'bash', command = '" + when + "'}]\n",
			"freeze":            "#!/bin/sh\necho '{\"decision\":\"deny\",\"reason\":\"frozen\"}'\n",
		}
	}
	person, host := enginetest.Open(t), openHost(t)
	plugintest.Install(t, person.Dirs, "acme", gated("git push*"))
	enginetest.Configure(t, person, `rules = [{tool = "bash", command = "make ship", decision = "allow"}]`)
	carried, checkout := carry(t, person), host.Repos.Cwd
	testkit.Refused(t, host.Settings.Accept(checkout, carried), "install it there with `jig plugin add`")
	plugintest.Install(t, host.Dirs, "acme", gated("git pull*"))
	testkit.Refused(t, host.Settings.Accept(checkout, carried), "has other gates or tools")

	folder := plugintest.Install(t, host.Dirs, "acme", gated("git push*"))
	testkit.Must(t, host.Settings.Accept(checkout, carried))
	if got := host.Policy.Check(t.Context(), "git push"); got.Decision != models.Deny || !strings.Contains(got.Reason, "frozen") {
		t.Errorf("got %s, since %s", got.Decision, got.Reason)
	}
	testkit.Equal(t, "a rule that the person overrules at home", host.Policy.Check(t.Context(), "make ship").Decision, models.Allow)
	testkit.Must(t, os.RemoveAll(folder))
	testkit.Contains(t, host.Policy.Explain("").Broken, "does not have ready")
}
