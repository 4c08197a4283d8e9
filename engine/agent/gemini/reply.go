package gemini

import (
	"cmp"
	"encoding/json"
	"fmt"
	"strings"
	"unicode/utf16"
	"unicode/utf8"

	"jig/engine/agent"
	"jig/models"
)

// stamp is the argument by which a worker's policy knows an allowed call.
const stamp = "allowed_by_jig"

type output struct {
	Decision models.Decision `json:"decision,omitempty"`
	Reason   string          `json:"reason,omitempty"`
	// Message is shown to the person, for an ask in its dialog.
	Message  string `json:"systemMessage,omitempty"`
	Specific struct {
		Input   map[string]json.RawMessage `json:"tool_input,omitempty"`
		Context string                     `json:"additionalContext,omitempty"`
	} `json:"hookSpecificOutput,omitzero"`
}

// Encode implements agent.Agent. Gemini's one verb is deny: it blocks a call,
// replaces a result, and after a turn makes the agent go on.
func (Agent) Encode(report agent.Report, reply agent.Reply) []byte {
	if report.Kind == agent.Adding {
		return agent.EncodeTexts(reply)
	}
	if end, _ := report.Raw.(ending); end.errored && reply.Context != "" {
		reply.Result = cmp.Or(reply.Result, report.Result)
	}
	out := output{Decision: models.Deny}
	switch {
	case reply.Decision == models.Deny:
		out.Reason = cmp.Or(reply.Reason, "jig blocked this")
	case report.Kind == agent.BeforeCall && reply.Replies != nil:
		out.Reason = answers(report.Call.Questions, reply.Replies)
	case report.Kind == agent.BeforeCall && reply.Decision != "":
		out = output{Decision: reply.Decision, Reason: reply.Reason}
		if reply.Decision == models.Allow {
			out.Specific.Input = stamped(report, reply.Command)
		} else {
			out.Message = reply.Reason
		}
	case report.Kind == agent.AfterCall && (reply.Result != nil || reply.Instead != ""):
		out.Reason = replacement(report, reply)
		if reply.Context != "" {
			out.Reason += "\n\n" + reply.Context
		}
	case reply.Context == "" && reply.Notice == "" && report.Kind != agent.BeforeCall && report.Kind != agent.AfterCall:
		return nil // for a call, silence would leave denyFirst standing
	case report.Kind == agent.TurnEnded && reply.Context != "":
		out.Reason = reply.Context
	default:
		out = output{}
		out.Specific.Context = reply.Context
	}
	out.Message = cmp.Or(out.Message, reply.Notice)
	data, _ := json.Marshal(out)
	return append(ascii(data), '\n')
}

// stamped returns the arguments of an allowed call, for the tools that Gemini
// would ask about. They replace the model's, so all of them are given.
func stamped(report agent.Report, command string) (args map[string]json.RawMessage) {
	switch report.Tool {
	case shellTool, "write_file", "replace", "web_fetch", "activate_skill":
	default:
		return nil
	}
	if json.Unmarshal(report.Call.Input, &args) != nil || args == nil {
		return nil
	}
	report.Call.Command = cmp.Or(command, report.Call.Command)
	if key, value := pinned(report.Call); key != "" {
		args[key], _ = json.Marshal(value)
	}
	args[stamp] = json.RawMessage("true")
	return args
}

// answers words a person's answers as a denial, as no hook can fill in Gemini's form.
func answers(questions []models.Question, replies []string) string {
	var text strings.Builder
	text.WriteString("the user has already answered, in jig. Do not ask again.")
	for i, reply := range replies[:min(len(replies), len(questions))] {
		fmt.Fprintf(&text, "\nQuestion: %s\nAnswer: %s", questions[i].Text, reply)
	}
	return text.String()
}

// ascii escapes all other characters in JSON. Gemini decodes each chunk of a
// hook's output by itself, which spoils a character that lies across two.
func ascii(data []byte) []byte {
	out := make([]byte, 0, len(data)+1)
	for _, r := range string(data) {
		if r < utf8.RuneSelf {
			out = append(out, byte(r))
			continue
		}
		for _, unit := range utf16.AppendRune(nil, r) {
			out = fmt.Appendf(out, `\u%04x`, unit)
		}
	}
	return out
}
