package gemini_test

import (
	"encoding/json"
	"reflect"
	"strings"
	"testing"
	"unicode"

	"jig/engine/agent"
	"jig/engine/agent/gemini"
	"jig/engine/sys/testkit"
	"jig/models"
)

var adapter gemini.Agent

func event(kind, tool, input, more string) []byte {
	return []byte(`{"hook_event_name":"` + kind + `","cwd":"/src","tool_name":"` + tool + `","tool_input":` + input + more + `}`)
}

func parse(t *testing.T, payload []byte) agent.Report {
	t.Helper()
	report, err := adapter.Parse(payload)
	testkit.Must(t, err)
	return report
}

type reply struct {
	Decision, Reason string
	Specific         struct {
		Input   json.RawMessage `json:"tool_input"`
		Context string          `json:"additionalContext"`
	} `json:"hookSpecificOutput"`
}

func encode(t *testing.T, report agent.Report, given agent.Reply) (out reply) {
	t.Helper()
	data := adapter.Encode(report, given)
	if strings.ContainsFunc(string(data), func(r rune) bool { return r > unicode.MaxASCII }) {
		t.Errorf("not ASCII: %s", data)
	}
	testkit.Must(t, json.Unmarshal(data, &out))
	return out
}

func TestToolsMapToSharedCalls(t *testing.T) {
	yesNo := []models.Question{{Text: "Go?", Options: []models.Option{{Label: "Yes"}, {Label: "No"}}}}
	for _, c := range []struct {
		tool, input, more string
		want              models.Call
	}{
		{"run_shell_command", `{"command":"ls","Command":"x","dir_path":"../b","is_background":true}`, "", models.Call{Tool: "bash", Command: "ls", Cwd: "/b", Background: true}},
		{"run_shell_command", `{"command":"jig _run gemini ls"}`, "", models.Call{Tool: "bash", Command: "jig _run gemini ls"}},
		{"read_file", `{"file_path":"100%.txt","include":["x"]}`, "", models.Call{Tool: "read", Path: "100%.txt"}},
		{"read_many_files", `{"file_path":"x","include":["a","**/*.pem"]}`, "", models.Call{Tool: "read", Path: "a", Paths: []string{"**/*.pem"}}},
		{"write_file", `{"file_path":"a","content":"b"}`, "", models.Call{Tool: "write", Path: "a", Content: "b"}},
		{"replace", `{"file_path":"a","old_string":"b","new_string":"c","allow_multiple":true}`, "", models.Call{Tool: "edit", Path: "a", Edits: []models.Edit{{Old: "b", New: "c", All: true, Fuzzy: true}}}},
		{"grep_search", `{"pattern":"x","include_pattern":"*.go"}`, "", models.Call{Tool: "grep", Path: "/src", Glob: "*.go"}},
		{"glob", `{"pattern":"*.go","dir_path":"a"}`, "", models.Call{Tool: "find", Path: "a", Glob: "*.go"}},
		{"list_directory", `{"dir_path":"a"}`, "", models.Call{Tool: "ls", Path: "a"}},
		{"web_fetch", `{"prompt":"compare https://a.example\nand https://b.example"}`, "", models.Call{Tool: "fetch", URL: "https://a.example"}},
		{"web_fetch", `{"prompt":"https://a.example file:///a"}`, "", models.Call{Tool: "fetch", URL: "file:///a"}},
		{"ask_user", `{"questions":[{"question":"Go?","type":"yesno"}]}`, "", models.Call{Tool: "question", Questions: yesNo}},
		{"invoke_agent", `{}`, "", models.Call{Tool: "subagent"}},
		{"save_memory", `{}`, "", models.Call{Tool: "save_memory"}},
		{"mcp_my_db_query", `{"command":7}`, `,"mcp_context":{"server_name":"my_db","tool_name":"query"}`, models.Call{Tool: "mcp__my_db__query"}},
	} {
		got := parse(t, event("BeforeTool", c.tool, c.input, c.more)).Call
		if got.ID, got.Input = "", nil; c.want.Cwd == "" {
			c.want.Cwd = "/src"
		}
		if !reflect.DeepEqual(got, c.want) {
			t.Errorf("%s %s: got %+v", c.tool, c.input, got)
		}
	}
}

