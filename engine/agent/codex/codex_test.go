package codex_test

import (
	"encoding/json"
	"fmt"
	"reflect"
	"slices"
	"strings"
	"testing"

	"jig/engine/agent"
	"jig/engine/agent/codex"
	"jig/models"
)

func parse(event, fields string) (agent.Report, error) {
	return codex.Agent{}.Parse(fmt.Appendf(nil, `{"hook_event_name":%q,"cwd":"/src",%s}`, event, fields))
}

func command(tool, text string) string {
	quoted, _ := json.Marshal(text)
	return fmt.Sprintf(`"tool_name":%q,"tool_input":{"command":%s}`, tool, quoted)
}

func TestToolsMapToSharedNames(t *testing.T) {
	for _, c := range []struct{ tool, input, want string }{
		{"Bash", `{"command":"ls","Command":"git push"}`, "bash ls"},
		{"Bash", `{"command":"jig _run codex ls"}`, "bash jig _run codex ls"},
		{"view_image", `{"path":"a.png"}`, "read a.png"},
		{"update_plan", `{}`, "todo "},
		{"clocksleep", `{}`, "plan "},
		{"read_mcp_resource", `{}`, "search "},
		{"spawn_agent", `{}`, "subagent "},
		{"collaborationwait_agent", `{}`, "subagent "},
		{"collaborationdeploy", `{}`, "collaborationdeploy "},
		{"request_permissions", `{}`, "request_permissions "},
		{"mcp__db__query", `{"command":7}`, "mcp__db__query "},
	} {
		report, err := parse("PreToolUse", `"tool_name":"`+c.tool+`","tool_input":`+c.input)
		if got := report.Call.Tool + " " + report.Call.Command + report.Call.Path; err != nil || got != c.want {
			t.Errorf("%s %s: got %q, %v", c.tool, c.input, got, err)
		}
	}
}

func TestReportsSayWhatTheAgentIsDoing(t *testing.T) {
	wrapped := command("Bash", agent.Wrap("/bin/jig", "codex", "echo 'hi'"))
	for _, c := range []struct {
		event, fields string
		want          agent.Report
	}{
		{"SessionStart", `"source":"resume"`, agent.Report{Kind: agent.SessionBegan, Resumed: true}},
		{"SessionStart", `"source":"compact"`, agent.Report{Kind: agent.Compacted}},
		{"UserPromptSubmit", `"prompt":"go"`, agent.Report{Kind: agent.Prompted, Prompt: "go"}},
		{"UserPromptSubmit", `"prompt":"go","agent_id":"a"`, agent.Report{Kind: agent.Other, Subagent: "a"}},
		{"Stop", `"transcript_path":null,"model":"m"`, agent.Report{Kind: agent.TurnEnded, Model: "m"}},
		{"Interrupt", `"session_id":"s"`, agent.Report{Kind: agent.TurnEnded, Session: "s", Error: "interrupted", Final: true}},
		{"SubagentStop", `"transcript_path":"/a","agent_transcript_path":"/b"`, agent.Report{Kind: agent.SubagentDone, Transcript: "/b"}},
		{"PermissionRequest", wrapped, agent.Report{Kind: agent.Confirming, Tool: "Bash", Call: models.Call{Tool: "bash", Command: "echo 'hi'"}}},
	} {
		got, err := parse(c.event, c.fields)
		got.Call.Cwd, got.Call.Input = "", nil
		if err != nil || !reflect.DeepEqual(got, c.want) {
			t.Errorf("%s %s: got %+v, %v", c.event, c.fields, got, err)
		}
	}
}

func TestWhatIsNotUnderstoodIsAnErrorBesideTheKind(t *testing.T) {
	for _, c := range []struct {
		event, fields string
		kind          agent.Kind
	}{
		{"PreModelRequest", `"model":"m"`, ""},
		{"PreToolUse", `"tool_name":"Bash","tool_input":{"cmd":"ls"}`, agent.BeforeCall},
		{"PreToolUse", `"tool_name":"Bash","tool_input":{"command":["ls"]}`, agent.BeforeCall},
		{"PreToolUse", `"tool_name":"Bash","tool_input":"ls"`, agent.BeforeCall},
		{"PreToolUse", `"cwd":"src",` + command("Bash", "ls"), agent.BeforeCall},
		{"PreToolUse", `"tool_target_is_remote":true,` + command("apply_patch", patch("*** Delete File: a")), agent.BeforeCall},
		{"PostToolUse", command("Bash", "ls"), agent.AfterCall},
		{"PostToolUse", `"tool_response":{"stdout":"x"},` + command("Bash", "ls"), agent.AfterCall},
		{"PostToolUse", `"tool_name":"mcp__a__b","tool_input":{},"tool_response":{"text":"x"}`, agent.AfterCall},
		{"Stop", `"session_id":7`, agent.TurnEnded},
	} {
		if got, err := parse(c.event, c.fields); err == nil || got.Kind != c.kind {
			t.Errorf("%s %s: got %q, %v", c.event, c.fields, got.Kind, err)
		}
	}
}

