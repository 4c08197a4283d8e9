package adapters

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

func TestPisBridgeFailsClosed(t *testing.T) {
	t.Parallel()
	m, d := rig.Bare(t), rig.PiDriver()
	testkit.Write(t, filepath.Join(m.Repo, "raw.txt"), strings.Repeat("uncleaned\n", 3000))
	model := d.Start(t, m,
		d.Bash("touch ran # prose"), d.Bash("touch ran # object"), d.Bash("touch ran # killed"), d.Bash("touch ran # changed"),
		d.Bash("cat raw.txt"), d.Read("raw.txt"),
		scripted.Use("codemode", map[string]string{"code": `return await tools.read({path: "raw.txt"})`}),
		d.Bash("rm "+filepath.Join(m.Root, "stand-in")), d.Bash("touch ran"))
	bridgeTo(t, m, `*prose*) echo fine;; *'# object'*) echo '{"ok":true}';; *killed*) kill -9 $$;;
*'"tool_result"'*codemode*) ;; *'"tool_result"'*) exit 1;;`)
	testkit.Write(t, rig.PiFile(m, "extensions/later.js"),
		`export default (pi) => pi.on("tool_call", ({input}) => { if (input.command?.includes("changed")) input.command += "!" })`)
	runPi(t, m, "--tools", "+codemode", "-p", "go")

	heard := model.Heard()
	testkit.Contains(t, heard[len(heard)-1], "made no sense", "(SIGKILL)", "changed its command after jig had judged it", "(ENOENT)")
	testkit.Equal(t, "results withheld", strings.Count(heard[len(heard)-1], "its result is withheld"), 4)
	rig.NeverSent(t, model, "uncleaned")
	_, err := os.Stat(filepath.Join(m.Repo, "ran"))
	testkit.Equal(t, "no blocked call ran", os.IsNotExist(err), true)
	saved, _ := filepath.Glob(filepath.Join(m.Root, "*", "pi-bash-*"))
	testkit.Equal(t, "outputs that Pi saved", len(saved), 1)
	sessions, _ := filepath.Glob(rig.PiFile(m, "sessions/*/*.jsonl"))
	for _, file := range []string{saved[0], sessions[0]} {
		testkit.Equal(t, file+" holds the raw output", strings.Contains(testkit.Read(t, file), "uncleaned"), false)
	}
}

func TestPiHearsEachNoteInTheVeryNextRequest(t *testing.T) {
	t.Parallel()
	m, d := rig.Bare(t), rig.PiDriver()
	full, last := d.Bash("echo two"), scripted.Say("over")
	full.Tokens, last.Tokens = 990_000, 990_000
	model := d.Start(t, m, d.Bash("echo one"), full, d.Bash("echo three"), scripted.Say("finished"), last)
	events := bridgeTo(t, m, `*'"session_start"'*) note at-start;; *'"before_agent_start"'*) note at-prompt;;
*'"tool_result"'*'echo one'*) note after-call;; *'"session_compact"'*) note compacted-note;;
*'"agent_before_settle"'*) if mkdir once; then note go-on; fi;;`)
	runPi(t, m, "-p", "go")

	heard := model.Heard()
	testkit.Equal(t, "requests, of which the last compaction starts none", len(heard), 5)
	for i, notes := range [][]string{{"at-start", "at-prompt"}, {"after-call"}, {"compacted-note"}, {"compacted-note"}, {"go-on"}} {
		for _, note := range notes {
			testkit.Equal(t, fmt.Sprint(note, " in request ", i), strings.Count(heard[i], note), 1)
		}
	}
	sent := testkit.Read(t, events)
	testkit.Equal(t, "compactions", strings.Count(sent, `"hook_event_name":"session_compact"`), 2)
	testkit.Equal(t, "jig was sent the system prompt", strings.Contains(sent, "systemPrompt"), false)
}

func TestAPiWorkerFromSpawnToResume(t *testing.T) {
	t.Parallel()
	m, d := rig.New(t), rig.PiDriver()
	model := d.Start(t, m, d.Bash("git push origin HEAD"))
	testkit.Contains(t, m.Jig("hooks", "install"), "jig.js")
	testkit.Write(t, rig.PiFile(m, "trust.json"), fmt.Sprintf(`{%q:true}`, m.Repo))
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
	testkit.Equal(t, "the remote", m.Pushed("api"), "")

	screen.Type("/ask")
	screen.Await("/ask")
	m.Refuses(1, "not submitted", "send", "api", "hello")
	screen.Press("Enter")
	screen.Await("Really?")
	m.Refuses(1, "dialog", "send", "api", "hello")
	screen.Press("Escape")
	screen.AwaitGone("Really?")
	m.Jig("send", "api", "> see\n\n→ @README.md and C:\\")
	rig.AwaitTold(t, model, "@README.md and C:")
	m.Await("api", "idle")

	m.Jig("kill", "api")
	m.Jig("resume", "api")
	m.Jig("send", "api", "once more")
	rig.AwaitTold(t, model, "once more")
	rig.AwaitTold(t, model, "push it")
	var records string
	days, _ := filepath.Glob(m.State("records", "*.jsonl"))
	for _, day := range days {
		records += testkit.Read(t, day)
	}
	testkit.Equal(t, "records of the push", strings.Count(records, `"toolu_1"`), 1)
	testkit.Contains(t, records, `"model":"scripted","input":100,"output":5`, `"cost":0.000375`)
	logs, _ := filepath.Glob(m.State("events", "*", "events.jsonl"))
	testkit.Equal(t, "prompts, with the bridge also installed", strings.Count(testkit.Read(t, logs[0]), `"type":"prompt"`), 3)
}
