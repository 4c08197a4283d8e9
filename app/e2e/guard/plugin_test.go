package guard

import (
	"encoding/base64"
	"fmt"
	"io/fs"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"sync/atomic"
	"testing"

	"jig/app/e2e/rig"
	"jig/engine/extend/plugin/plugintest"
	"jig/engine/guard/secret/passtest"
	"jig/engine/sys/testkit"
)

const shopToken = "plain-words-for-the-shop-4417"

func installPlugin(m *rig.Machine, name string, files plugintest.Files) string {
	m.T.Helper()
	return plugintest.Install(m.T, plugintest.DirsIn(m.Home), name, files)
}

func decisionOn(m *rig.Machine, command string) string {
	m.T.Helper()
	return m.Hook(m.Bash(command)).Reason
}

func TestEachCompanyHoldsInItsOwnRepositoryOnly(t *testing.T) {
	t.Parallel()
	shop := rig.New(t)
	blog, hobby := shop.In(testkit.Repo(t, shop.Root+"/blog")), shop.In(testkit.Repo(t, shop.Root+"/hobby"))
	testkit.Git(t, blog.Dir, "remote", "add", "origin", "git@Git.Globex.example:web/blog.git")
	for _, name := range []string{"acme", "globex"} {
		installPlugin(shop, name, plugintest.Manifest(strings.ReplaceAll(`
rules = [{tool = "bash", command = "make $NAME", decision = "deny"}]
environments.live = {kind = "production", targets = ["$NAME-live"]}
protected_paths.secret = ["~/.$NAME"]
mask.fields = ["$NAME_badge"]`, "$NAME", name)))
	}
	shop.Configure(`environments.live.kind = "test"
rules = [{tool = "bash", command = "kubectl *", decision = "allow"}]
profiles = [{plugin = "acme", when.folders = ["` + shop.Root + `/sh*"]}, {plugin = "globex", when.remotes = ["git.globex.example:web/*"]}]`)
	api := shop.In(shop.Sleeper("api").Worktree)
	asWorker := api.In(api.Dir)
	asWorker.Setenv("JIG_WORKER_ID", filepath.Base(api.Dir))
	holds := func(m *rig.Machine, company string) {
		t.Helper()
		for _, name := range []string{"acme", "globex"} {
			for _, command := range []string{"make " + name, "kubectl --context " + name + "-live delete pod x"} {
				testkit.Equal(t, company+" denies "+command, m.Hook(m.Bash(command)).Decision == "deny", name == company)
			}
		}
	}
	holds(shop, "acme")
	holds(asWorker, "acme")
	holds(blog, "globex")
	holds(hobby, "")
	testkit.Contains(t, decisionOn(hobby, "cat ~/.acme/key"), "is secret")
	testkit.Contains(t, hobby.Run(`{"globexBadge":"B-17"}`, "mask").Text(), "personal#")
	testkit.Contains(t, api.Jig("profile"), "The profile is acme: the folder "+shop.Repo+" matches", "config.toml:3")
	testkit.Contains(t, blog.Jig("profile", "--json"), `"plugin": "globex"`, "origin, Git.Globex.example:web/blog,")
	testkit.Contains(t, string(shop.Run("", "rules").Stderr), "environments.live: stays production here")

	testkit.Contains(t, api.Jig("profile", "globex"), "for this worker")
	holds(asWorker, "globex")
	testkit.Contains(t, shop.Jig("profile"), "is acme")
	testkit.Contains(t, shop.Jig("profile", "none"), "is none")
	testkit.Contains(t, blog.Jig("profile", "auto", "--worker", "api"), "is none: you chose it for "+shop.Repo)
	shop.Refuses(1, "use one of acme, globex, none, auto", "profile", "initech")
	shop.Jig("profile", "auto")
	holds(asWorker, "acme")
}

func TestOnlyAPersonAtATerminalAddsAPlugin(t *testing.T) {
	t.Parallel()
	m, files := rig.New(t), plugintest.Example(t)
	folder := plugintest.Write(t, "checkout", files)
	m.Refuses(1, "run this in a terminal", "plugin", "add", folder)
	m.Jig("spawn", "api", "--", "sh", "-c", `for verb in "plugin add $0" "plugin remove acme" "profile none"; do jig $verb; done 2>said; echo end >>said; sleep 600`, folder)
	said := m.Await("api", "running").Worktree + "/said"
	m.AwaitFile(said, "end")
	testkit.Equal(t, "refusals", strings.Count(testkit.Read(t, said), "cannot stand in for a person"), 3)
	add := func(key string, shown ...string) *rig.Terminal {
		window := m.Open(140, 50, "jig", "plugin", "add", folder)
		window.Await(append(shown, "Approve acme?")...)
		window.Press(key, "Enter")
		return window
	}
	add("n", "gates.freeze: sh ./freeze.sh", "pass:acme/shop", "shop.acme.example:443").Await("nothing was changed", "[exit 1]")
	testkit.Equal(t, "the list", m.Jig("plugin", "list", "--json"), "[]")
	add("y").Await("Installed acme", "2 questions", "The profile is acme", "[exit 0]")
	testkit.Write(t, folder+"/freeze.sh", "exit 1")
	m.Configure("answers.acme.shop = 'https://shop.example'")
	add("y", "+ Runs gates.freeze").Await("Updated acme", "1 question")
	testkit.Contains(t, decisionOn(m, "helm upgrade shop ."), "the gate acme.freeze failed")

	testkit.Write(t, m.Home+"/.config/jig/plugins/acme/plugin.toml", files["plugin.toml"]+"[oops")
	testkit.Contains(t, m.Jig("plugin", "list"), "acme", "broken", "active")
	testkit.Contains(t, decisionOn(m, "touch a"), "policy is broken", "acme/plugin.toml:")
	m.Jig("plugin", "remove", "acme")
	testkit.Equal(t, "the reason", decisionOn(m, "touch a"), "")
}

