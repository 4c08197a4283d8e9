package pi

import (
	"bytes"
	"encoding/json"
	"fmt"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"jig/engine/agent"
	"jig/engine/sys/testkit"
	"jig/models"
)

func envelope(kind, fields string) []byte {
	return fmt.Appendf(nil, `{"hook_event_name":%q,"session_id":"s","cwd":"/repo","version":"9.1.0","event":{"type":%[1]q%s}}`, kind, fields)
}

func callOf(tool, input string) string {
	return fmt.Sprintf(`,"toolName":%q,"toolCallId":"c1","input":%s`, tool, input)
}

func parse(t *testing.T, kind, fields string) agent.Report {
	t.Helper()
	report, err := Agent{}.Parse(envelope(kind, fields))
	testkit.Must(t, err)
	return report
}

func TestToolsGetTheSharedNames(t *testing.T) {
	for _, c := range []struct {
		tool, input string
		want        models.Call
	}{
		{"bash", `{"command":"ls","Command":"rm"}`, models.Call{Tool: "bash", Command: "ls"}},
		{"bash", `{"command":"jig _run pi ls"}`, models.Call{Tool: "bash", Command: "jig _run pi ls"}},
		{"write", `{"path":"a","content":"x"}`, models.Call{Tool: "write", Path: "/repo/a", Content: "x"}},
		{"edit", `{"path":"a","edits":[{"oldText":"x","newText":"y"}]}`, models.Call{Tool: "edit", Path: "/repo/a", Edits: []models.Edit{{Old: "x", New: "y"}}}},
		{"grep", `{"pattern":"x","glob":"*.go"}`, models.Call{Tool: "grep", Path: "/repo", Glob: "*.go"}},
		{"find", `{"pattern":"*.go","path":"/etc"}`, models.Call{Tool: "find", Path: "/etc", Glob: "*.go"}},
		{"ls", `{}`, models.Call{Tool: "ls", Path: "/repo"}},
		{"codemode", `{"code":"1"}`, models.Call{Tool: "subagent"}},
		{"subagent", `{}`, models.Call{Tool: "pi_subagent"}},
		{"powershell", `{"command":"ls"}`, models.Call{Tool: "powershell"}},
		{"mcp__db__query", `{"path":1}`, models.Call{Tool: "mcp__db__query"}},
	} {
		c.want.ID, c.want.Cwd, c.want.Input = "c1", "/repo", json.RawMessage(c.input)
		testkit.Equal(t, c.tool, parse(t, "tool_call", callOf(c.tool, c.input)).Call, c.want)
	}
}

func TestThePathJudgedIsTheOnePiOpens(t *testing.T) {
	home := t.TempDir()
	t.Setenv("HOME", home)
	testkit.Write(t, filepath.Join(home, "e\u0301’s"), "")
	testkit.Write(t, filepath.Join(home, "at 9\u202fPM.png"), "")
	testkit.Write(t, filepath.Join(home, "a b"), "")
	either := map[string]string{
		"~": home, "~root/a": "/repo/~root/a", "link/../a": "/repo/a", "file://localhost/a/%2e%2e/b": "/b",
		"~/é's": home + "/e\u0301’s", "~/at 9 PM.png": home + "/at 9\u202fPM.png", "~/a\u00a0b": home + "/a b",
	}
	for _, c := range []struct {
		version, tool string
		paths         map[string]string
	}{
		{"1.10.0", "read", either},
		{"1.11.0", "read", either},
		{"1.11.0", "grep", either},
		{"1.10.0", "write", map[string]string{
			"@.env": "/repo/.env", "@@a": "/repo/@a", "@~/.ssh/id": home + "/.ssh/id", "a\u00a0b": "/repo/a b", "@file:///etc/%70asswd": "/etc/passwd",
		}},
		{"1.11.0", "write", map[string]string{"@shared/a": "/repo/@shared/a", "@/b": "/repo/@/b", "~/a\u00a0b": home + "/a\u00a0b"}},
	} {
		for path, want := range c.paths {
			input, _ := json.Marshal(map[string]string{"path": path})
			report, err := Agent{}.Parse(bytes.Replace(envelope("tool_call", callOf(c.tool, string(input))), []byte("9.1.0"), []byte(c.version), 1))
			testkit.Must(t, err)
			testkit.Equal(t, c.version+" "+c.tool+" "+path, report.Call.Path, want)
		}
	}
}