func TestWhatIsNotUnderstoodIsAnError(t *testing.T) {
	for _, payload := range [][]byte{
		nil, []byte(`[]`), []byte(`{"hook_event_name":"BeforeAnything"}`),
		[]byte(`{"hook_event_name":"BeforeTool","cwd":"src","tool_name":"glob","tool_input":{}}`),
		event("BeforeTool", "", `{}`, ""),
		event("BeforeTool", "run_shell_command", `"ls"`, ""),
		event("BeforeTool", "run_shell_command", `{"command":["ls"]}`, ""),
		event("BeforeTool", "mcp_a_b", `{}`, `,"mcp_context":{"server":"a"}`),
		event("BeforeTool", "read_file", `{"file_path":"%2Egemini/.env"}`, ""),
		event("BeforeTool", "write_file", `{"file_path":"@.gemini/settings.json"}`, ""),
		event("BeforeTool", "write_file", `{"file_path":".gem\u0000ini/settings.json"}`, ""),
		event("AfterTool", "glob", `{}`, ""),
		event("AfterTool", "glob", `{}`, `,"tool_response":{"output":"x"}`),
		event("AfterTool", "glob", `{}`, `,"tool_response":{"llmContent":[{"functionResponse":{}}]}`),
		event("AfterTool", "glob", `{}`, `,"tool_response":{"llmContent":`+strings.Repeat("[", 20000)+strings.Repeat("]", 20000)+`}`),
	} {
		if _, err := adapter.Parse(payload); err == nil {
			t.Errorf("no error for %.200s", payload)
		}
	}
	if got := encode(t, agent.Report{}, agent.Reply{Decision: models.Deny}); got.Decision != "deny" || got.Reason == "" {
		t.Errorf("the denial of nothing is %+v", got)
	}
}

func TestACallKeepsItsIDThroughARewrite(t *testing.T) {
	const done = `,"tool_response":{"llmContent":""}`
	seen := map[string]bool{}
	for _, c := range [][2]string{
		{"run_shell_command", `{"dir_path":"a","command":"echo '<é😀>'","description":"<é>"}`},
		{"run_shell_command", `{"dir_path":"b","command":"echo '<é😀>'","description":"<é>"}`},
		{"replace", `{"file_path":"a","old_string":"b","new_string":"c"}`},
	} {
		before := parse(t, event("BeforeTool", c[0], c[1], ""))
		out := encode(t, before, agent.Reply{Decision: models.Allow, Command: agent.Wrap("/bin/jig", "gemini", before.Call.Command)})
		var input map[string]any
		testkit.Must(t, json.Unmarshal(out.Specific.Input, &input))
		if input["allowed_by_jig"] != true || input["file_path"] != "/src/a" && input["command"] != `/bin/jig _run gemini 'echo '\''<é😀>'\'''` {
			t.Errorf("%s was rewritten as %v", c[1], input)
		}
		rewritten, _ := json.Marshal(input)
		after := parse(t, event("AfterTool", c[0], string(rewritten), done))
		if after.Call.ID != before.Call.ID || after.Call.Command != before.Call.Command || seen[before.Call.ID] {
			t.Errorf("before %+v, after %+v", before.Call, after.Call)
		}
		seen[before.Call.ID] = true
	}
	before, after := event("BeforeTool", "grep_search", `{"pattern":"x"}`, ""), event("AfterTool", "grep_search", `{"pattern":"x","context":50}`, done)
	if parse(t, before).Call.ID != parse(t, after).Call.ID {
		t.Error("a search lost its id")
	}
}

