package claude_test

import (
	"strings"
	"testing"

	"jig/engine/agent"
	"jig/engine/agent/claude"
	"jig/engine/sys/testkit"
)

func result(t *testing.T, tool, response string) agent.Report {
	t.Helper()
	report, err := claude.Agent{}.Parse([]byte(`{"hook_event_name":"PostToolUse","tool_name":"` + tool + `","tool_input":{},"tool_response":` + response + `}`))
	testkit.Must(t, err)
	return report
}

func TestARemovedPictureLeavesNoCopyOrPath(t *testing.T) {
	for tool, response := range map[string]string{
		"Read":          `{"type":"notebook","file":{"cells":[{"outputs":[{"image":{"image_data":"PIXELS","media_type":"image/png"}}]}]}}`,
		"Bash":          `{"stdout":"data:image/png;base64,PIXELS","isImage":true}`,
		"mcp__db__plot": `[{"type":"image","source":{"data":"PIXELS"}},{"type":"text","text":"[Image: source: /saved/PIXELS.png]"}]`,
	} {
		report := result(t, tool, response)
		got := string(claude.Agent{}.Encode(report, agent.Reply{Instead: strings.Join(append(report.Result.Texts, "a note"), "\n")}))
		if report.Result.Images != 1 || strings.Contains(got, "PIXELS") || !strings.Contains(got, "a note") {
			t.Errorf("%s: %d pictures, and the reply %s", tool, report.Result.Images, got)
		}
	}
}

func TestAWithheldResultKeepsTheWordsThatItsShapeNeeds(t *testing.T) {
	report := result(t, "Agent", `{"content":[{"type":"text","text":"Some long answer"}],"prompt":"A task","usage":{"service_tier":"standard"}}`)
	got := string(claude.Agent{}.Encode(report, agent.Reply{Instead: "a note"}))
	if !strings.Contains(got, `{"content":[{"type":"text","text":"a note"}],"prompt":"","usage":{"service_tier":"standard"}}`) {
		t.Errorf("got %s", got)
	}
}
