package claude

import (
	"bytes"
	"encoding/json"

	"jig/engine/agent"
	"jig/engine/sys/store"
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
	if report.Kind == agent.DialogShown && reply.Decision == models.Allow {
		return []byte(`{"hookSpecificOutput":{"hookEventName":"PermissionRequest","decision":{"behavior":"allow"}}}` + "\n")
	}
	if report.Kind == agent.Adding {
		return agent.EncodeTexts(reply)
	}
	switch {
	case reply.Decision == models.Deny && report.Kind == agent.Prompted:
		return line(map[string]string{"decision": "block", "reason": reply.Reason})
	case reply.Decision == models.Deny && report.Kind == agent.Other:
		return line(map[string]any{"continue": false, "stopReason": reply.Reason})
	case reply.Decision != "":
		return decision(report, reply)
	}
	all := struct {
		Decision string  `json:"decision,omitempty"`
		Reason   string  `json:"reason,omitempty"`
		Specific *output `json:"hookSpecificOutput,omitempty"`
		Notice   string  `json:"systemMessage,omitempty"`
	}{Notice: reply.Notice}
	silent := reply.Result == nil && reply.Instead == "" && reply.Context == ""
	switch {
	case silent && reply.Notice == "":
		return nil
	case silent:
	case report.Kind == agent.TurnEnded:
		all.Decision, all.Reason = "block", reply.Context
	case report.Kind == agent.Prompted:
		all.Specific = &output{Event: "UserPromptSubmit", Context: reply.Context}
	case report.Kind != agent.AfterCall:
		all.Specific = &output{Event: "SessionStart", Context: reply.Context}
	case report.Error != "":
		all.Specific = &output{Event: "PostToolUseFailure", Context: reply.Context}
	default:
		all.Specific = &output{Event: "PostToolUse", Context: reply.Context, Result: replaced(report, reply)}
	}
	return line(all)
}

func decision(report agent.Report, reply agent.Reply) []byte {
	// Claude Code puts these to a person for reasons of its own, such as leaving
	// its sandbox. An allow that no person gave must not skip that.
	interactive := report.Tool == exitPlanMode && reply.Reason == "" || report.Tool == "AskUserQuestion" && reply.Replies == nil ||
		reply.Reason == "" && bytes.Contains(report.Call.Input, []byte(`"dangerouslyDisableSandbox":true`))
	if reply.Decision == models.Allow && interactive {
		return nil
	}
	out := output{Event: preToolUse, Decision: reply.Decision, Reason: reply.Reason}
	if report.Tool == exitPlanMode && reply.Decision == models.Allow {
		_ = json.Unmarshal(report.Call.Input, &out.Input) // only an allow that gives the input back skips the dialog
	}
	if reply.Replies != nil && json.Unmarshal(report.Call.Input, &out.Input) == nil {
		answers := map[string]string{}
		for i, text := range reply.Replies[:min(len(reply.Replies), len(report.Call.Questions))] {
			answers[report.Call.Questions[i].Text] = text
		}
		out.Input["answers"], _ = json.Marshal(answers)
	}
	return line(map[string]output{"hookSpecificOutput": out})
}

func line(reply any) []byte { return append(store.Marshal(reply), '\n') }