// acmeShop is the API of the manual's plugin. It echoes its token, which is in pass.
type acmeShop struct{ orders, resets atomic.Int32 }

func startAcme(t *testing.T, m *rig.Machine, config string) *acmeShop {
	shop, routes := &acmeShop{}, http.NewServeMux()
	shop.orders.Store(3)
	routes.HandleFunc("GET /api/orders/{id}", func(w http.ResponseWriter, r *http.Request) {
		if got := r.Header.Get("Authorization"); got != "Bearer "+shopToken {
			http.Error(w, "who are you?", http.StatusUnauthorized)
		} else if r.PathValue("id") == "500" {
			http.Error(w, "we broke on "+shopToken, http.StatusInternalServerError)
		} else {
			fmt.Fprintf(w, `{"state":"shipped","loyaltyNumber":"LN-5521","heard":%q,"coded":%q,"log":%q}`, shopToken,
				base64.StdEncoding.EncodeToString([]byte(shopToken)), strings.Repeat("long line. ", 6000*strings.Count(r.PathValue("id"), "9")))
		}
	})
	routes.HandleFunc("GET /api/staging/count", func(w http.ResponseWriter, _ *http.Request) { fmt.Fprint(w, shop.orders.Load()) })
	routes.HandleFunc("POST /api/staging/reset", func(http.ResponseWriter, *http.Request) { shop.resets.Add(1) })
	server := httptest.NewServer(routes)
	t.Cleanup(server.Close)
	store := passtest.New(t)
	store.Insert("acme/shop", shopToken)
	for program := range strings.FieldsSeq("pass gpg getopt dirname which base64") {
		if _, err := os.Lstat(m.Bin(program)); err != nil {
			m.Link(testkit.Need(t, program, "install pass"))
		}
	}
	m.Configure(fmt.Sprintf("%s\nanswers.acme.shop = %q\nsecrets.pass = {store_dir = %q, gnupg_home = %q}\n", config, server.URL, store.Dir, store.GnupgHome))
	files := plugintest.Example(t)
	files["plugin.toml"] = strings.Replace(files["plugin.toml"], "[instructions]", "[instructions]\nticket = 'Name the order in Now.'", 1)
	files["freeze.sh"] = "echo >> ~/gate-runs\n" + files["freeze.sh"]
	installPlugin(m, "acme", files)
	return shop
}

// nowhereUnder fails if a file holds the token, and returns how many it read in a folder of that name.
func nowhereUnder(t *testing.T, root, folder string) (read int) {
	testkit.Must(t, filepath.WalkDir(root, func(path string, entry fs.DirEntry, err error) error {
		if err == nil && entry.Type().IsRegular() {
			data, _ := os.ReadFile(path)
			if strings.Contains(string(data), shopToken) || strings.Contains(string(data), base64.StdEncoding.EncodeToString([]byte(shopToken))[:32]) {
				t.Errorf("the token is in %s", path)
			}
			read += strings.Count(path, "/"+folder+"/")
		}
		return nil
	}))
	return read
}

func TestAPluginsSecretReachesItsAPIAndNothingElse(t *testing.T) {
	t.Parallel()
	var shop *acmeShop
	s := rig.StartSession(t, rig.ClaudeDriver(), func(m *rig.Machine) {
		m.Setenv("JIG_LOG", "debug")
		shop = startAcme(t, m, "")
	})
	s.M.Jig("ticket", "ENG-1", "--worker", "api")
	order := func(id any) string { return s.Turn(s.MCP("jig", "order", map[string]any{"id": id}))() }
	testkit.Contains(t, order(7), "shipped", "personal#", "[redacted")
	testkit.Contains(t, strings.Join(s.Model.Requests(), ""), "never in the database", "Name the order in Now.")
	testkit.Contains(t, order(9), "/spill/")
	testkit.Contains(t, order(500), "500 Internal Server Error", "we broke on [redacted")

	reset := s.Turn(s.MCP("jig", "reset", struct{}{}))
	s.Answer("y", "delete 3 orders on staging")
	testkit.Contains(t, reset(), "Staging is as new.")
	testkit.Equal(t, "resets", shop.resets.Load(), 1)

	testkit.Program(t, s.M.Bin("helm"), "#!/bin/sh\necho upgraded\n")
	upgrade := s.Turn(s.Bash("ls"), s.Bash("helm upgrade shop ."))
	s.Answer("y", "helm upgrade")
	testkit.Contains(t, upgrade(), "upgraded")
	testkit.Equal(t, "the gate's runs", testkit.Read(t, s.M.Home+"/gate-runs"), "\n")
	testkit.Write(t, s.M.Home+"/.acme-freeze", "")
	testkit.Contains(t, s.Turn(s.Bash("helm upgrade shop ."))(), "releases are frozen")

	s.M.Jig("kill", "api")
	s.NeverTold(shopToken, base64.StdEncoding.EncodeToString([]byte(shopToken))[:32], "LN-5521")
	testkit.Contains(t, rig.Records(t, s.M), `"facts":{"status":200}`, `"facts":{"reset":true}`, `"plugin":"acme"`, `"gate":"acme.freeze"`)
	mcpLacks(t, rig.Records(t, s.M), "frozen")
	for _, folder := range []string{"spill", "records", "logs", "evidence", ".claude"} {
		if nowhereUnder(t, s.M.Root, folder) == 0 {
			t.Errorf("there is no file in %s to look at", folder)
		}
	}
}