func TestAResultHoldsAllThatTheModelCouldRead(t *testing.T) {
	const link = `{"type":"resource","resource":{"text":"r"}}`
	for _, c := range []struct {
		tool, response string
		want           models.Result
	}{
		{"read_mcp_resource", `"a\n"`, models.Result{Texts: []string{"a\n"}}},
		{"view_image", `[{"type":"input_image","image_url":"data:"}]`, models.Result{Images: 1}},
		{"get_goal", `{"goal":null}`, models.Result{Data: []byte(`{"goal":null}`)}},
		{
			"mcp__a__b", `{"content":[{"type":"text","text":"t"},{"type":"image"},` + link + `],"structuredContent":{"k":1},"_meta":{"m":2}}`,
			models.Result{Texts: []string{"t", link, `{"m":2}`}, Data: []byte(`{"k":1}`), Images: 1},
		},
	} {
		got, err := parse("PostToolUse", `"tool_name":"`+c.tool+`","tool_input":{},"tool_response":`+c.response)
		if err != nil || !reflect.DeepEqual(*got.Result, c.want) {
			t.Errorf("%s: got %+v, %v", c.tool, got.Result, err)
		}
	}
}

func TestRepliesTakeTheFormsThatCodexHeeds(t *testing.T) {
	shell := agent.Report{Kind: agent.BeforeCall, Call: models.Call{Tool: models.ToolBash}}
	after := agent.Report{Kind: agent.AfterCall}
	question, _ := parse("PreToolUse", `"tool_name":"request_user_input","tool_input":{"questions":[{"question":"Which?","options":[{"label":"a"}]}]}`)
	for _, c := range []struct {
		report agent.Report
		reply  agent.Reply
		want   string
	}{
		{shell, agent.Reply{}, ""},
		{shell, agent.Reply{Decision: models.Allow}, ""},
		{shell, agent.Reply{Decision: models.Allow, Command: "x"}, `"permissionDecision":"allow","updatedInput":{"command":"x"}`},
		{shell, agent.Reply{Decision: models.Ask}, `"permissionDecision":"deny","permissionDecisionReason":"jig blocked`},
		{agent.Report{}, agent.Reply{Decision: models.Deny, Reason: "no"}, `"permissionDecision":"deny","permissionDecisionReason":"no"`},
		{question, agent.Reply{Decision: models.Allow, Replies: []string{"a"}}, `Q: Which?\nA: a`},
		{agent.Report{Kind: agent.Confirming}, agent.Reply{}, ""},
		{agent.Report{Kind: agent.Confirming}, agent.Reply{Decision: models.Allow}, `"decision":{"behavior":"allow"}`},
		{after, agent.Reply{}, ""},
		{after, agent.Reply{Instead: "withheld", Result: &models.Result{}}, `{"decision":"block","reason":"withheld"}`},
		{after, agent.Reply{Result: &models.Result{}}, `{"decision":"block","reason":"The call ran.`},
		{after, agent.Reply{Result: &models.Result{Texts: []string{"t"}, Data: []byte("[1]"), Images: 2}}, `\nt\n[1]\n[images or sounds left out: 2]`},
		{after, agent.Reply{Context: "c"}, `{"hookSpecificOutput":{"hookEventName":"PostToolUse","additionalContext":"c"}}`},
		{agent.Report{Kind: agent.Compacted}, agent.Reply{Context: "c"}, `"SessionStart","additionalContext":"c"`},
		{agent.Report{Kind: agent.TurnEnded}, agent.Reply{Context: "c"}, `{"decision":"block","reason":"c"}`},
		{agent.Report{Kind: agent.TurnEnded, Final: true}, agent.Reply{Context: "c"}, ""},
	} {
		if got := string(codex.Agent{}.Encode(c.report, c.reply)); !strings.Contains(got, c.want) || (got == "") != (c.want == "") {
			t.Errorf("%s %+v: got %s", c.report.Kind, c.reply, got)
		}
	}
}

