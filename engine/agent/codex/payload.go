package codex

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"path/filepath"
	"time"

	"jig/engine/agent"
	"jig/engine/sys/rawjson"
	"jig/models"
)

type payload struct {
	agent.Payload
	agent.Texts
	Model           string        `json:"model"`
	Said            string        `json:"last_assistant_message"`
	AgentTranscript string        `json:"agent_transcript_path"`
	Subagent        string        `json:"agent_id"`
	Response        rawjson.Value `json:"tool_response"`
	CallID          string        `json:"tool_use_id"`
	ParentID        string        `json:"parent_tool_use_id"`
	Workspace       string        `json:"workspace_cwd"`
	Remote          bool          `json:"tool_target_is_remote"`
}

// Parse implements agent.Agent.
func (Agent) Parse(data []byte) (agent.Report, error) {
	var p payload
	err := json.Unmarshal(data, &p) // which reads on past a field of the wrong type
	kind, unknown := p.kind()
	report := agent.Report{
		Kind: kind, Session: p.Session, Tool: p.Tool, Subagent: p.Subagent,
		Call:       models.Call{ID: p.CallID, Cwd: p.Cwd},
		Transcript: cmp.Or(p.AgentTranscript, p.Transcript), Model: p.Model, Said: p.Said,
	}
	if err != nil {
		return report, fmt.Errorf("the payload is not one of Codex's hook events: %w", err)
	}
	switch kind {
	case agent.SessionBegan:
		report.Resumed, report.Cleared = p.Source == "resume" || p.Source == "fork", p.Source == "clear"
	case agent.Adding:
		p.Fill(&report)
	case agent.Prompted:
		report.Prompt = p.Prompt
	case agent.TurnEnded:
		if p.Event == "Interrupt" {
			report.Error, report.Final = agent.Interrupted, true
		}
	case agent.BeforeCall, agent.Confirming, agent.AfterCall:
		err = p.readCall(&report)
	}
	return report, cmp.Or(unknown, err)
}

var eventsByKind = map[agent.Kind][]string{
	agent.SessionBegan: {"SessionStart"},
	agent.Prompted:     {"UserPromptSubmit"},
	agent.BeforeCall:   {preToolUse},
	agent.Confirming:   {permissionRequest},
	agent.AfterCall:    {postToolUse},
	agent.TurnEnded:    {"Stop", "Interrupt"},
	agent.SubagentDone: {"SubagentStop"},
	agent.SessionEnded: {"SessionEnd"},
	agent.Adding:       {agent.TextEvent},
	agent.Other:        {"PreCompact", "PostCompact", "SubagentStart"},
}

func (p payload) kind() (agent.Kind, error) {
	switch {
	case p.Event == "SessionStart" && p.Source == "compact":
		return agent.Compacted, nil
	case p.Event == "UserPromptSubmit" && p.Subagent != "": // its task, which no person typed
		return agent.Other, nil
	case p.Event == preToolUse && p.liftedPatch() && !p.Remote:
		return agent.Other, nil
	}
	return p.KindIn(eventsByKind)
}

// liftedPatch reports whether Codex took this patch out of a shell call. It
// does so only once that call is allowed, and jig judged it as the same edit.
func (p payload) liftedPatch() bool {
	return p.Tool == applyPatch && p.ParentID != "" && p.Workspace != ""
}

func (p payload) readCall(report *agent.Report) (err error) {
	switch {
	case !filepath.IsAbs(p.Cwd):
		return agent.ErrNoCwd
	case p.Remote:
		return errors.New("the call acts on another machine's files, which jig cannot judge")
	case p.liftedPatch():
		report.Call.ID = p.ParentID
	}
	if err := describe(&report.Call, p.Tool, p.Input, report.Kind != agent.BeforeCall); err != nil {
		return err
	}
	if report.Kind == agent.AfterCall {
		report.Bounded = p.Tool == shellTool
		report.Result, err = readResult(p.Tool, p.Response)
	}
	return err
}

// Turn implements agent.Metered.
func (Agent) Turn(line []byte) (agent.Turn, bool) {
	var entry struct {
		Type    string    `json:"type"`
		Time    time.Time `json:"timestamp"`
		Payload struct {
			ID    string `json:"response_id"`
			Model string `json:"model"`
			Usage struct {
				Input      int64 `json:"input_tokens"`
				Output     int64 `json:"output_tokens"`
				CacheRead  int64 `json:"cached_input_tokens"`
				CacheWrite int64 `json:"cache_write_input_tokens"`
			} `json:"usage"`
			Info struct {
				Window int64 `json:"model_context_window"`
			} `json:"info"`
		} `json:"payload"`
	}
	if json.Unmarshal(line, &entry) != nil {
		return agent.Turn{}, false
	}
	if window := entry.Payload.Info.Window; entry.Type != "token_usage_record" {
		return agent.Turn{Window: window}, window > 0
	}
	// Codex counts cached tokens as input too, and jig's records do not.
	p, u := entry.Payload, entry.Payload.Usage
	usage := models.Usage{Model: p.Model, Input: max(0, u.Input-u.CacheRead-u.CacheWrite), Output: u.Output, CacheRead: u.CacheRead, CacheWrite: u.CacheWrite}
	return agent.Turn{ID: cmp.Or(p.ID, entry.Time.String()), Time: entry.Time, Usage: usage}, true
}
