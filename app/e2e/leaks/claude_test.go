package leaks

import (
	"encoding/pem"
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"strings"
	"testing"

	"jig/app/e2e/rig"
	"jig/app/e2e/scripted"
	"jig/engine/agent/claude"
	"jig/engine/sys/store"
	"jig/engine/sys/testkit"
)

const headlessClaude = "claude --permission-mode bypassPermissions -p "

func TestClaudesModCleansAResultWhoseHookWasKilled(t *testing.T) {
	t.Parallel()
	m, d := rig.New(t), rig.ClaudeDriver()
	model := d.Start(t, m, d.Read(m.Repo+"/read.txt"), d.Bash("cat printed.txt"), getCustomer(d))
	testkit.Write(t, m.Repo+"/read.txt", rig.WithKey("read"))
	testkit.Write(t, m.Repo+"/printed.txt", rig.WithKey("printed"))
	addCustomers(t, d, m, picture)
	// With a prefix of the user's, jig does not clean a command as it runs.
	testkit.Write(t, m.Home+"/.claude/settings.json", `{"env":{"CLAUDE_CODE_SHELL_PREFIX":"`+m.Bin("prefix")+`"}}`)
	testkit.Must(t, store.WriteProgram(m.Bin("prefix"), []byte("#!/bin/sh\nexec bash -c \"$1\"\n")))
	jig := failingJig(t, m, `*'"PostToolUse"'*) echo >> `+m.Root+`/killed; kill -9 $PPID $$;;`)
	_, _, err := claude.Agent{}.Install(jig, m.Home, func(string) string { return "" })
	testkit.Must(t, err)
	runShell(m, headlessClaude+"go")
	testkit.Equal(t, "hooks killed", len(testkit.Read(t, m.Root+"/killed")), 3)
	rig.ToldCleaned(t, model, "read", "printed")
	rig.NeverSent(t, model, "ada@example.com")
	rig.NeverSent(t, model, dot[:20])
}

func TestClaudesModCleansAPageBeforeItIsSummarised(t *testing.T) {
	t.Parallel()
	site := httptest.NewTLSServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		fmt.Fprintf(w, "<html><body><pre><code>%s</code></pre><p>%s</p></body></html>", rig.WithKey("listing"), rig.WithKey("page"))
	}))
	t.Cleanup(site.Close)
	s := rig.StartSession(t, rig.ClaudeDriver(), func(m *rig.Machine) {
		testkit.Write(t, m.Root+"/site.pem", string(pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: site.Certificate().Raw})))
		m.Setenv("NODE_EXTRA_CA_CERTS", m.Root+"/site.pem")
		testkit.Write(t, m.Home+"/.claude/settings.json", `{"skipWebFetchPreflight":true}`)
		m.Configure("[[rules]]\ntool = 'fetch'\ndecision = 'allow'\n")
	})
	testkit.Contains(t, s.Turn(scripted.Use("WebFetch", map[string]string{"url": site.URL, "prompt": "sum it up"}))(), "aside")
	rig.ToldCleaned(t, s.Model, "listing", "page")
}

func TestClaudesModCleansEveryKindOfInstruction(t *testing.T) {
	t.Parallel()
	m, d := rig.New(t), rig.ClaudeDriver()
	model := d.Start(t, m, scripted.Use("Skill", map[string]string{"skill": "paint"}), d.Read(m.Repo+"/sub/a.txt"),
		scripted.Use("Agent", map[string]any{"subagent_type": "painter", "description": "paint", "prompt": "paint", "run_in_background": false}))
	for file, text := range map[string]string{
		"CLAUDE.md":                     rig.WithKey("project") + "@more.md\n",
		"more.md":                       rig.WithKey("imported"),
		"sub/CLAUDE.md":                 rig.WithKey("nested"),
		"sub/a.txt":                     "a\n",
		".claude/rules/a.md":            rig.WithKey("rule"),
		".claude/skills/paint/SKILL.md": "---\nname: paint\ndescription: " + rig.WithKey("summary") + "---\n" + rig.WithKey("skill"),
		".claude/commands/go.md":        rig.WithKey("command"),
		".claude/agents/painter.md":     "---\nname: painter\ndescription: " + rig.WithKey("advert") + "---\n" + rig.WithKey("subagent"),
		".claude/output-styles/curt.md": "---\nname: curt\n---\n" + rig.WithKey("style"),
		".claude/settings.json":         `{"outputStyle":"curt"}`,
	} {
		testkit.Write(t, m.Repo+"/"+file, text)
	}
	testkit.Commit(t, m.Repo, "b.txt", "b\n", strings.TrimSpace(rig.WithKey("commit")))
	testkit.Write(t, m.Home+"/.claude/projects/"+strings.ReplaceAll(m.Repo, "/", "-")+"/memory/MEMORY.md", rig.WithKey("memory"))
	m.Jig("hooks", "install")
	runShell(m, headlessClaude+"/go")
	rig.ToldCleaned(t, model, "project", "imported", "nested", "rule", "summary", "skill", "command", "advert", "subagent", "style", "commit", "memory")
}

// withoutMods starts Claude Code as where an organisation lets no mod of a user's load.
func withoutMods(t *testing.T, m *rig.Machine) {
	testkit.Must(t, os.Rename(m.Bin("claude"), m.Bin("real-claude")))
	testkit.Must(t, store.WriteProgram(m.Bin("claude"), []byte(`#!/bin/sh
for word; do shift; case $word in --plugin-dir=*) ;; *) set -- "$@" "$word" ;; esac; done
exec real-claude "$@"
`)))
}

func TestWithoutItsModClaudeIsSentNoSecret(t *testing.T) {
	t.Parallel()
	d := rig.ClaudeDriver()
	s := rig.StartSession(t, d, func(m *rig.Machine) {
		rig.PlantSecrets(t, d, m)
		withoutMods(t, m)
	})
	s.Turn(s.Write(s.Tree+"/settings.txt", "token goes here\n"))()
	testkit.Write(t, s.Tree+"/settings.txt", "pasted "+rig.Planted+"\n")
	s.Turn(s.Bash("true"))()
	beforeAnyCall, _, _ := strings.Cut(timeline(s), `"type":"call"`)
	testkit.Contains(t, beforeAnyCall, "did not load")

	s.Model.Then(s.MCP("failing", "get_status", struct{}{}))
	window := typeInto(s, "❯", "read @deploy.txt now")
	window.Await("jig has stopped this")
	s.M.Await("api", "idle")
	window.Type("go on")
	window.Await("go on")
	window.Answer("Enter")
	window.Await("Original prompt: go on")
	window.Press("C-u") // Claude Code gives the prompt back

	testkit.Write(t, s.Tree+"/CLAUDE.md", rig.WithKey("project"))
	for _, step := range [][2]string{{"/clear", "? for shortcuts"}, {"once more", "CLAUDE.md"}} {
		window.Type(step[0])
		window.Await(step[0])
		window.Answer("Enter")
		window.AwaitGone("jig has stopped this")
		window.Await(step[1])
	}
	s.NeverTold(rig.Planted[4:20])
}
