package claude

import (
	"bytes"
	"encoding/json"

	"jig/engine/agent"
	"jig/models"
)

type output struct {
	Event    string                     `json:"hookEventName"`
	Decision models.Decision            `json:"permissionDecision,omitempty"`
	Reason   string                     `json:"permissionDecisionReason,omitempty"`
	Input    map[string]json.RawMessage `json:"updatedInput,omitempty"`
	Result   json.RawMessage            `json:"updatedToolOutput,omitempty"`
	Context  string                     `json:"additionalContext,omitempty"`
}

// Encode implements agent.Agent.
func (Agent) Encode(report agent.Report, reply agent.Reply) []byte {
	out := output{Context: reply.Context}
	switch {
	case reply.Decision != "":
		return decision(report, reply)
	case reply.Result == nil && reply.Instead == "" && reply.Context == "":
		return nil
	case report.Kind == agent.TurnEnded:
		return line(map[string]string{"decision": "block", "reason": reply.Context})
	case report.Kind == agent.Prompted:
		out.Event = "UserPromptSubmit"
	case report.Kind != agent.AfterCall:
		out.Event = "SessionStart"
	case report.Error != "":
		out.Event = "PostToolUseFailure"
	default:
		out.Event, out.Result = "PostToolUse", replaced(report, reply)
	}
	return line(map[string]output{"hookSpecificOutput": out})
}

func decision(report agent.Report, reply agent.Reply) []byte {
	// Claude Code puts these to a person for reasons of its own, such as leaving
	// its sandbox. An allow that no person gave must not skip that.
	interactive := report.Tool == "ExitPlanMode" || report.Tool == "AskUserQuestion" && reply.Replies == nil ||
		reply.Reason == "" && bytes.Contains(report.Call.Input, []byte(`"dangerouslyDisableSandbox":true`))
	if reply.Decision == models.Allow && interactive {
		return nil
	}
	out := output{Event: preToolUse, Decision: reply.Decision, Reason: reply.Reason}
	if reply.Replies != nil && json.Unmarshal(report.Call.Input, &out.Input) == nil {
		answers := map[string]string{}
		for i, text := range reply.Replies[:min(len(reply.Replies), len(report.Call.Questions))] {
			answers[report.Call.Questions[i].Text] = text
		}
		out.Input["answers"], _ = json.Marshal(answers)
	}
	return line(map[string]output{"hookSpecificOutput": out})
}

func line(reply any) []byte {
	data, _ := json.Marshal(reply)
	return append(data, '\n')
}
