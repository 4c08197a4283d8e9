package guard

import (
	"encoding/json"
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"jig/app/e2e/rig"
	"jig/app/e2e/scripted"
	"jig/engine/sys/store"
	"jig/engine/sys/testkit"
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

func TestAWatchTellsItsAgentOnceThoughTheDaemonIsKilled(t *testing.T) {
	t.Parallel()
	m, d := rig.New(t), rig.ClaudeDriver()
	start := func(title, path string) scripted.Step {
		return d.MCP("jig", "watch", map[string]any{"action": "start", "kind": "file", "title": title, "spec": map[string]string{"path": path}})
	}
	model := d.Start(t, m, start("the build", "built"), start("the ENG-7 report", "report"), scripted.Say("I'll wait."))
	rig.Daemon(m)
	m.Jig("spawn", "api", "--prompt", "wait for the build")
	rig.AwaitTold(t, model, "is open")
	tree := m.Await("api", "idle").Worktree
	rows := listWatches(m)
	testkit.Equal(t, "the watches", len(rows), 2)
	awaitWatch(m, rows[0].ID, "does not exist")

	// Once while it waits, and once more as its result is being typed.
	rig.KillDaemon(t, m)
	testkit.Write(t, tree+"/built", "ok")
	m.Open(200, 50, "jig", "daemon", "start")
	awaitStored(m, rows[0].ID, func(w models.Watch) bool { return w.Untold != nil && w.Untold.Tries > 0 || !w.Told.IsZero() })
	rig.KillDaemon(t, m)
	rig.Daemon(m)
	rig.AwaitTold(t, model, "ended: succeeded. This was found after")

	// A worker that has exited hears when it is resumed. That a later result has
	// come also shows that the first is not coming again.
	m.Await("api", "idle")
	m.Jig("kill", "api")
	testkit.Write(t, tree+"/report", "done")
	m.Jig("watch", "poll", rows[1].ID)
	awaitWatch(m, rows[1].ID, "succeeded")
	m.Jig("resume", "api")
	rig.AwaitTold(t, model, "report exists (4 bytes)")
	heard := model.Heard()
	testkit.Equal(t, "results of the build", strings.Count(heard[len(heard)-1], "built exists (2 bytes)"), 1)
	testkit.Equal(t, "results of the report", strings.Count(heard[len(heard)-1], "report exists"), 1)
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
	testkit.Contains(t, string(first.Stderr), "jig is not running")
	add := func(args ...string) string { return m.Jig(append([]string{"watch", "add"}, args...)...) }
	testkit.Write(t, m.Repo+"/README.md", "hi")
	ops := writePanel(m, map[string]string{"poll": "true"})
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
		add("tool", ops, "poll", "--timeout=1s"): "is not approved",
	}
	stopped := add("file", "never", "--timeout", "2d")
	m.Jig("watch", "stop", stopped)
	m.Jig("kill", "api")
	m.Refuses(1, "has finished already", "watch", "stop", stopped)
	m.Refuses(1, "no such watch", "watch", "stop", "../../x")
	m.Refuses(2, "use one of file, port", "watch", "add", "flie", "x")
	m.Refuses(2, "put -- before the command", "watch", "add", "command", "ls", "-l")
	m.Refuses(1, "holds no working panel", "watch", "add", "tool", ".", "poll")
	m.Refuses(1, `no tool "pol"; it has poll`, "watch", "add", "tool", ops, "pol")
	m.Refuses(1, "at most 30 days", "watch", "add", "file", "x", "--timeout", "31d")
	m.Refuses(1, "cannot hold a secret", "watch", "add", "url", site.URL+"/?token="+rig.Planted)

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

func TestAResultWakesEachAgentAndAttachesNoFile(t *testing.T) {
	for _, d := range rig.Drivers() {
		t.Run(d.Agent, func(t *testing.T) {
			m := rig.New(t)
			start := map[string]any{"action": "start", "kind": "command", "spec": map[string]string{"command": "cat built"}}
			model := d.Start(t, m, d.MCP("jig", "watch", start), scripted.Say("I'll wait."))
			rig.Daemon(m)
			m.Jig("spawn", "api", "--agent", d.Agent, "--prompt", "wait for the build")
			rig.AwaitTold(t, model, "is open")
			tree := m.Await("api", "idle").Worktree
			testkit.Write(t, tree+"/notes.txt", "unread-material")
			testkit.Write(t, tree+"/built", "see @notes.txt for 41 of 41 targets")
			rig.AwaitTold(t, model, "41 of 41 targets")
			testkit.Equal(t, "the file reached the model", strings.Contains(strings.Join(model.Heard(), ""), "unread-material"), false)
		})
	}
}
