package codex

import (
	"cmp"
	"encoding/json"
	"fmt"
	"strings"

	"jig/engine/agent"
	"jig/models"
)

// cleanedNote opens a replaced result. Codex shows that as a failure, and a
// model that believed so would repeat a call that has had its effect.
const cleanedNote = "The call ran. Its output, cleaned by jig:\n"

type output struct {
	Decision string   `json:"decision,omitempty"`
	Reason   string   `json:"reason,omitempty"`
	Specific specific `json:"hookSpecificOutput,omitzero"`
	Notice   string   `json:"systemMessage,omitempty"`
}

type specific struct {
	Event      string          `json:"hookEventName"`
	Permission models.Decision `json:"permissionDecision,omitempty"`
	Reason     string          `json:"permissionDecisionReason,omitempty"`
	Input      shellInput      `json:"updatedInput,omitzero"`
	Dialog     dialogAnswer    `json:"decision,omitzero"`
	Context    string          `json:"additionalContext,omitempty"`
}

type shellInput struct {
	Command string `json:"command"`
}

type dialogAnswer struct {
	Behavior models.Decision `json:"behavior"`
	Message  string          `json:"message,omitempty"`
}

// Encode implements agent.Agent.
func (Agent) Encode(report agent.Report, reply agent.Reply) []byte {
	if report.Kind == agent.Adding {
		return agent.EncodeTexts(reply)
	}
	// Codex runs a call on "ask", and on a denial that gives no reason.
	denial := ""
	if reply.Decision != "" && reply.Decision != models.Allow {
		denial = cmp.Or(strings.TrimSpace(reply.Reason), "jig blocked this call")
	}
	var out output
	switch {
	case report.Kind == agent.AfterCall:
		out = afterCall(reply, denial)
	case report.Kind == agent.Confirming && denial != "":
		out.Specific = specific{Event: permissionRequest, Dialog: dialogAnswer{models.Deny, denial}}
	case report.Kind == agent.Confirming && reply.Decision == models.Allow:
		out.Specific = specific{Event: permissionRequest, Dialog: dialogAnswer{Behavior: models.Allow}}
	case report.Kind == agent.Prompted && denial != "":
		out = output{Decision: "block", Reason: denial}
	case denial != "":
		// To any other event this is a failed hook, which withholds a call's output
		// and, unlike "block", does not keep an ended turn going for ever.
		out.Specific = specific{Event: preToolUse, Permission: models.Deny, Reason: denial}
	case report.Kind == agent.BeforeCall:
		out.Specific = beforeCall(report.Call, reply)
	case report.Kind == agent.SessionBegan, report.Kind == agent.Compacted:
		out.Specific = withContext("SessionStart", reply.Context)
	case report.Kind == agent.Prompted:
		out.Specific = withContext("UserPromptSubmit", reply.Context)
	case report.Kind == agent.TurnEnded && !report.Final && reply.Context != "":
		out = output{Decision: "block", Reason: reply.Context}
	}
	out.Notice = reply.Notice
	if out == (output{}) {
		return nil
	}
	data, _ := json.Marshal(out) // it holds only strings
	return append(data, '\n')
}

// beforeCall allows by saying nothing: Codex takes "allow" only with new input.
func beforeCall(call models.Call, reply agent.Reply) specific {
	switch {
	case reply.Replies != nil:
		// A hook cannot fill in a question, so the answers stand in for the call.
		text := "The user has answered, so do not ask again."
		for i, answer := range reply.Replies[:min(len(reply.Replies), len(call.Questions))] {
			text += fmt.Sprintf("\nQ: %s\nA: %s", call.Questions[i].Text, answer)
		}
		return specific{Event: preToolUse, Permission: models.Deny, Reason: text + "\n"}
	case reply.Command != "" && call.Tool == models.ToolBash:
		return specific{Event: preToolUse, Permission: models.Allow, Input: shellInput{reply.Command}}
	default:
		return specific{}
	}
}

// afterCall replaces output with "block". The gentler "continue": false would
// still hand the raw output to a model that calls tools from a script.
func afterCall(reply agent.Reply, denial string) output {
	out := output{Reason: cmp.Or(reply.Instead, denial), Specific: withContext(postToolUse, reply.Context)}
	if out.Reason == "" && reply.Result != nil {
		out.Reason = cleanedNote + asText(*reply.Result)
	}
	if out.Reason != "" {
		out.Decision = "block"
	}
	return out
}

func withContext(event, text string) specific {
	if text == "" {
		return specific{}
	}
	return specific{Event: event, Context: text}
}
