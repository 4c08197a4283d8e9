package hook_test

import (
	"encoding/json"
	"io"
	"strings"
	"testing"

	"jig/config"
	"jig/engine/guard/gate"
	"jig/engine/guard/hook"
	"jig/engine/guard/policy"
	"jig/engine/sys/testkit"
)

const token = "ghp_" + "a1B2c3D4e5F6g7H8i9J0k1L2m3N4o5P6q7R8"

func after(tool, response string) string {
	return `{"hook_event_name":"PostToolUse","session_id":"s","cwd":"/src","tool_name":"` + tool +
		`","tool_input":{"command":"ls"},"tool_response":` + response + `,"tool_use_id":"call-1"}`
}

func reply(t *testing.T, h hook.Hook, payload string) string {
	t.Helper()
	var out strings.Builder
	testkit.Must(t, h.Run(t.Context(), strings.NewReader(payload), &out))
	return out.String()
}

func TestAResultIsReplacedOnlyIfItChangedAndKeepsItsShape(t *testing.T) {
	h := newHook(t)
	h.Environ = []string{"DB_PASSWORD=correct-horse-9"}
	if got := reply(t, h, after("Bash", `{"stdout":"plain <text>","interrupted":false}`)); got != "" {
		t.Errorf("got %s", got)
	}
	var got struct {
		HookSpecificOutput struct {
			UpdatedToolOutput struct {
				Stdout, Stderr string
				Size           json.Number
			}
		}
	}
	testkit.Must(t, json.Unmarshal([]byte(reply(t, h, after("Bash", `{"stdout":"a `+token+`","stderr":"b correct-horse-9","size":12345678901234567890}`))), &got))
	out := got.HookSpecificOutput.UpdatedToolOutput
	if !strings.HasPrefix(out.Stdout, "a [redacted") || !strings.HasPrefix(out.Stderr, "b [redacted") || out.Size != "12345678901234567890" {
		t.Errorf("got %+v", out)
	}
}

func TestALongResultIsCutAndSavedCleaned(t *testing.T) {
	h := newHook(t)
	long := strings.Repeat("é", 50_000) + " " + token
	if got := reply(t, h, after("Bash", `{"stdout":"`+long[:len(long)-len(token)]+`"}`)); got != "" {
		t.Errorf("a built-in was cut: %.100s", got)
	}
	got, file := reply(t, h, after("mcp__db__query", `[{"type":"text","text":"`+long+`"}]`)), h.Dirs.Spill()+"/s/call-1.txt"
	if strings.Count(got, "é") != 8000 || !strings.Contains(got, file) {
		t.Errorf("got %d characters, ending in %s", strings.Count(got, "é"), got[max(0, len(got)-200):])
	}
	if saved := testkit.Read(t, file); strings.Contains(saved, token) || strings.Count(saved, "é") != 50_000 {
		t.Errorf("the file ends in %s", saved[len(saved)-60:])
	}
}

type panicking struct{ policy.Plugins }

func (panicking) Gates(config.Config) []gate.Gate { panic("boom") }

func TestWhatCannotBeCleanedIsWithheld(t *testing.T) {
	block := func(text string) string { return `[{"type":"text","text":"` + token + text + `"}]` }
	panics, full := newHook(t), newHook(t)
	panics.Policy.Plugins = panicking{}
	testkit.Write(t, full.Dirs.Spill(), "")
	for why, c := range map[string]struct {
		hook.Hook
		payload string
	}{
		"over 64 MiB":        {newHook(t), after("mcp__db__query", block(strings.Repeat(" x", hook.MaxPayload/2)))},
		"max depth":          {newHook(t), after("mcp__db__query", strings.Repeat("[", 20_000)+`"`+token+`"`+strings.Repeat("]", 20_000))},
		"cannot unmarshal":   {newHook(t), strings.Replace(after("Bash", `{"stdout":"`+token+`"}`), `"s"`, "5", 1)},
		"no tool_response":   {newHook(t), strings.Replace(after("Bash", `{"stdout":"`+token+`"}`), "tool_response", "output", 1)},
		"tested with":        {newHook(t), after("Bash", `{"stdout":"`+"\x00 "+token+`"}`)},
		"boom":               {panics, after("Bash", `{"stdout":"`+token+`","stderr":"and `+token+`"}`)},
		"could not be saved": {full, after("mcp__db__query", block(strings.Repeat(" x", 30_000)))},
	} {
		got := reply(t, c.Hook, c.payload)
		if !strings.Contains(got, `"updatedToolOutput"`) || !strings.Contains(got, "withheld") || !strings.Contains(got, why) || strings.Contains(got, token) {
			t.Errorf("%s: got %.400s", why, got)
		}
	}
}

func TestAnUnknownPayloadNamesTheAgentsVersion(t *testing.T) {
	h := newHook(t)
	denies(t, h, strings.NewReader(`{"hook_event_name":"BeforeEverything"}`), "Claude Code 9.0.1, and jig is tested with")
	if h.Run(t.Context(), strings.NewReader(`{"hook_event_name":"BeforeEverything"}`), io.Discard) == nil {
		t.Error("the hook succeeded")
	}
}
