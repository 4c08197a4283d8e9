package guard

import (
	"fmt"
	"net"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync/atomic"
	"testing"

	"jig/app/e2e/rig"
	"jig/engine/sys/proc"
	"jig/engine/sys/testkit"
)

func TestAWatchIsNoWayRoundTheGateOrTheSandbox(t *testing.T) {
	t.Parallel()
	m := rig.New(t)
	site := httptest.NewServer(http.NotFoundHandler())
	defer site.Close()
	run, others := inWorker(m), m.Jig("watch", "add", "file", "never")
	tree := m.Workers()[0].Worktree
	said := func(line string) string {
		res := run(line)
		return strings.TrimSpace(string(res.Stdout) + string(res.Stderr))
	}
	testkit.Write(t, tree+"/add.sh", "jig watch add file x\n")
	for line, refusal := range map[string]string{
		"jig watch add file ~/.ssh/id_ed25519":         "jig blocked this call",
		"jig watch add command -- git push origin api": "jig is not open",
		"jig watch add command '# outside: why\ntrue'": "never runs outside",
		"jig watch add file x --worker other":          "name no worker",
		"jig watch stop " + others:                     "no such watch",
		"sh add.sh":                                    "a script in the sandbox cannot",
	} {
		testkit.Contains(t, said(line), refusal)
	}
	testkit.Equal(t, "what the agent lists", run("jig watch list --json").Text(), "[]")

	app := m.App(120, 35)
	testkit.Write(t, tree+"/key.txt", rig.Planted+"\nana@example.com\n")
	m.Configure("[[classify]]\ntool = 'bash'\nparam = 'command'\npattern = '^cat key'\nenvironment = 'production'\neffect = 'read'\n")
	looked := said("jig watch add command 'sh look.sh; cat key.txt'")
	if shown := awaitWatch(m, looked, "succeeded", "[redacted:", "email#"); strings.Contains(shown, "key-material") {
		t.Fatalf("a poll ran outside the sandbox:\n%s", shown)
	}

	awaitWatch(m, m.In(tree).Jig("watch", "add", "command", "cat key.txt"), "[redacted:", "email#") // an agent can read its file

	testkit.Write(t, tree+"/.env", "STAGE=one\n")
	asked := strings.TrimSpace(approving(app, run, "jig watch add command -- grep two .env", "jig repeats it without asking again", "y"))
	awaitWatch(m, asked, "exits with code 1")
	fetching := said("jig watch add url " + site.URL)
	awaitWatch(m, fetching, "404 Not Found")
	m.Configure("sandbox.network.mode = 'off'\n[[rules]]\ntool = 'bash'\ncommand = 'grep *'\ndecision = 'deny'\n")
	awaitWatch(m, asked, "denied", "config.toml")
	awaitWatch(m, fetching, "denied", "The sandbox refused")
	testkit.Contains(t, said("jig watch add port "+site.Listener.Addr().String()), "The sandbox refused")

	orphan := said("jig watch add file never")
	m.Jig("rm", "--force", "api")
	awaitWatch(m, orphan, "stopped", "Its worker was removed.")
}

func TestAnAgentsWatchOnAPanelsToolIsAskedAboutAndEndsWhenTheToolSays(t *testing.T) {
	t.Parallel()
	m := rig.New(t)
	folder := writePanel(m, map[string]string{
		"rollout": `if [ -e rolled ]; then echo '{"done":{"summary":"2 of 2 zones"}}'; else echo '{"summary":"1 of 2 zones"}'; fi`,
	})
	run, app := inWorker(m), m.App(120, 35)
	approvePanel(m, app, folder, "y")
	app.Press("1")
	id := strings.TrimSpace(approving(app, run, "jig watch add tool "+folder+" rollout", folder, "y"))
	awaitWatch(m, id, "open", "1 of 2 zones")
	testkit.Equal(t, "the exit code of polling it now", run("jig watch poll "+id).Code, 0)
	testkit.Write(t, m.Repo+"/rolled", "")
	awaitWatch(m, id, "succeeded", "2 of 2 zones")
}

