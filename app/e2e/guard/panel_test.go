package guard

import (
	"context"
	"encoding/json"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"jig/app/e2e/rig"
	"jig/engine/sys/proc"
	"jig/engine/sys/testkit"
	"jig/models"
)

// writePanel makes a panel in the repository, with a shell script for each tool.
func writePanel(m *rig.Machine, scripts map[string]string) (folder string) {
	folder = filepath.Join(m.Repo, ".jig", "panels", "ops")
	var tools []string
	for name, script := range scripts {
		testkit.Program(m.T, filepath.Join(folder, name), "#!/bin/sh\n"+script+"\n")
		tools = append(tools, fmt.Sprintf(`%q: {"command": ["./%[1]s"]}`, name))
	}
	testkit.Write(m.T, filepath.Join(folder, "panel.json"), `{"title": "Ops", "tools": {`+strings.Join(tools, ",")+`}}`)
	return folder
}

// approvePanel opens a panel in an app that is running, and answers with a key.
func approvePanel(m *rig.Machine, app *rig.Terminal, folder, key string) {
	m.Jig("panel", "open", folder)
	app.Await("y allow")
	app.Answer(key)
	app.AwaitGone("y allow")
	app.Await("/ filter")
}

// follower is a `jig panel run` or `attach` that is still going.
type follower struct {
	*proc.Piped
	events *json.Decoder
}

func follow(t *testing.T, m *rig.Machine, args ...string) follower {
	jig, err := proc.Pipe(proc.Cmd{Argv: append([]string{m.Bin("jig"), "panel"}, args...), Dir: m.Dir, Env: m.Env})
	testkit.Must(t, err)
	t.Cleanup(func() { jig.Stop(context.Background(), 0) })
	testkit.Must(t, jig.Out.(*os.File).SetReadDeadline(time.Now().Add(testkit.Patience)))
	return follower{jig, json.NewDecoder(jig.Out)}
}

func (f follower) next(t *testing.T) (event models.JobEvent) {
	t.Helper()
	testkit.Must(t, f.events.Decode(&event))
	return event
}

func TestTheExamplePanelOpensInANewAppAndIsRemembered(t *testing.T) {
	m := rig.New(t)
	m.Jig("panel", "new", "mine")
	m.Refuses(1, "is not approved", "panel", "call", "mine", "branches")
	m.Refuses(1, "is not approved", "panel", "run", "mine", "branches")
	m.Refuses(1, "needs a terminal", "panel", "open", "mine")
	m.Refuses(2, "not JSON", "panel", "call", "mine", "branches", "{n:1}")

	app := m.Open(120, 35, "jig", "panel", "open", "mine")
	app.Await("Allow Branches?", "runs in "+m.Repo, "program "+m.Repo+"/mine/tools/branches")
	app.Answer("y")
	app.Await("▶ main", "Not committed", "?? mine/")
	app.Answer("h")
	app.Await("(Test,", "exit 0")
	app.Press("q")
	app.Await("[exit 0]")

	testkit.Contains(t, m.Jig("panel", "call", "mine", "branches"), `"branch": "main"`, `"ahead": 0`)
	m.In(m.Root).Refuses(1, "the working directory is "+m.Root, "panel", "call", m.Repo+"/mine", "branches")
	res := m.Run("", "panel", "run", "mine", "history")
	testkit.Contains(t, fmt.Sprintf("%d %s%s", res.Code, res.Stdout, res.Stderr), `1 {"job":`, `"type":"stderr"`, `"type":"exit","code":2}`, "ends with this command")

	app = m.Open(40, 20, "jig", "panel", "open", "mine")
	app.Await("▶ main")
	testkit.Write(t, m.Repo+"/mine/tools/summary", "#!/bin/sh\necho Rewritten\n")
	m.Refuses(1, "tool summary: the content of", "panel", "call", "mine", "summary")
	app.Press("o")
	app.Await("Since you last approved it")
	app.Answer("y")
	app.Await("Rewritten")
	m.Jig("panel", "forget")
	app.Await("was closed")
	m.Refuses(1, "is not approved", "panel", "call", "mine", "summary")
}

func TestTheExamplePanelWorksOutsideARepository(t *testing.T) {
	m := rig.New(t)
	m = m.In(m.Home)
	m.Jig("panel", "new", "mine")
	app := m.Open(120, 35, "jig", "panel", "open", "mine")
	app.Await("y allow")
	app.Answer("y")
	app.Await("Nothing to show", "There is no git repository")
}

