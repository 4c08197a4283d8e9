package registry

import (
	"encoding/json"
	"strings"
	"testing"

	"jig/engine/agent"
	"jig/models"
)

func FuzzEveryCallThatAnAgentReportsCanBeDenied(f *testing.F) {
	for _, seed := range []string{
		`"PreToolUse","tool_name":"Bash","tool_input":{"command":"ls"}`,
		`"PreToolUse","tool_name":"AskUserQuestion","tool_input":{"questions":[{"question":"a","options":[{"label":"b"}]}]}`,
		`"PreToolUse","tool_name":"Bash","tool_input":{"command":"apply_patch <<'E'\n*** Begin Patch\n*** Delete File: a\n*** End Patch\nE"}`,
		`"PostToolUse","tool_name":"mcp__a__b","tool_input":{},"tool_response":{"content":[{"type":"text","text":"a"}]}`,
		`"PostToolUse","tool_name":"Read","tool_input":{"file_path":"/a"},"tool_response":{"type":"text","file":{"content":"a"}}`,
		`"BeforeTool","tool_name":"replace","tool_input":{"file_path":"a","old_string":"b","new_string":"c"}`,
		`"AfterTool","tool_name":"run_shell_command","tool_input":{"command":"ls"},"tool_response":{"llmContent":[{"text":"a"}]}`,
		`"tool_call","version":"9.1.0","event":{"type":"tool_call","toolName":"bash","toolCallId":"1","input":{"command":"ls"}}`,
		`"tool_result","version":"9.1.0","event":{"type":"tool_result","toolName":"read","input":{"path":"a"},"content":[{"type":"text","text":"a"}]}`,
	} {
		f.Add([]byte(`{"cwd":"/src","session_id":"s","hook_event_name":` + seed + `}`))
	}
	f.Fuzz(func(t *testing.T, payload []byte) {
		for _, a := range Supported() {
			report, err := a.Parse(payload)
			if err != nil {
				continue
			}
			if report.Kind == agent.BeforeCall {
				reply := a.Encode(report, agent.Reply{Decision: models.Deny, Reason: "not this one"})
				if report.Call.Tool == "" || !json.Valid(reply) || !strings.Contains(string(reply), "not this one") {
					t.Errorf("%s: %+v is denied with %q", a.Name(), report.Call, reply)
				}
			}
			if report.Result != nil {
				if reply := a.Encode(report, agent.Reply{Instead: "withheld"}); !json.Valid(reply) {
					t.Errorf("%s: a result is withheld with %q", a.Name(), reply)
				}
			}
		}
	})
}

func FuzzAnAgentsScreenReadsTheSameAboveBlankRows(f *testing.F) {
	f.Add("✻ Thinking… (esc to interrupt)\n────────────\n❯ \x1b[2mTry this\x1b[0m\n────────────\n  ? for shortcuts")
	f.Add("╭───╮\n│ > a │\n╰───╯\n› 1. Yes\n  2. No\nPress enter to confirm")
	f.Fuzz(func(t *testing.T, text string) {
		for _, a := range Supported() {
			read := func(text string) agent.Reading {
				return a.Read(models.Screen{Cols: 12, Lines: strings.Split(text, "\n")})
			}
			if short, tall := read(text+"\n"), read(text+"\n\n\n\n"); short.Activity != tall.Activity {
				t.Errorf("%s: %+v, and in a taller terminal %+v", a.Name(), short, tall)
			}
		}
	})
}
