package gemini

import (
	"encoding/json"
	"fmt"
	"path/filepath"
	"strings"

	"jig/engine/agent"
	"jig/models"
)

type payload struct {
	agent.Payload
	agent.Texts
	Notification string    `json:"notification_type"`
	Said         string    `json:"prompt_response"`
	Response     *response `json:"tool_response"`
	Server       *struct {
		Name string `json:"server_name"`
		Tool string `json:"tool_name"`
	} `json:"mcp_context"`
}

// Parse implements agent.Agent.
func (Agent) Parse(data []byte) (agent.Report, error) {
	var p payload
	malformed := json.Unmarshal(data, &p)
	kind, err := p.kind()
	report := agent.Report{
		Kind: kind, Session: p.Session, Tool: p.Tool, Call: models.Call{Cwd: p.Cwd},
		Transcript: p.Transcript, Resumed: kind == agent.SessionBegan && p.Source == "resume",
		Cleared: kind == agent.SessionBegan && p.Source == "clear",
	}
	switch {
	case malformed != nil:
		err = fmt.Errorf("the payload is not one of Gemini CLI's hook events: %w", malformed)
	case kind == agent.Adding:
		p.Fill(&report)
	case kind == agent.Prompted:
		report.Prompt = withoutContext(p.Prompt)
	case kind == agent.TurnEnded:
		report.Said, report.Error = strings.TrimSuffix(p.Said, "[no response text]"), lastError(p.Transcript)
	case kind != agent.BeforeCall && kind != agent.AfterCall:
	case !filepath.IsAbs(p.Cwd):
		err = agent.ErrNoCwd
	default:
		if err = describe(&report.Call, p); err == nil && kind == agent.AfterCall {
			err = readResult(&report, p.Response)
		}
	}
	report.Warning = scriptWarning(report)
	return report, err
}

var eventsByKind = map[agent.Kind][]string{
	agent.SessionBegan: {sessionStart},
	agent.Prompted:     {"BeforeAgent"},
	agent.BeforeCall:   {beforeTool},
	agent.AfterCall:    {afterTool},
	agent.TurnEnded:    {"AfterAgent"},
	agent.SessionEnded: {"SessionEnd"},
	agent.Adding:       {agent.TextEvent},
	agent.Other:        {"Notification", "PreCompress", "BeforeModel", "AfterModel", "BeforeToolSelection"},
}

func (p payload) kind() (agent.Kind, error) {
	if p.Event == "Notification" && p.Notification == "ToolPermission" {
		return agent.DialogShown, nil
	}
	return p.KindIn(eventsByKind)
}

// withoutContext drops what a SessionStart hook put before a headless prompt.
// Gemini escapes < in that text, so the first closing tag is its own.
func withoutContext(prompt string) string {
	if _, rest, closed := strings.Cut(prompt, "</hook_context>"); closed && strings.HasPrefix(prompt, "<hook_context>") {
		return strings.TrimPrefix(rest, "\n\n")
	}
	return prompt
}
