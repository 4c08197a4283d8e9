package leaks

import (
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"jig/app/e2e/rig"
	"jig/app/e2e/scripted"
	"jig/engine/agent/gemini"
	"jig/engine/sys/store"
	"jig/engine/sys/testkit"
)

// withScript is what the manual puts before a command.
const withScript = `NODE_OPTIONS="--require \"$HOME/.gemini/jig-clean.cjs\"" `

func TestGeminisRequestsAreCleaned(t *testing.T) {
	t.Parallel()
	t.Run("with a Google login, in two processes", func(t *testing.T) {
		cleansGeminisRequests(t, func(m *rig.Machine) { rig.LogInToGemini(t, m) })
	})
	t.Run("with a key, in one process as in a container", func(t *testing.T) {
		cleansGeminisRequests(t, func(m *rig.Machine) { m.Setenv("SANDBOX", "container") })
	})
}

func cleansGeminisRequests(t *testing.T, prepare func(*rig.Machine)) {
	t.Parallel()
	s := rig.StartSession(t, rig.GeminiDriver(), func(m *rig.Machine) {
		prepare(m)
		m.Setenv("GEMINI_CLI_NO_RELAUNCH", "") // as it starts for a user
		m.Setenv("NODE_OPTIONS", "--no-deprecation")
		testkit.Write(t, m.Home+"/.gemini/GEMINI.md", rig.WithKey("global"))
		testkit.Write(t, m.Home+"/.gemini/skills/paint/SKILL.md", "---\nname: paint\ndescription: "+rig.WithKey("summary")+"---\nUse a brush.\n")
		testkit.Commit(t, m.Repo, "more.md", rig.WithKey("imported"), "Add notes")
		testkit.Commit(t, m.Repo, "named.txt", rig.WithKey("é😀 named"), "Add a file")
		testkit.Commit(t, m.Repo, "GEMINI.md", rig.WithKey("project")+"@./more.md\nPaint it red.\n", "Add instructions")
		testkit.Git(t, m.Repo, "push", "-q", "origin", "main")
	})
	edit := scripted.Use("replace", map[string]string{"file_path": s.Tree + "/GEMINI.md", "instruction": "recolour", "old_string": "it red", "new_string": "it green"})
	testkit.Contains(t, s.Turn(edit, s.Bash(`echo "options: $NODE_OPTIONS."`))(), "options: --no-deprecation.")
	testkit.Contains(t, testkit.Read(t, s.Tree+"/GEMINI.md"), rig.Planted, "it green")
	testkit.Equal(t, "redactions in the first request, and so none in Gemini's own words", strings.Count(s.Model.Requests()[0], "[redacted:"), 4)

	window := typeInto(s, "Type your message", "read @named.txt now")
	rig.AwaitTold(t, s.Model, "named uses")
	s.M.Await("api", "idle")
	// No hook is shown this request, which holds the whole conversation.
	before := len(s.Model.Requests())
	window.Type("/compress")
	window.Await("/compress")
	window.Answer("Enter")
	testkit.Eventually(t, func() error {
		if !strings.Contains(strings.Join(s.Model.Requests()[before:], ""), "state_snapshot") {
			return os.ErrNotExist
		}
		return nil
	})
	rig.ToldCleaned(t, s.Model, "project", "global", "imported", "summary", "é😀 named")
	testkit.Equal(t, "the timeline warns of the script", strings.Contains(timeline(s), "jig's script"), false)
}

// startedWith puts a script in Gemini's place, which runs a line and then the real one.
func startedWith(t *testing.T, m *rig.Machine, line string) {
	testkit.Must(t, os.Rename(m.Bin("gemini"), m.Bin("real-gemini")))
	testkit.Must(t, store.WriteProgram(m.Bin("gemini"), []byte("#!/bin/sh\n"+line+"\nexec real-gemini \"$@\"\n")))
}

func TestAGeminiThatDoesNotLoadTheScriptIsSentNoSecret(t *testing.T) {
	t.Parallel()
	s := rig.StartSession(t, rig.GeminiDriver(), func(m *rig.Machine) { startedWith(t, m, "unset NODE_OPTIONS") })
	testkit.Contains(t, timeline(s), "did not load jig's script")
	testkit.Write(t, s.Tree+"/named.txt", rig.WithKey("named"))
	typeInto(s, "Type your message", "read @named.txt now").Await("so jig sent nothing")
	s.Keeps("named uses", s.Read(s.Tree+"/named.txt"))
}

func TestAGeminiThatGoesRoundTheScriptIsReported(t *testing.T) {
	t.Parallel()
	s := rig.StartSession(t, rig.GeminiDriver(), func(m *rig.Machine) {
		// As a version with an HTTP client that the script does not know.
		testkit.Write(t, m.Root+"/own-client.cjs", `const { fetch } = globalThis; Object.defineProperty(globalThis, "fetch", { get: () => fetch, set() {} })`)
		startedWith(t, m, `NODE_OPTIONS="--require `+m.Root+`/own-client.cjs $NODE_OPTIONS"`)
	})
	s.Turn()()
	s.M.AwaitFile(s.M.State("events", filepath.Base(s.Tree), "events.jsonl"), "do not pass jig's script")
}

func TestOutsideAWorkerGeminiIsRefusedASecretAndToldHowToHaveItCleaned(t *testing.T) {
	t.Parallel()
	m := rig.New(t)
	model := rig.GeminiDriver().Start(t, m)
	testkit.Write(t, m.Repo+"/GEMINI.md", "@./more.md\n")
	testkit.Write(t, m.Repo+"/more.md", rig.WithKey("imported"))
	m.Jig("hooks", "install")
	said := runShell(m, "gemini -p go")
	testkit.Contains(t, said, `more.md" line 1`)
	testkit.Equal(t, "requests", len(model.Requests()), 0)

	runShell(m, regexp.MustCompile(`NODE_OPTIONS=.* gemini`).FindString(said)+" -p go")
	rig.ToldCleaned(t, model, "imported")
	runShell(m, "gemini -p 'jig: send it'")
	testkit.Contains(t, strings.Join(model.Requests(), ""), "imported uses "+rig.Planted)
	m.Jig("hooks", "uninstall")
	left, _ := filepath.Glob(m.Home + "/.gemini/jig*")
	testkit.Equal(t, "files left", len(left), 0)
}

func TestGeminiSendsNothingThatJigFailedToClean(t *testing.T) {
	t.Parallel()
	m, d := rig.New(t), rig.GeminiDriver()
	testkit.Write(t, m.Repo+"/note.txt", "not-for-the-model")
	testkit.Write(t, m.Repo+"/last.txt", "nor-is-this")
	model := d.Start(t, m, d.Read("note.txt"), d.Read("last.txt"))
	jig := failingJig(t, m, `*AfterTool*not-for-the-model*) kill -9 $PPID $$;; *JigText*nor-is-this*) kill -9 $$;;`)
	_, _, err := gemini.Agent{}.Install(jig, m.Home, func(string) string { return "" })
	testkit.Must(t, err)
	testkit.Contains(t, runShell(m, withScript+"gemini -p go"), "so it was not sent")
	rig.AwaitTold(t, model, "the hook did not finish")
	rig.NeverSent(t, model, "not-for-the-model")
	rig.NeverSent(t, model, "nor-is-this")
}