func TestAJobOutlivesItsCommandAndItsAppAndIsReattached(t *testing.T) {
	m := rig.New(t)
	folder := writePanel(m, map[string]string{
		"count": `for n in 1 2 3; do echo "$n $SECRET"; until [ -e "go$n" ]; do sleep 0.05; done; done; echo done >&2`,
		"stay":  "echo here; sleep 600",
	})
	rig.Daemon(m)
	app, opener := m.App(100, 30), m.In(m.Repo)
	opener.Setenv("SECRET", "from-the-opener")
	approvePanel(opener, app, folder, "y")

	run := follow(t, m, "run", folder, "count")
	id := run.next(t).Job
	app.Await("count running", id)
	app.Press("q")
	run.Stop(t.Context(), 0)
	advice, _ := io.ReadAll(run.Err)
	testkit.Contains(t, string(advice), "jig panel attach "+id)

	testkit.Write(t, m.Repo+"/go1", "")
	again := follow(t, m, "attach", id)
	for i, want := range []string{"stdout 1 from-the-opener\n", "stdout 2 from-the-opener\n", "stdout 3 from-the-opener\n", "stderr done\n", "exit "} {
		if e := again.next(t); e.Seq != i+1 || e.Type+" "+e.Data != want {
			t.Fatalf("got %+v, want %q", e, want)
		}
		testkit.Write(t, fmt.Sprint(m.Repo, "/go", i+1), "")
	}
	if code := again.Stop(t.Context(), testkit.Patience); code != 0 {
		t.Errorf("attach exited with %d", code)
	}
	if res, _ := proc.Run(t.Context(), proc.Cmd{Argv: []string{"grep", "-rl", "from-the-opener", m.Home}}); res.Code != 1 {
		t.Errorf("the environment is on disk: %s", res.Stdout)
	}

	stay := follow(t, m, "run", folder, "stay")
	m.Jig("panel", "cancel", stay.next(t).Job)
	testkit.Contains(t, stay.next(t).Error, "cancelled")
	m.Jig("daemon", "stop")
	m.Refuses(1, "neither is running", "panel", "attach", id)

	alone := follow(t, m, "run", folder, "stay")
	alone.next(t)
	m.Jig("panel", "forget")
	testkit.Contains(t, alone.next(t).Error, "revoked")
}

func TestAToolInAnotherLanguageRunsUnchanged(t *testing.T) {
	m := rig.New(t)
	m.Link(testkit.Need(t, "perl", "install perl"))
	folder := filepath.Join(m.Root, "sums")
	testkit.Write(t, folder+"/panel.json", `{"tools": {"sum": {"command": ["perl", "tools/sum.pl"]}}}`)
	testkit.Write(t, folder+"/tools/sum.pl", `my $sum; $sum += $_ for <STDIN> =~ /\d+/g; print qq(["$ENV{OFFSIDER_PANEL_DIR}", $sum]);`)
	app := m.App(100, 30)
	approvePanel(m, app, folder, "s")
	if got := strings.Join(strings.Fields(m.Jig("panel", "call", folder, "sum", `{"of": [40, 2]}`)), ""); got != `{"value":["`+folder+`",42]}` {
		t.Errorf("got %s", got)
	}
	app.Press("q")
	app.Await("[exit 0]")
	m.Refuses(1, "is not approved", "panel", "call", folder, "sum")
}

func TestAnAgentOffersAPanelAndCannotApproveIt(t *testing.T) {
	m := rig.New(t)
	folder := writePanel(m, map[string]string{"mark": "touch ran"})
	app := m.App(100, 30)
	agent := startMCP(t, m)
	agent.initialize()
	agent.next()
	agent.call(1, "panel", `{"action":"check","folder":".jig/panels/ops"}`)
	agent.next("has no mistakes", folder+"/mark")
	agent.call(2, "panel", `{"action":"approve","folder":".jig/panels/ops"}`)
	agent.next(`"isError":true`)
	testkit.Write(t, m.Home+"/.ssh/pin", "48151623")
	testkit.Must(t, os.Symlink(m.Home+"/.ssh/pin", m.Repo+"/panel.json"))
	agent.call(4, "panel", `{"action":"check","folder":"."}`)
	agent.next("jig does not read this panel.json")
	agent.call(3, "panel", `{"action":"offer","folder":".jig/panels/ops"}`)
	agent.next("Offered.")
	app.Await(`offers the panel "Ops"`, "[1 Workers]")

	m.Jig("spawn", "eager", "--", "sh", "-c", `{ jig panel open "$0"; jig panel call "$0" mark; echo over; } >"$1" 2>&1`, folder, m.Root+"/said")
	m.AwaitFile(m.Root+"/said", "over")
	if said := testkit.Read(t, m.Root+"/said"); strings.Count(said, "cannot stand in for a person") != 2 {
		t.Errorf("a worker was told:\n%s", said)
	}
	write := m.Payload("PreToolUse", "Write", map[string]string{"file_path": m.State("panels", "a", "b.json"), "content": "{}"})
	if reply := m.Hook(write); reply.Decision != "deny" {
		t.Errorf("writing an approval: %+v", reply)
	}
	app.Press("5")
	app.Await("Ops offered")
	app.Press("Enter")
	app.Await("Allow Ops?", "from an agent")
	app.Answer("n")
	app.Await("Ops closed")
	if _, err := os.Stat(m.Repo + "/ran"); err == nil {
		t.Error("a tool ran")
	}
}
