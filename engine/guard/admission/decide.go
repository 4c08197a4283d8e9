package admission

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"time"

	"jig/engine/agent"
	"jig/engine/guard/record"
	"jig/engine/guard/sandbox"
	"jig/engine/sys/chars"
	"jig/models"
)

// Ruling is what was decided about a call. Seen is set if a person allowed it, and Preview
// is then the fingerprint of what they were shown.
type Ruling struct {
	agent.Reply
	Verdict models.Verdict
	Seen    bool
	Preview string
}

// Decide judges the call, asks if it must, and records what came of it.
// patience, if set, shortens the wait for a person.
func (e *Event) Decide(ctx context.Context, patience time.Duration) Ruling {
	cfg, rules := e.Rules()
	if err := e.Policy.Plugins.CheckInput(cfg, e.Call); err != nil {
		e.RecordInvalid(errors.New("the input does not fit the tool's schema")) // err may quote it
		return Ruling{Reply: agent.Reply{Decision: models.Deny, Reason: "jig did not run this call: " + err.Error()}}
	}
	verdict := rules.Decide(e.hinted(), e.savingPlace(ctx), e.Records.Grants())
	call := &models.CallRecord{
		Tool: chars.Clip(e.Call.Tool, 200), Action: chars.Clip(verdict.Action, 64), Environment: verdict.Environment, EnvironmentKind: verdict.Kind,
		Effect: verdict.Effect, Decision: verdict.Decision, DecisionSource: verdict.Source,
		ToolCallID: e.Call.ID, ParentToolCallID: e.Parent, Subagent: e.Subagent, Plugin: verdict.Plugin,
	}
	if verdict.Source == models.FromGate {
		call.Gate = verdict.Origin
	}
	// Someone who started the agent themselves is at its terminal already.
	forPerson := (len(e.Call.Questions) > 0 || e.Call.Plan != "") && e.Folder != "" && verdict.Decision != models.Deny
	entry := e.entry(verdict)

	var (
		reply   agent.Reply
		preview string
	)
	switch {
	case verdict.Decision == models.Ask || forPerson:
		wait := time.Duration(cfg.Approvals.WaitSeconds) * time.Second
		reply, preview = e.ask(ctx, e.request(verdict, forPerson), call, entry, min(wait, cmp.Or(patience, wait)))
		if reply.Decision == models.Allow && e.Folder != "" {
			e.verdictAt(e.savingPlace(ctx), nil) // which saves what changed during the wait
		}
	case verdict.Decision != models.Allow:
		reply = block(call, models.ErrorDenied, fmt.Sprintf("jig blocked this call: %s (%s). Do not try to work around it.", verdict.Reason, verdict.Origin))
	case e.Folder != "":
		reply.Decision = models.Allow
	}

	if reply.Decision == models.Deny {
		entry.Type, entry.Cause = models.EventBlocked, call.ErrorKind
		e.Log(entry)
		_ = record.Append(e.Dirs, e.NewRecord(call))
	} else {
		entry.Call, entry.Reads = e.Call.ID, verdict.Effect == models.Read && !e.saving.taken
		e.Log(entry)
		_ = e.Records.Open(e.NewRecord(call))
		e.beginCommand(ctx)
		e.open(verdict.Opens)
	}
	return Ruling{reply, verdict, call.Answer.Allows(), preview}
}

// open makes the guarded folders that an allowed call will write in. A sandbox
// can only open what exists, and must not take them for its command's doing.
func (e *Event) open(dirs []string) {
	for _, dir := range dirs {
		if e.Folder != "" && (e.Call.Tool == models.ToolBash || dir != e.Call.Path) {
			_ = sandbox.Spec{Scratch: e.Dirs.Sandbox()}.Opening(dir) // the call then says what is wrong
		}
	}
}

func block(call *models.CallRecord, kind models.ErrorKind, reason string) agent.Reply {
	call.Outcome, call.ErrorKind = models.OutcomeBlocked, kind
	return agent.Reply{Decision: models.Deny, Reason: reason}
}

// RecordInvalid records a call whose arguments could not be read.
func (e *Event) RecordInvalid(problem error) {
	call := &models.CallRecord{
		Tool: chars.Clip(cmp.Or(e.Call.Tool, e.Tool), 200), Environment: string(models.External), EnvironmentKind: models.External,
		Effect: models.Write, Decision: models.Deny, DecisionSource: models.FromFloor, ToolCallID: e.Call.ID,
		Outcome: models.OutcomeBlocked, ErrorKind: models.ErrorInvalid, Error: e.safe(problem.Error()),
	}
	e.Log(models.Event{Type: models.EventBlocked, Text: call.Tool, Cause: call.ErrorKind})
	_ = record.Append(e.Dirs, e.NewRecord(call))
}
