package hook_test

import (
	"strconv"
	"strings"
	"testing"
	"time"

	"jig/engine/agent"
	"jig/engine/agent/claude"
	"jig/engine/agent/codex"
	"jig/engine/agent/gemini"
	"jig/engine/agent/pi"
	"jig/engine/guard/mask"
	"jig/engine/sys/testkit"
)

func afterGemini(content string) string {
	return strings.Replace(after("mcp_db_query", `{"llmContent":`+content+`}`), "PostToolUse", "AfterTool", 1)
}

func afterPi(members string) string {
	return `{"hook_event_name":"tool_result","session_id":"s","cwd":"/src","event":{"toolName":"query","toolCallId":"c","input":{},` + members + `}}`
}

// All that is allocated bounds the peak, and does not depend on when the collector runs.
func TestALargeResultIsCopiedOnlyAFewTimes(t *testing.T) {
	rows := "[" + strings.Repeat(`{"id":123456,"is":"open"},`, 40_000) + `"` + token + `"]`
	text := `[{"type":"text","text":` + strconv.Quote(rows) + `}]`
	for name, c := range map[string]struct {
		agent.Agent
		payload string
	}{
		"claude, a list":    {claude.Agent{}, after("mcp__db__query", rows)},
		"claude, an object": {claude.Agent{}, after("mcp__db__query", `{"rows":`+rows+`}`)},
		"claude, text":      {claude.Agent{}, after("mcp__db__query", text)},
		"codex, an object":  {codex.Agent{}, after("mcp__db__query", `{"content":[],"structuredContent":{"rows":`+rows+`}}`)},
		"codex, text":       {codex.Agent{}, after("mcp__db__query", `{"content":`+text+`}`)},
		"gemini, text":      {gemini.Agent{}, afterGemini(text)},
		"pi, an object":     {pi.Agent{}, afterPi(`"content":[],"structuredContent":{"rows":` + rows + `}`)},
		"pi, text":          {pi.Agent{}, afterPi(`"content":` + text)},
	} {
		h, got := newHook(t), ""
		h.Agent = c.Agent
		copies := testkit.Allocated(func() { got = reply(t, h, c.payload) }) / len(c.payload)
		if copies > 6 && !testkit.Racing() || !strings.Contains(got, "jig kept the first") { // the race detector adds copies
			t.Errorf("%s: allocated %d times its size, and replied %.200s", name, copies, got)
		}
	}
}

func TestAListOfNumbersIsRedactedAndCapped(t *testing.T) {
	h := newHook(t)
	testkit.Must(t, mask.Remember(h.Dirs, time.Now(), time.Hour, "8302957146"))
	got := reply(t, h, after("mcp__db__query", "[8302957146"+strings.Repeat(",1", 30_000)+"]"))
	if !strings.Contains(got, `[\"[redacted:secret]\",1,`) || !strings.Contains(got, "jig kept the first") {
		t.Errorf("got %.200s", got)
	}
}

func TestAResultOfTooManyPiecesIsWithheldInAShapeThatItsAgentTakes(t *testing.T) {
	pieces := `["` + token + `"` + strings.Repeat(`,""`, agent.MaxPieces) + "]"
	for _, c := range []struct {
		agent.Agent
		payload, shape string
	}{
		{claude.Agent{}, after("WebSearch", `{"results":`+pieces+`}`), `"updatedToolOutput":{"results":["[jig withheld`},
		{codex.Agent{}, after("mcp__db__query", pieces), `"decision":"block"`},
		{gemini.Agent{}, afterGemini(pieces), `"decision":"deny"`},
		{pi.Agent{}, afterPi(`"content":` + pieces), `{"content":[{"type":"text","text":"[jig withheld`},
	} {
		h := newHook(t)
		h.Agent = c.Agent
		got := reply(t, h, c.payload)
		if testkit.Contains(t, got, c.shape, "over 2 million pieces", "Ask for less"); strings.Contains(got, token) {
			t.Errorf("got %.200s", got)
		}
	}
}