func TestCachedTokensAreCountedOnce(t *testing.T) {
	const usage = `"payload":{"response_id":"r","model":"m","usage":{"input_tokens":90,"cached_input_tokens":20,"cache_write_input_tokens":10,"output_tokens":4}}}`
	turn, ok := codex.Agent{}.Turn([]byte(`{"type":"token_usage_record",` + usage))
	if want := (models.Usage{Model: "m", Input: 60, Output: 4, CacheRead: 20, CacheWrite: 10}); !ok || turn.ID != "r" || turn.Usage != want {
		t.Errorf("got %+v", turn)
	}
	if _, ok := (codex.Agent{}).Turn([]byte(`{"type":"event_msg",` + usage)); ok {
		t.Error("another kind of line was counted")
	}
}

func TestTheScreenIsReadWithCare(t *testing.T) {
	const rule, empty = "\n────────\n", "\x1b[1m›\x1b[0m \x1b[2mAsk Codex to do anything\x1b[0m"
	for screen, want := range map[string]agent.Reading{
		"› 1. an earlier prompt" + rule + empty + rule + "  ? for shortcuts": {Activity: models.Waiting},
		rule + "› \x1b[38;2;2;2;2mx" + rule:                                  {Activity: models.Waiting, Typed: true},
		rule + "›\n  › 1. second line" + rule:                                {Activity: models.Waiting, Typed: true},
		rule + "!" + rule: {Activity: models.Waiting, Typed: true},
		"◦ Working (1m 2s • esc to interrupt)" + rule + empty + rule:       {Activity: models.Busy},
		"• Queued follow-up inputs\n  ↳ hello" + rule + empty + rule:       {Activity: models.Busy},
		rule + empty + rule + "  ← for agents · esc to interrupt":          {Activity: models.Busy},
		"  $ make\n› 1. Yes, proceed (y)\n  2. No":                         {Activity: models.InDialog},
		rule + "› in a reply" + rule + "  enter to submit | esc to cancel": {Activity: models.InDialog},
		rule + "  Tasks\n  › ○ a thread":                                   {},
		"":                                                                 {},
	} {
		if got := (codex.Agent{}).Read(models.Screen{Lines: strings.Split(screen, "\n")}); got != want {
			t.Errorf("%q: got %+v", screen, got)
		}
	}
	streaming := models.Screen{Title: "⠹ shop", Lines: strings.Split(rule+empty+rule, "\n")}
	if got := (codex.Agent{}).Read(streaming); got.Activity != models.Busy {
		t.Errorf("with a spinner in the title: got %+v", got)
	}
}

func TestPlainTextRunsNothingAndOpensNoMenu(t *testing.T) {
	for text, want := range map[string]string{"": "", " !ls": "Text:  !ls", "/quit": "Text: /quit", "see @a": "see @a ", "use $x now": "use $x now"} {
		if got := (codex.Agent{}).Plain(text); got != want {
			t.Errorf("%q: got %q", text, got)
		}
	}
}

func TestBothHomesAreProtected(t *testing.T) {
	paths := codex.Agent{}.Paths("/home/u", func(string) string { return "/other" })
	for _, dir := range []string{"/home/u/.codex", "/other"} {
		if !slices.Contains(paths.Secret, dir+"/auth.json") || !slices.Contains(paths.Guarded, dir) {
			t.Errorf("%s: got %+v", dir, paths)
		}
	}
}

func TestABlankConversationIsKnownByItsTitle(t *testing.T) {
	const banner, box = "  >_ OpenAI Codex (v1)\n     ~/api\n", "───\n› \n───\n"
	for screen, want := range map[string]string{
		banner + box:                        "01a2cd9d-800c-7572-86f6",
		"• earlier\n" + banner + box:        "01a2cd9d-800c-7572-86f6",
		banner + "› a task\n• done\n" + box: "",
		"  the end of a long reply\n" + box: "",
	} {
		shown := models.Screen{Title: "api | 01a2cd9d-800c-7572-86f6-8f11a...", Lines: strings.Split(screen, "\n")}
		if got := (codex.Agent{}).Read(shown).Blank; got != want {
			t.Errorf("got %q for\n%s", got, screen)
		}
	}
}