func TestEveryAgentIsBriefedAndFindsADeferredTool(t *testing.T) {
	t.Parallel()
	for _, d := range rig.Drivers() {
		t.Run(d.Agent, func(t *testing.T) {
			s := rig.StartSession(t, d, func(m *rig.Machine) { startAcme(t, m, "tools.deferred = ['reset']") })
			testkit.Contains(t, s.Turn(s.MCP("jig", "order", map[string]int{"id": 7}))(), "shipped")
			all := strings.Join(s.Model.Requests(), "")
			testkit.Contains(t, all, "never in the database")
			mcpLacks(t, all, "back to the seed")
			testkit.Contains(t, s.Turn(s.MCP("jig", "find_tools", map[string]string{"query": "staging data"}))(), "back to the seed")
			reset := s.Turn(s.MCP("jig", "find_tools", map[string]string{"call": "reset"}))
			s.Answer("y", "delete 3 orders on staging")
			testkit.Contains(t, reset(), "Staging is as new.")
		})
	}
}

func TestACallThatIsInvalidOrStaleDoesNotRun(t *testing.T) {
	t.Parallel()
	m := rig.New(t)
	shop := startAcme(t, m, "tools.deferred = ['*']")
	app, client := m.App(120, 35), startMCP(t, m)
	client.initialize()
	client.next("never in the database", `"listChanged":true`)
	client.send(`"method":"notifications/initialized"`)
	client.send(`"id":1,"method":"tools/list"`)
	mcpLacks(t, client.next("find_tools"), `"name":"reset"`)
	client.call(2, "find_tools", `{"query":"reset"}`)
	client.until("tools/list_changed")
	testkit.Contains(t, m.Hook(m.Payload("PreToolUse", "mcp__jig__reset", map[string]bool{"all": true})).Reason, "does not fit the tool's schema")

	allowed := m.Ask(t.Context(), m.Payload("PreToolUse", "mcp__jig__reset", struct{}{}))
	app.Await("Approvals 1")
	app.Press("2")
	app.Await("delete 3 orders on staging")
	app.Answer("y")
	testkit.Equal(t, "the decision", allowed().Decision, "allow")
	shop.orders.Store(3000)
	client.call(3, "reset", `{}`)
	client.until(`"id":3`, "no longer what the user approved", `"isError":true`)
	m.Jig("profile", "none")
	m.Configure("rules = [{tool = 'mcp__jig__reset', decision = 'allow'}]")
	client.call(4, "reset", `{}`)
	client.until(`"id":4`, "no longer active")
	testkit.Equal(t, "resets", shop.resets.Load(), 0)
	testkit.Contains(t, rig.Records(t, m), `"errorKind":"invalid"`, `"errorKind":"refused"`)
}

func TestAPluginsWatchWaitsForItsPlugin(t *testing.T) {
	t.Parallel()
	m := rig.New(t)
	files := plugintest.Files{"poll": `read -r call; case $call in *'"input":{"id":42}'*) echo '{"done":{"summary":"42 is live"}}';; esac`, "plugin.toml": `[watches.deploy]
description = "a deploy ends"
environment = "live"
command = ["sh", "./poll"]
input = {required = ["id"], properties.id.type = "integer"}`}
	folder := installPlugin(m, "acme", files)
	m.Refuses(1, "does not fit", "watch", "add", "acme.deploy", "id=latest")
	id := m.Jig("watch", "add", "acme.deploy", "id=42")
	testkit.Write(t, folder+"/poll", "")
	m.App(100, 30)
	testkit.Contains(t, m.Jig("watch", "list", "--json"), `"waiting"`)
	installPlugin(m, "acme", files)
	testkit.Eventually(t, func() error {
		if shown := m.Jig("watch", "show", id); !strings.Contains(shown, "42 is live") {
			return fmt.Errorf("the watch is\n%s", shown)
		}
		return nil
	})
}
