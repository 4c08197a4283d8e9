package e2e

import (
	"encoding/json"
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"testing"

	"jig/app/e2e/rig"
	"jig/app/e2e/scripted"
	"jig/engine/store"
	"jig/engine/testkit"
	"jig/models"
)

type watchRow struct{ ID, Title, Status, Outcome, Summary, Problem string }

func listWatches(m *rig.Machine) (rows []watchRow) {
	m.T.Helper()
	testkit.Must(m.T, json.Unmarshal([]byte(m.Jig("watch", "list", "--json")), &rows))
	return rows
}

// awaitWatch waits until `jig watch show` prints all the texts, and returns what it prints.
func awaitWatch(m *rig.Machine, id string, texts ...string) (shown string) {
	m.T.Helper()
	testkit.Eventually(m.T, func() error {
		shown = m.Jig("watch", "show", id)
		for _, text := range texts {
			if !strings.Contains(shown, text) {
				return fmt.Errorf("want %q in:\n%s", text, shown)
			}
		}
		return nil
	})
	return shown
}

func awaitStored(m *rig.Machine, id string, want func(models.Watch) bool) {
	m.T.Helper()
	testkit.Eventually(m.T, func() error {
		var w models.Watch
		if err := store.ReadJSON(m.State("watches", id+".json"), 1, &w); err != nil || !want(w) {
			return fmt.Errorf("the watch is %+v (%w)", w, err)
		}
		return nil
	})
}

func killDaemon(m *rig.Machine) {
	var status models.DaemonStatus
	testkit.Must(m.T, json.Unmarshal(m.Run("", "daemon", "status", "--json").Stdout, &status))
	if status.Pid <= 1 {
		m.T.Fatalf("no daemon runs: %+v", status)
	}
	testkit.Must(m.T, syscall.Kill(status.Pid, syscall.SIGKILL))
}

func TestAWatchTellsItsAgentOnceThoughTheDaemonIsKilled(t *testing.T) {
	t.Parallel()
	m, d := rig.New(t), claudeDriver()
	start := func(title, path string) scripted.Step {
		return d.mcp("jig", "watch", map[string]any{"action": "start", "kind": "file", "title": title, "spec": map[string]string{"path": path}})
	}
	model := d.start(t, m, start("the build", "built"), start("the ENG-7 report", "report"), scripted.Say("I'll wait."))
	daemon(m)
	m.Jig("spawn", "api", "--prompt", "wait for the build")
	awaitTold(t, model, "is open")
	tree := m.Await("api", "idle").Worktree
	rows := listWatches(m)
	equal(t, "the watches", len(rows), 2)
	awaitWatch(m, rows[0].ID, "does not exist")

	// Once while it waits, and once more as its result is being typed.
	killDaemon(m)
	testkit.Write(t, tree+"/built", "ok")
	m.Open(200, 50, "jig", "daemon", "start")
	awaitStored(m, rows[0].ID, func(w models.Watch) bool { return w.Untold != nil && w.Untold.Tries > 0 || !w.Told.IsZero() })
	killDaemon(m)
	daemon(m)
	awaitTold(t, model, "ended: succeeded. This was found after")

	// A worker that has exited hears when it is resumed. That a later result has
	// come also shows that the first is not coming again.
	m.Await("api", "idle")
	m.Jig("kill", "api")
	testkit.Write(t, tree+"/report", "done")
	m.Jig("watch", "poll", rows[1].ID)
	awaitWatch(m, rows[1].ID, "succeeded")
	m.Jig("resume", "api")
	awaitTold(t, model, "report exists (4 bytes)")
	heard := model.Heard()
	equal(t, "results of the build", strings.Count(heard[len(heard)-1], "built exists (2 bytes)"), 1)
	equal(t, "results of the report", strings.Count(heard[len(heard)-1], "report exists"), 1)
	if _, err := os.Stat(m.State("events", filepath.Base(tree), "ticket.json")); err == nil {
		t.Error("jig's own message activated a ticket")
	}
}