func TestWhatIsNotUnderstoodIsAnErrorThatNamesTheVersion(t *testing.T) {
	for _, payload := range [][]byte{
		envelope("tool_will_run", ""),
		envelope("tool_call", ""),
		envelope("tool_call", `,"type":"input"`),
		envelope("tool_call", `,"toolName":7`),
		envelope("tool_call", callOf("bash", `"ls"`)),
		envelope("tool_call", callOf("bash", `{"cmd":"ls"}`)),
		envelope("tool_call", callOf("bash", `{"command":["ls"]}`)),
		envelope("tool_call", callOf("read", `{"file":"a"}`)),
		envelope("tool_call", callOf("read", `{"path":"file:///a\\..\\b"}`)),
		envelope("tool_call", callOf("read", `{"path":"file:///a/.\t./b"}`)),
		envelope("tool_call", callOf("read", `{"path":"file://host/a"}`)),
		envelope("tool_result", callOf("ls", `{}`)),
		envelope("tool_result", callOf("ls", `{}`)+`,"content":[{"type":"video"}]`),
		[]byte(`{"hook_event_name":"agent_start","version":"9.1.0"}`),
	} {
		if _, err := (Agent{}).Parse(payload); err == nil || !strings.Contains(err.Error(), "Pi 9.1.0") {
			t.Errorf("%s: got %v", payload, err)
		}
	}
}

func TestEventsTellTheState(t *testing.T) {
	usage := models.Usage{Model: "m", Input: 1, Output: 2, CacheRead: 3, CacheWrite: 4, Cost: 0.5}
	for _, c := range []struct {
		kind, fields string
		want         agent.Report
	}{
		{"session_start", `,"reason":"startup","resumed":true`, agent.Report{Kind: agent.SessionBegan, Resumed: true}},
		{"input", `,"text":"go"`, agent.Report{Kind: agent.Other}},
		{"input", `,"text":"go","streamingBehavior":"steer"`, agent.Report{Kind: agent.Prompted, Prompt: "go"}},
		{"before_agent_start", `,"prompt":"go"`, agent.Report{Kind: agent.Prompted, Prompt: "go"}},
		{"agent_settled", `,"aborted":true`, agent.Report{Kind: agent.TurnEnded, Final: true, Error: "interrupted"}},
		{"agent_settled", `,"error":"529"`, agent.Report{Kind: agent.TurnEnded, Final: true, Error: "529"}},
		{"agent_before_settle", `,"messages":[{"usage":{}},{"responseId":"r","model":"m","timestamp":9,
			"usage":{"input":1,"output":2,"cacheRead":3,"cacheWrite":4,"cost":{"total":0.5}}}]`,
			agent.Report{Kind: agent.TurnEnded, Turns: []agent.Turn{{ID: "r", Time: time.UnixMilli(9).UTC(), Usage: usage}}}},
	} {
		c.want.Session, c.want.Call.Cwd = "s", "/repo"
		testkit.Equal(t, c.kind+c.fields, parse(t, c.kind, c.fields), c.want)
	}
}

func TestAReplyLeavesNothingRaw(t *testing.T) {
	report := parse(t, "tool_result", callOf("bash", `{"command":"/jig _run pi 'cat a'"}`)+`,"isError":true,"details":{"d":"raw"},
		"structuredContent":"<raw>","content":[{"type":"image","data":"p","mimeType":"image/png"},{"type":"text","text":"raw"}]`)
	testkit.Equal(t, "the command", report.Call.Command, "cat a")
	testkit.Equal(t, "the error", report.Error, "the tool failed")
	testkit.Equal(t, "the result", report.Result, &models.Result{Texts: []string{"raw"}, Images: 1, Data: []byte(`{"structuredContent":"<raw>","details":{"d":"raw"}}`)})

	data := []byte(`{"structuredContent":"ok","details":{"d":"ok"}}`)
	const picture, text = `{"type":"image","data":"p","mimeType":"image/png"},`, `{"type":"text","text":"ok"}`
	for want, reply := range map[string]agent.Reply{
		``:                             {Decision: models.Allow, Reason: "allowed"},
		`{"block":true,"reason":"no"}`: {Decision: models.Deny, Reason: "no", Command: "ls"},
		`{"input":{"command":"ls"}}`:   {Decision: models.Allow, Command: "ls"},
		`{"content":[],"details":{}}`:  {Result: &models.Result{}},
		`{"content":[` + text + `],"details":{}}`:                                            {Instead: "ok"},
		`{"message":{"customType":"jig","content":"hi","display":false}}`:                    {Context: "hi"},
		`{"content":[` + picture + text + `],"structuredContent":"ok","details":{"d":"ok"}}`: {Result: &models.Result{Texts: []string{"ok"}, Images: 1, Data: data}},
		`{"content":[` + text + `,` + text + `],"details":{"d":"ok"}}`:                       {Result: &models.Result{Texts: []string{"ok", "ok"}, Data: data}},
	} {
		testkit.Equal(t, "the reply", strings.TrimSpace(string(Agent{}.Encode(report, reply))), want)
	}
}
