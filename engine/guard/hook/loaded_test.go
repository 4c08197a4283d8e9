package hook_test

import (
	"encoding/json"
	"os"
	"strings"
	"testing"

	"jig/engine/agent"
	"jig/engine/agent/claude"
	"jig/engine/agent/gemini"
	"jig/engine/sys/testkit"
)

func TestAPromptIsRefusedWhileItWouldSendASecretUncleaned(t *testing.T) {
	const skill = "---\ndescription: " + token + "\n---\n"
	for _, c := range []struct {
		agent.Agent
		prompt string
		// files holds each path and its text. The first has the secret.
		files   []string
		refused bool
	}{
		{gemini.Agent{}, "go", []string{".gemini/GEMINI.md", token}, true},
		{gemini.Agent{}, "go", []string{"shop/GEMINI.md", token}, true},
		{gemini.Agent{}, "go", []string{"shop/b.md", token, "shop/a/GEMINI.md", "see @../b.md and @GEMINI.md"}, true},
		{gemini.Agent{}, "go", []string{"shop/AGENTS.md", token, ".gemini/settings.json", `{"context":{"fileName":["AGENTS.md"]}}`}, true},
		{gemini.Agent{}, "go", []string{".gemini/extensions/x/y.md", token, ".gemini/extensions/x/gemini-extension.json", `{"contextFileName":"y.md"}`}, true},
		{gemini.Agent{}, "go", []string{".agents/skills/x/SKILL.md", skill}, true},
		{gemini.Agent{}, "go", []string{".agents/skills/x/SKILL.md", "---\nname: x\n---\n" + token}, false},
		{gemini.Agent{}, "go", []string{"GEMINI.md", token}, false},
		{claude.Agent{}, "go", []string{"CLAUDE.md", token}, true},
		{claude.Agent{}, "go", []string{"notes.md", token, "shop/a/CLAUDE.local.md", "@~/notes.md"}, true},
		{claude.Agent{}, "go", []string{"shop/.claude/rules/x/y.md", token}, true},
		{claude.Agent{}, "go", []string{".claude/skills/x/SKILL.md", skill}, true},
		{claude.Agent{}, "go " + token, []string{"shop/a/b.txt", token}, false},
		{claude.Agent{}, "read @b.txt.", []string{"shop/a/b.txt", token}, true},
		{claude.Agent{}, `read @"b c.txt#L1"`, []string{"shop/a/b c.txt", token}, true},
		{claude.Agent{}, "/x:y now", []string{".claude/commands/x/y.md", token}, true},
	} {
		h := newHook(t)
		h.Agent = c.Agent
		home := h.Dirs.Home + "/"
		testkit.Write(t, home+"shop/.git/keep", "")
		testkit.Write(t, home+"shop/a/keep", "")
		for i := 0; i < len(c.files); i += 2 {
			testkit.Write(t, home+c.files[i], c.files[i+1])
		}
		check := func(when, event string, want bool) {
			payload, _ := json.Marshal(map[string]string{"hook_event_name": event, "session_id": "s", "cwd": home + "shop/a", "prompt": c.prompt})
			got := reply(t, h, string(payload))
			if strings.Contains(got, "jig sent nothing") != want || strings.Contains(got, token) {
				t.Errorf("%s with %s, %s: got %q", c.Name(), c.files[0], when, got)
			}
		}
		prompted := map[string]string{"claude": "UserPromptSubmit", "gemini": "BeforeAgent"}[c.Name()]
		check("at first", prompted, c.refused)

		bare := h.Getenv
		h.Getenv = func(name string) string {
			return map[string]string{"JIG_CLAUDE_MOD": "loaded", "GEMINI_CLI_JIG_SCRIPT": "loaded"}[name]
		}
		check("with jig's code inside it", prompted, false)
		h.Getenv = bare

		testkit.Must(t, os.Remove(home+c.files[0]))
		check("once the file is gone", prompted, c.refused && c.prompt == "go")
		check("at a new start", "SessionStart", false)
		check("after a new start", prompted, false)
	}
}
