package claude

import (
	"cmp"
	"encoding/json"
	"fmt"
	"path/filepath"
	"strings"
	"time"

	"jig/engine/agent"
	"jig/engine/sys/rawjson"
	"jig/models"
)

type payload struct {
	agent.Payload
	agent.Texts
	Pictures        int           `json:"pictures"` // beside the Texts
	AgentTranscript string        `json:"agent_transcript_path"`
	Subagent        string        `json:"agent_id"`
	Notification    string        `json:"notification_type"`
	Response        rawjson.Value `json:"tool_response"`
	CallID          string        `json:"tool_use_id"`
	DurationMs      float64       `json:"duration_ms"`
	Interrupted     bool          `json:"is_interrupt"`
	Suggestions     []struct{}    `json:"permission_suggestions"`
	Error           string        `json:"error"`
	Said            string        `json:"last_assistant_message"`
	Tasks           []struct{}    `json:"background_tasks"`
	Crons           []struct{}    `json:"session_crons"`
	Model           string        `json:"model"`
	Context         struct {
		Window int64 `json:"context_window_size"`
	} `json:"context_window"`
}

// Parse implements agent.Agent.
func (Agent) Parse(data []byte) (agent.Report, error) {
	var p payload
	malformed := json.Unmarshal(data, &p) // which reads on past a field of the wrong type
	kind, err := p.kind()
	report := agent.Report{
		Kind: kind, Session: p.Session, Tool: p.Tool, Subagent: p.Subagent, Prompt: p.Prompt,
		Resumed: p.Source == "resume", Cleared: p.Source == "clear", Final: p.Event != "Stop",
		Call:       models.Call{ID: p.CallID, Cwd: p.Cwd},
		Duration:   time.Duration(p.DurationMs * float64(time.Millisecond)),
		Transcript: cmp.Or(p.AgentTranscript, p.Transcript),
		Said:       p.Said, Background: len(p.Tasks)+len(p.Crons) > 0, Reminder: p.Notification == "idle_prompt", Model: p.Model, Window: p.Context.Window,
	}
	switch {
	case strings.HasPrefix(p.Prompt, "<task-notification>"):
		report.Prompt = "" // a background task has ended, and no person typed this
	case p.Event == "StopFailure":
		report.Error, report.Said = agent.APIError(cmp.Or(p.Said, p.Error)), ""
	case p.Event == "PostToolUseFailure":
		report.Error, report.Shown = "the tool failed", p.Error // its output, which no hook can change
		if p.Interrupted {
			report.Error = agent.Interrupted
		}
		_ = describe(&report.Call, p.Tool, p.Input)
	case p.Event == "PermissionRequest" && len(p.Suggestions) > 0: // one that the user's own rule raised has none, and is theirs to answer
		_ = describe(&report.Call, p.Tool, p.Input) // the dialog of a call that cannot be read stays up
	case kind == agent.Adding:
		p.Fill(&report)
		report.Result.Images = p.Pictures
		if p.Tool != "" {
			_ = describe(&report.Call, p.Tool, p.Input) // a call that cannot be read is masked
		}
	case kind == agent.BeforeCall && !filepath.IsAbs(p.Cwd):
		err = agent.ErrNoCwd
	case kind == agent.BeforeCall:
		err = describe(&report.Call, p.Tool, p.Input)
	case kind == agent.AfterCall:
		_ = describe(&report.Call, p.Tool, p.Input) // a call that cannot be read is masked
		err = readResult(&report, p.Response)
	}
	if kind == agent.Prompted {
		report.Warning = modWarning()
	}
	if malformed != nil {
		err = fmt.Errorf("the payload is not one of Claude Code's hook events: %w", malformed)
	}
	return report, err
}

var eventsByKind = map[agent.Kind][]string{
	agent.SessionBegan: {"SessionStart"},
	agent.Prompted:     {"UserPromptSubmit"},
	agent.BeforeCall:   {preToolUse},
	agent.AfterCall:    {"PostToolUse", "PostToolUseFailure"},
	agent.DialogShown:  {"PermissionRequest"},
	agent.TurnEnded:    {"Stop", "StopFailure"},
	agent.SubagentDone: {"SubagentStop"},
	agent.SessionEnded: {"SessionEnd"},
	agent.Adding:       {agent.TextEvent},
	agent.Other:        {"Notification", "PreCompact", "PostCompact", "PostToolBatch", "SubagentStart"},
}

func (p payload) kind() (agent.Kind, error) {
	switch {
	case p.Event == "SessionStart" && p.Source == "compact":
		return agent.Compacted, nil
	case p.Event == "Notification" && p.Notification == "idle_prompt":
		return agent.TurnEnded, nil
	case p.Event == "Notification" && (p.Notification == "permission_prompt" || p.Notification == "elicitation_dialog"):
		return agent.DialogShown, nil
	}
	return p.KindIn(eventsByKind)
}

// Turn implements agent.Metered.
func (Agent) Turn(line []byte) (agent.Turn, bool) {
	var entry struct {
		Type    string    `json:"type"`
		Time    time.Time `json:"timestamp"`
		Message struct {
			ID    string `json:"id"`
			Model string `json:"model"`
			Usage struct {
				Input      int64 `json:"input_tokens"`
				Output     int64 `json:"output_tokens"`
				CacheRead  int64 `json:"cache_read_input_tokens"`
				CacheWrite int64 `json:"cache_creation_input_tokens"`
			} `json:"usage"`
		} `json:"message"`
	}
	// Claude Code logs its own notices as replies of a model named <synthetic>.
	if json.Unmarshal(line, &entry) != nil || entry.Type != "assistant" || entry.Message.Model == "<synthetic>" {
		return agent.Turn{}, false
	}
	u := entry.Message.Usage
	usage := models.Usage{Model: entry.Message.Model, Input: u.Input, Output: u.Output, CacheRead: u.CacheRead, CacheWrite: u.CacheWrite}
	return agent.Turn{ID: entry.Message.ID, Time: entry.Time, Usage: usage}, true
}