func TestAReplacedResultSaysHowTheCallEnded(t *testing.T) {
	const fenced = `"<untrusted_context>\n%s\n</untrusted_context>"`
	for _, c := range []struct {
		tool, response, text, says string
		images                     int
	}{
		{"run_shell_command", `"llmContent":` + fenced, `Output: a\nExit Code: 3\nProcess Group PGID: 9`, "ran and failed with exit code 3", 0},
		{"run_shell_command", `"llmContent":` + fenced, `Output: a\nExit Code: 3\nb\nProcess Group PGID: 9`, "ran and succeeded", 0},
		{"run_shell_command", `"llmContent":"%s"`, `Command is running in background. PID: 9.`, "may still be running", 0},
		{"peek", `"llmContent":[{"text":` + fenced + `},{"inlineData":{"data":"AA=="}}]`, `[1]`, "context>\nclean\n</untrusted_context>\n[1 image", 1},
		{"read_file", `"llmContent":"no","error":{"message":"%s"}`, `File not found`, "ran and failed.", 0},
	} {
		report := parse(t, event("AfterTool", c.tool, `{}`, `,"tool_response":{`+strings.Replace(c.response, "%s", c.text, 1)+`}`))
		want := &models.Result{Texts: []string{strings.ReplaceAll(c.text, `\n`, "\n")}, Images: c.images}
		if !reflect.DeepEqual(report.Result, want) || (report.Error != "") != strings.Contains(c.says, "failed") {
			t.Errorf("%s: got %+v, error %q", c.text, report.Result, report.Error)
		}
		out := encode(t, report, agent.Reply{Result: &models.Result{Texts: []string{"clean"}, Images: c.images}, Context: "a note"})
		if out.Decision != "deny" || !strings.Contains(out.Reason, c.says) || !strings.HasSuffix(out.Reason, "a note") {
			t.Errorf("%s: replied %+v", c.text, out)
		}
		if out := encode(t, report, agent.Reply{Instead: "too long"}); out.Decision != "deny" ||
			!strings.Contains(out.Reason, "\ntoo long") || strings.Contains(out.Reason, "</untrusted_context>") != strings.Contains(c.response, fenced) {
			t.Errorf("%s: replied %+v", c.text, out)
		}
	}
}

func TestContextGoesWithAnEventAndProlongsATurn(t *testing.T) {
	for _, kind := range []agent.Kind{agent.SessionBegan, agent.Prompted, agent.BeforeCall, agent.AfterCall, agent.TurnEnded} {
		report := agent.Report{Kind: kind}
		if data := adapter.Encode(report, agent.Reply{}); (data != nil) != (kind == agent.BeforeCall || kind == agent.AfterCall) || len(data) > len("{}\n") {
			t.Errorf("%s: the zero reply is %s", kind, data)
		}
		var want reply
		if want.Specific.Context = "note"; kind == agent.TurnEnded {
			want = reply{Decision: "deny", Reason: "note"}
		}
		if got := encode(t, report, agent.Reply{Context: "note"}); !reflect.DeepEqual(got, want) {
			t.Errorf("%s: got %+v", kind, got)
		}
	}
	failed := parse(t, event("AfterTool", "glob", `{}`, `,"tool_response":{"error":{"message":"no folder"}}`))
	if got := encode(t, failed, agent.Reply{Context: "note"}); !strings.HasSuffix(got.Reason, "no folder\n\nnote") {
		t.Errorf("after an error: got %+v", got)
	}
	if got := parse(t, []byte(`{"hook_event_name":"BeforeAgent","prompt":"<hook_context>note</hook_context>\n\nfix it"}`)); got.Prompt != "fix it" {
		t.Errorf("the prompt is %q", got.Prompt)
	}
	if !parse(t, []byte(`{"hook_event_name":"SessionStart","source":"resume"}`)).Resumed {
		t.Error("a resumed session looks new")
	}
}

func TestTheTranscriptGivesTokensAndEsc(t *testing.T) {
	said := []byte(`{"id":"a","type":"gemini","content":"Request cancelled.","model":"m","tokens":{"input":100,"output":5,"cached":60,"thoughts":7,"tool":2}}`)
	esc := []byte(`{"id":"b","type":"info","content":"Request cancelled."}`)
	if turn, ok := adapter.Turn(said); !ok || turn.ID != "a" || turn.Usage != (models.Usage{Model: "m", Input: 42, Output: 12, CacheRead: 60}) {
		t.Errorf("got %+v", turn)
	}
	if _, ok := adapter.Turn(esc); ok || adapter.Cancels(said) || !adapter.Cancels(esc) {
		t.Error("a notice and a reply were confused")
	}
}
