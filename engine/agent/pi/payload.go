package pi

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

// payload is the bridge's envelope around one of Pi's events.
type payload struct {
	Name    string `json:"hook_event_name"`
	Session string `json:"session_id"`
	Cwd     string `json:"cwd"`
	Version string `json:"version"`
	Event   *event `json:"event"`
}

type event struct {
	Type string `json:"type"`
	agent.Texts

	Tool    string          `json:"toolName"`
	CallID  string          `json:"toolCallId"`
	Parent  string          `json:"parentToolCallId"`
	Input   json.RawMessage `json:"input"`
	Failed  bool            `json:"isError"`
	Content rawjson.Value   `json:"content"`
	extras

	Reason   string    `json:"reason"`
	Prompt   string    `json:"prompt"`
	Text     string    `json:"text"`
	Queued   string    `json:"streamingBehavior"`
	Aborted  bool      `json:"aborted"`
	Messages []message `json:"messages"`

	// The bridge adds these to Pi's own.
	Resumed bool   `json:"resumed"`
	Error   string `json:"error"`
	Said    string `json:"said"`
	Window  int64  `json:"contextWindow"`
}

// message is what counts of a reply, a summary, or a tool that used a model.
type message struct {
	ID     string `json:"responseId"`
	Model  string `json:"model"`
	UnixMs int64  `json:"timestamp"`
	Usage  *struct {
		Input, Output, CacheRead, CacheWrite int64
		Cost                                 struct{ Total float64 }
	} `json:"usage"`
}

// Parse implements agent.Agent.
func (Agent) Parse(data []byte) (agent.Report, error) {
	var p payload
	if err := json.Unmarshal(data, &p); err != nil {
		return agent.Report{}, fmt.Errorf("the payload is not one of %s's events: %w", p.title(), err)
	}
	report, err := p.report()
	if err != nil && p.Version != "" {
		err = fmt.Errorf("%s: %w", p.title(), err)
	}
	return report, err
}

func (p payload) title() string {
	if p.Version == "" {
		return "Pi"
	}
	return fmt.Sprintf("Pi %.40s", p.Version)
}

func (p payload) report() (agent.Report, error) {
	report := agent.Report{Session: p.Session, Call: models.Call{Cwd: p.Cwd}}
	e := p.Event
	if e == nil || cmp.Or(e.Type, p.Name) != p.Name {
		return report, errors.New("the payload needs an event of the type that its hook_event_name gives")
	}
	report.Turns, report.Said, report.Window = turns(e.Messages), e.Said, e.Window
	var err error
	switch p.Name {
	case "tool_call":
		report.Kind = agent.BeforeCall
		err = e.describe(&report, p.Version)
	case "tool_result":
		report.Kind = agent.AfterCall
		err = errors.Join(e.describe(&report, p.Version), e.readResult(&report))
	case "session_start":
		report.Kind, report.Resumed = agent.SessionBegan, e.Resumed || e.Reason == "resume"
		report.Cleared = e.Reason == "new"
	case "before_agent_start":
		report.Kind, report.Prompt = agent.Prompted, e.Prompt
	case "input":
		report.Kind = agent.Other // before_agent_start follows
		if e.Queued != "" {
			report.Kind, report.Prompt = agent.Prompted, e.Text
		}
	case agent.TextEvent:
		report.Kind = agent.Adding
		e.Fill(&report)
	case "session_compact":
		report.Kind = agent.Compacted
	case "ui_prompt_start":
		report.Kind = agent.DialogShown
	case "agent_before_settle":
		report.Kind = agent.TurnEnded
	case "agent_settled":
		report.Kind, report.Final, report.Error = agent.TurnEnded, true, e.failure()
	case "session_shutdown":
		report.Kind = agent.SessionEnded
	case "agent_start", "agent_end", "session_before_compact":
		report.Kind = agent.Other
	default:
		err = agent.UnknownEvent(p.Name)
	}
	return report, err
}

func (e *event) describe(report *agent.Report, version string) error {
	report.Tool, report.Call.ID, report.Parent = e.Tool, e.CallID, e.Parent
	if !filepath.IsAbs(report.Call.Cwd) {
		return agent.ErrNoCwd
	}
	err := describe(&report.Call, e.Tool, e.Input, version)
	if report.Kind == agent.AfterCall {
		report.Call.Command = agent.Unwrap(name, report.Call.Command)
	}
	return err
}

func (e *event) failure() string {
	switch {
	case e.Aborted:
		return agent.Interrupted
	case e.Error != "":
		return agent.APIError(e.Error)
	}
	return ""
}

func turns(messages []message) (all []agent.Turn) {
	for i, m := range messages {
		u := m.Usage
		if u == nil || u.Input+u.Output+u.CacheRead+u.CacheWrite == 0 && u.Cost.Total == 0 {
			continue // a request that failed
		}
		all = append(all, agent.Turn{
			ID: cmp.Or(m.ID, fmt.Sprintf("%d-%d", m.UnixMs, i)), Time: time.UnixMilli(m.UnixMs).UTC(),
			Usage: models.Usage{Model: m.Model, Input: u.Input, Output: u.Output, CacheRead: u.CacheRead, CacheWrite: u.CacheWrite, Cost: u.Cost.Total},
		})
	}
	return all
}
