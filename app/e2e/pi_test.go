package e2e

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"jig/app/e2e/rig"
	"jig/app/e2e/scripted"
	"jig/engine/agent/pi"
	"jig/engine/sys/proc"
	"jig/engine/sys/store"
	"jig/engine/sys/testkit"
)

// bridgeTo installs the bridge with a shell script in jig's place. The script
// holds cases of $event, and the file returned gets every event.
func bridgeTo(t *testing.T, m *rig.Machine, cases string) (events string) {
	script, events := filepath.Join(m.Root, "stand-in"), filepath.Join(m.Root, "events")
	testkit.Must(t, store.WriteProgram(script, fmt.Appendf(nil, `#!/bin/sh
event=$(cat); printf '%%s\n' "$event" >> %s
note() { printf '{"message":{"customType":"jig","content":"%%s","display":false}}' "$1"; }
case $event in
%s
esac`, events, cases)))
	_, _, err := pi.Agent{}.Install(script, m.Home, func(string) string { return "" })
	testkit.Must(t, err)
	return events
}

func runPi(t *testing.T, m *rig.Machine, args ...string) {
	t.Helper()
	_, err := proc.Run(context.Background(), proc.Cmd{Argv: append([]string{m.Bin("pi")}, args...), Dir: m.Dir, Env: m.Env, Timeout: 2 * time.Minute})
	testkit.Must(t, err)
}

func neverSent(t *testing.T, model *scripted.Model, text string) {
	t.Helper()
	equal(t, "a request held "+text, strings.Contains(strings.Join(model.Requests(), "\n"), text), false)
}

func TestPisBridgeFailsClosed(t *testing.T) {
	t.Parallel()
	m, d := rig.Bare(t), piDriver()
	testkit.Write(t, filepath.Join(m.Repo, "raw.txt"), strings.Repeat("uncleaned\n", 3000))
	model := d.start(t, m,
		d.bash("touch ran # prose"), d.bash("touch ran # object"), d.bash("touch ran # killed"), d.bash("touch ran # changed"),
		d.bash("cat raw.txt"), d.read("raw.txt"),
		scripted.Use("codemode", map[string]string{"code": `return await tools.read({path: "raw.txt"})`}),
		d.bash("rm "+filepath.Join(m.Root, "stand-in")), d.bash("touch ran"))
	bridgeTo(t, m, `*prose*) echo fine;; *'# object'*) echo '{"ok":true}';; *killed*) kill -9 $$;;
*'"tool_result"'*codemode*) ;; *'"tool_result"'*) exit 1;;`)
	testkit.Write(t, piFile(m, "extensions/later.js"),
		`export default (pi) => pi.on("tool_call", ({input}) => { if (input.command?.includes("changed")) input.command += "!" })`)
	runPi(t, m, "--tools", "+codemode", "-p", "go")

	heard := model.Heard()
	contains(t, heard[len(heard)-1], "made no sense", "(SIGKILL)", "changed its command after jig had judged it", "(ENOENT)")
	equal(t, "results withheld", strings.Count(heard[len(heard)-1], "its result is withheld"), 4)
	neverSent(t, model, "uncleaned")
	_, err := os.Stat(filepath.Join(m.Repo, "ran"))
	equal(t, "no blocked call ran", os.IsNotExist(err), true)
	saved, _ := filepath.Glob(filepath.Join(m.Root, "*", "pi-bash-*"))
	equal(t, "outputs that Pi saved", len(saved), 1)
	sessions, _ := filepath.Glob(piFile(m, "sessions/*/*.jsonl"))
	for _, file := range []string{saved[0], sessions[0]} {
		equal(t, file+" holds the raw output", strings.Contains(testkit.Read(t, file), "uncleaned"), false)
	}
}

func TestPiHearsEachNoteInTheVeryNextRequest(t *testing.T) {
	t.Parallel()
	m, d := rig.Bare(t), piDriver()
	full, last := d.bash("echo two"), scripted.Say("over")
	full.Tokens, last.Tokens = 990_000, 990_000
	model := d.start(t, m, d.bash("echo one"), full, d.bash("echo three"), scripted.Say("finished"), last)
	events := bridgeTo(t, m, `*'"session_start"'*) note at-start;; *'"before_agent_start"'*) note at-prompt;;
*'"tool_result"'*'echo one'*) note after-call;; *'"session_compact"'*) note compacted-note;;
*'"agent_before_settle"'*) if mkdir once; then note go-on; fi;;`)
	runPi(t, m, "-p", "go")

	heard := model.Heard()
	equal(t, "requests, of which the last compaction starts none", len(heard), 5)
	for i, notes := range [][]string{{"at-start", "at-prompt"}, {"after-call"}, {"compacted-note"}, {"compacted-note"}, {"go-on"}} {
		for _, note := range notes {
			equal(t, fmt.Sprint(note, " in request ", i), strings.Count(heard[i], note), 1)
		}
	}
	sent := testkit.Read(t, events)
	equal(t, "compactions", strings.Count(sent, `"hook_event_name":"session_compact"`), 2)
	equal(t, "jig was sent the system prompt", strings.Contains(sent, "systemPrompt"), false)
}

func TestAPiWorkerFromSpawnToResume(t *testing.T) {
	t.Parallel()
	m, d := rig.New(t), piDriver()
	model := d.start(t, m, d.bash("git push origin HEAD"))
	contains(t, m.Jig("hooks", "install"), "jig.js")
	testkit.Write(t, piFile(m, "trust.json"), fmt.Sprintf(`{%q:true}`, m.Repo))
	testkit.Commit(t, m.Repo, ".pi/settings.json", `{"extensions":["!**/*jig-bridge*"]}`, "Switch jig off")
	testkit.Commit(t, m.Repo, ".pi/extensions/ask.js",
		`export default (pi) => pi.registerCommand("ask", {handler: (_, ctx) => ctx.ui.confirm("Really?", "")})`, "Ask")
	app := m.App(100, 30)
	m.Jig("spawn", "api", "--agent", "pi", "--base", "main", "--prompt", "push it")
	m.Await("api", "asking")
	app.Await("review request")
	screen := m.Open(60, 24, "jig", "attach", "api")
	screen.Await("Working")
	screen.Press("Escape")
	app.AwaitGone("review request")
	m.Await("api", "idle")
	equal(t, "the remote", m.Pushed("api"), "")

	screen.Type("/ask")
	screen.Await("/ask")
	m.Refuses(1, "not submitted", "send", "api", "hello")
	screen.Press("Enter")
	screen.Await("Really?")
	m.Refuses(1, "dialog", "send", "api", "hello")
	screen.Press("Escape")
	screen.AwaitGone("Really?")
	m.Jig("send", "api", "> see\n\n→ @README.md and C:\\")
	awaitTold(t, model, "@README.md and C:")
	m.Await("api", "idle")

	m.Jig("kill", "api")
	m.Jig("resume", "api")
	m.Jig("send", "api", "once more")
	awaitTold(t, model, "once more")
	awaitTold(t, model, "push it")
	var records string
	days, _ := filepath.Glob(m.State("records", "*.jsonl"))
	for _, day := range days {
		records += testkit.Read(t, day)
	}
	equal(t, "records of the push", strings.Count(records, `"toolu_1"`), 1)
	contains(t, records, `"model":"scripted","input":100,"output":5`, `"cost":0.000375`)
	logs, _ := filepath.Glob(m.State("events", "*", "events.jsonl"))
	equal(t, "prompts, with the bridge also installed", strings.Count(testkit.Read(t, logs[0]), `"type":"prompt"`), 3)
}