func TestAPersonsWatchesOfEveryKindNotifyThem(t *testing.T) {
	t.Parallel()
	m := rig.New(t)
	head := testkit.Git(t, m.Repo, "rev-parse", "HEAD")
	pull := m.Publish(m.OnGitHub(""), m.Repo, m.Remote).OpenDraft("api", head).FailCheck("lint").Approve("ana")
	site := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) { fmt.Fprint(w, "all well") }))
	defer site.Close()
	m.Sleeper("api")
	m.Sleeper("plain") // nothing is typed into what may be a shell
	testkit.Write(t, m.State("watches", "00000000.json"), "{")
	first := m.Run("", "watch", "add", "file", "README.md")
	contains(t, string(first.Stderr), "jig is not running")
	add := func(args ...string) string { return m.Jig(append([]string{"watch", "add"}, args...)...) }
	testkit.Write(t, m.Repo+"/README.md", "hi")
	want := map[string]string{
		first.Text(): "README.md exists",
		add("port", site.Listener.Addr().String()):           "takes connections",
		add("url", site.URL, "--text", "well"):               `200 OK, with "well"`,
		add("command", "--", "printf", "%s", "$(not run) ✓"): "$(not run) ✓",
		add("command", "echo no; exit 3", "--timeout", "1s"): "timed-out\nNot done after 1s. The command exits with code 3.\nno",
		add("checks"):                            "failed: lint",
		add("pr", fmt.Sprint(pull.Number)):       "ana approved",
		add("worker", "api"):                     "api has ended: stopped",
		add("file", ".", "--worker", "plain"):    "The folder",
		add("tool", ".", "poll", "--timeout=1s"): "panel.json",
	}
	stopped := add("file", "never")
	m.Jig("watch", "stop", stopped)
	m.Jig("kill", "api")
	m.Refuses(1, "has finished already", "watch", "stop", stopped)
	m.Refuses(1, "no such watch", "watch", "stop", "../../x")
	m.Refuses(2, "use one of file, port", "watch", "add", "flie", "x")
	m.Refuses(1, "cannot hold a secret", "watch", "add", "url", site.URL+"/?token="+planted)

	app := m.App(120, 35)
	for id, text := range want {
		awaitWatch(m, id, text)
	}
	app.Press("4")
	app.Await("00000000.json is damaged", "file README.md succeeded", "file never stopped")
	testkit.Eventually(t, func() error {
		log, _ := os.ReadFile(m.State("notifications.jsonl"))
		if n := strings.Count(string(log), `"watch_done"`); n != len(want) {
			return fmt.Errorf("%d notifications:\n%s", n, log)
		}
		return nil
	})
}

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
		contains(t, said(line), refusal)
	}
	equal(t, "what the agent lists", run("jig watch list --json").Text(), "[]")

	app := m.App(120, 35)
	testkit.Write(t, tree+"/key.txt", planted+"\nana@example.com\n")
	m.Configure("[[classify]]\ntool = 'bash'\nparam = 'command'\npattern = '^cat key'\nenvironment = 'production'\neffect = 'read'\n")
	looked := said("jig watch add command 'sh look.sh; cat key.txt'")
	if shown := awaitWatch(m, looked, "succeeded", "[redacted:", "email#"); strings.Contains(shown, "key-material") {
		t.Fatalf("a poll ran outside the sandbox:\n%s", shown)
	}

	testkit.Write(t, tree+"/.env", "STAGE=one\n")
	asked := strings.TrimSpace(approving(app, run, "jig watch add command -- grep two .env", "jig repeats it without asking again", "y"))
	awaitWatch(m, asked, "exits with code 1")
	fetching := said("jig watch add url " + site.URL)
	awaitWatch(m, fetching, "404 Not Found")
	m.Configure("sandbox.network.mode = 'off'\n[[rules]]\ntool = 'bash'\ncommand = 'grep *'\ndecision = 'deny'\n")
	awaitWatch(m, asked, "denied", "config.toml")
	awaitWatch(m, fetching, "denied", "The sandbox refused")
	contains(t, said("jig watch add port "+site.Listener.Addr().String()), "The sandbox refused")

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
	equal(t, "the exit code of polling it now", run("jig watch poll "+id).Code, 0)
	testkit.Write(t, m.Repo+"/rolled", "")
	awaitWatch(m, id, "succeeded", "2 of 2 zones")
}