func TestAnAgentsWatchReachesOnlyWhatAFilteredNetworkLets(t *testing.T) {
	t.Parallel()
	m := rig.New(t)
	var reached atomic.Int32
	unlisted := httptest.NewServer(http.HandlerFunc(func(http.ResponseWriter, *http.Request) { reached.Add(1) }))
	defer unlisted.Close()
	pages := http.NewServeMux()
	pages.HandleFunc("/up", func(http.ResponseWriter, *http.Request) {})
	pages.Handle("/moved", http.RedirectHandler(unlisted.URL, http.StatusFound))
	listed := httptest.NewServer(pages)
	defer listed.Close()
	port := func(site *httptest.Server) int { return site.Listener.Addr().(*net.TCPAddr).Port }
	m.Configure(fmt.Sprintf("[sandbox.network]\nmode = 'filtered'\nlocalhost = [%d]\ndeny = ['*.example.test']\n", port(listed)))
	run := inWorker(m)
	for args, refusal := range map[string]string{
		"url " + unlisted.URL:               "sandbox.network.localhost",
		fmt.Sprint("port ", port(unlisted)): "sandbox.network.localhost",
		"url http://api.example.test/":      "sandbox.network.deny",
	} {
		testkit.Contains(t, string(run("jig watch add "+args).Stderr), refusal)
	}

	m.App(120, 35)
	add := func(args string) string { return run("jig watch add " + args).Text() }
	testkit.Write(t, m.Workers()[0].Worktree+"/get.sh", `exec 3<>"/dev/tcp/127.0.0.1/$1" && printf 'GET /up HTTP/1.0\r\n\r\n' >&3 && head -1 <&3`)
	for id, text := range map[string]string{
		add("url " + listed.URL + "/up"):                           "succeeded",
		add(fmt.Sprint("port ", port(listed))):                     "succeeded",
		add("url " + listed.URL + "/moved"):                        "denied",
		add(fmt.Sprint("command -- bash get.sh ", port(listed))):   "200 OK",
		add(fmt.Sprint("command -- bash get.sh ", port(unlisted))): "exits with code 1",
	} {
		awaitWatch(m, id, text)
	}
	testkit.Equal(t, "requests to the port that is not listed", reached.Load(), 0)
}

func TestAnAgentsPollDoesNotPassForThePerson(t *testing.T) {
	t.Parallel()
	m := rig.New(t)
	run := inWorker(m)
	m.Jig("sandbox", "off", "api")
	m.App(120, 35)
	testkit.Write(t, m.Workers()[0].Worktree+"/forget.sh", "jig panel forget\n")
	nested, scripted := run("jig watch add command -- jig watch add command -- git push origin api"), run("jig watch add command -- sh forget.sh")
	own := m.Jig("watch", "add", "command", "--", "jig", "panel", "forget")
	awaitWatch(m, nested.Text(), "cannot stand in for a person")
	awaitWatch(m, scripted.Text(), "cannot stand in for a person")
	awaitWatch(m, own, "succeeded")
	testkit.Equal(t, "the watches", len(listWatches(m)), 3)
	testkit.Equal(t, "what was pushed", m.Pushed("api"), "")
}

func TestAnAgentThatJigDidNotStartWatchesOnlyLocalReadsUnasked(t *testing.T) {
	t.Parallel()
	m := rig.New(t)
	testkit.Write(t, m.Repo+"/jig.toml", "[[rules]]\ntool = 'bash'\ncommand = 'grep *'\ndecision = 'deny'\n")
	others := m.Jig("watch", "add", "file", "never")
	agent := startMCP(t, m)
	agent.initialize()
	agent.next()
	for i, c := range [][2]string{
		{`"action":"start","kind":"command","spec":{"command":"sh build.sh"}`, "own prompts and sandbox would not apply"},
		{`"action":"start","kind":"port","spec":{"port":3000}`, "own prompts and sandbox would not apply"},
		{`"action":"start","kind":"command","spec":{"command":"grep -q ok log"},"dir":"` + m.Root + `"`, "jig.toml"},
		{`"action":"stop","id":"` + others + `"`, "no such watch"},
		{`"action":"start","kind":"command","spec":{"command":"cat jig.toml"}`, "tells the user of the result"},
		{`"action":"list"`, "Your watches: 1"},
	} {
		agent.call(i+1, "watch", "{"+c[0]+"}")
		agent.next(c[1])
	}

	// On the command line, an agent is known by the name of a process above jig.
	testkit.Program(t, m.Bin("claude"), "#!/bin/sh\nsh -c \"$1\"\nexit\n")
	run := func(line string) proc.Result {
		res, _ := proc.Run(t.Context(), proc.Cmd{Argv: []string{m.Bin("claude"), line}, Dir: m.Dir, Env: m.Env})
		return res
	}
	testkit.Contains(t, string(run("jig watch add command -- grep ok log").Stderr), "jig.toml")
	app, added := m.App(120, 35), make(chan proc.Result, 1)
	app.Press("2")
	go func() { added <- run("jig watch add command -- touch built") }()
	app.Await("jig repeats it without asking again")
	app.Answer("y")
	awaitWatch(m, (<-added).Text(), "succeeded")
	m.AwaitFile(m.State("notifications.jsonl"), `touch built\" succeeded`)
}
