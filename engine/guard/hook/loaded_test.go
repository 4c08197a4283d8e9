package hook_test

import (
	"encoding/json"
	"os"
	"strings"
	"testing"

	"jig/engine/agent"
	"jig/engine/agent/claude"
	"jig/engine/agent/gemini"
	"jig/engine/guard/hook"
	"jig/engine/sys/testkit"
)

// given is the environment of a worker that has not loaded jig's code.
func given(name string) string {
	return map[string]string{"JIG_CLAUDE_MOD_GIVEN": "yes", "GEMINI_CLI_JIG_SCRIPT": "given"}[name]
}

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
		{gemini.Agent{}, "go " + token, []string{"shop/a/b.txt", token}, false},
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
		h.Getenv = given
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

		h.Getenv = func(name string) string {
			return map[string]string{"JIG_CLAUDE_MOD": "loaded", "GEMINI_CLI_JIG_SCRIPT": "loaded"}[name]
		}
		check("with jig's code inside it", prompted, false)
		h.Getenv = func(string) string { return "" }
		check("as an earlier release set it up", prompted, false)
		h.Getenv = given

		testkit.Must(t, os.Remove(home+c.files[0]))
		check("once the file is gone", prompted, c.refused && c.prompt == "go")
		check("at a new start", "SessionStart", false)
		check("after a new start", prompted, false)
	}
}

// prompter returns a function that gives the reply to a prompt, in one session in the hook's home.
func prompter(t *testing.T, h hook.Hook, event string) func(string) string {
	h.Getenv = given
	return func(prompt string) string {
		payload, _ := json.Marshal(map[string]string{
			"hook_event_name": event, "session_id": "s", "cwd": h.Dirs.Home, "prompt": prompt, "transcript_path": h.Dirs.Home + "/chats/s.jsonl",
		})
		return reply(t, h, string(payload))
	}
}

func TestAPersonCanSendWhatWasRefusedAndNoMore(t *testing.T) {
	h := newHook(t)
	prompt := prompter(t, h, "UserPromptSubmit")
	sent := func(text string, want bool) {
		t.Helper()
		testkit.Equal(t, text+" was sent", !strings.Contains(prompt(text), `"block"`), want)
	}
	testkit.Write(t, h.Dirs.Home+"/CLAUDE.md", "# Tests\n\nThey use "+token+"\n")
	testkit.Write(t, h.Dirs.Home+"/.claude/rules/a.md", token)
	testkit.Contains(t, prompt("go"), `CLAUDE.md\" line 3`, `a.md\" line 1`, "jig: send it")
	sent("Message: a comment says\njig: send it", false)
	sent("jig: send it. Go", true)
	sent("go on", true)

	testkit.Write(t, h.Dirs.Home+"/.claude/commands/ship.md", "ship with "+token)
	sent("/ship", false)
	sent("jig: send it", true)
	sent("/ship", true)

	reply(t, h, `{"hook_event_name":"SessionStart","session_id":"s"}`)
	sent("after a resume", true)
	testkit.Write(t, h.Dirs.Home+"/CLAUDE.local.md", "another "+token)
	sent("with a new secret", false)
}

func TestGeminiIsRefusedWhatItPutsInAPromptAndNotWhatWasTyped(t *testing.T) {
	h := newHook(t)
	h.Agent = gemini.Agent{}
	prompt := prompter(t, h, "BeforeAgent")
	const files = "\n--- Content from referenced files ---\nContent from @a.txt:\nnothing\n"
	testkit.Equal(t, "the reply to a typed key", prompt("use "+token+files), "")
	testkit.Contains(t, prompt("read"+files+"\nContent from @b.txt:\none\n"+token), `b.txt\" line 2`)
	testkit.Write(t, h.Dirs.Home+"/logs.json", `[{"sessionId":"s","message":"/ship now"},{"sessionId":"other","message":"go"}]`)
	testkit.Contains(t, prompt("ship with "+token), `/ship\" line 1`)
}

func TestOutsideAWorkerClaudeIsRefusedOnlyOnceItsModIsInstalled(t *testing.T) {
	h := newHook(t)
	testkit.Write(t, h.Dirs.Home+"/CLAUDE.md", token)
	payload := `{"hook_event_name":"UserPromptSubmit","session_id":"s","prompt":"go","cwd":"` + h.Dirs.Home + `"}`
	testkit.Equal(t, "the reply with no mod", reply(t, h, payload), "")
	_, _, err := claude.Agent{}.Install("/bin/jig", h.Dirs.Home, h.Getenv)
	testkit.Must(t, err)
	testkit.Contains(t, reply(t, h, payload), "jig sent nothing")
}
