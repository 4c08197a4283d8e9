package hook

import (
	"cmp"
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"time"

	"jig/engine/agent"
	"jig/engine/guard/permit"
	"jig/engine/guard/record"
	"jig/engine/guard/sandbox"
	"jig/engine/sys/chars"
	"jig/engine/sys/ipc"
	"jig/models"
)

// Ruling is what came of a call. seen is set if a person allowed it, and preview
// is then the fingerprint of what they were shown.
type Ruling struct {
	agent.Reply
	Verdict models.Verdict
	Seen    bool
	Preview string
}

// answer decides a call for the agent's hook. A worker's shell command is sent
// through jig, which finds the permit when the agent runs it.
func (e *Event) answer(ctx context.Context) (agent.Reply, error) {
	if command := agent.Unwrap(e.AgentName, e.Call.Command); command != e.Call.Command && e.Folder != "" {
		// A model can see its rewritten calls in its history, and copy them.
		if jig, _ := e.Jig(); e.Call.Command == agent.Wrap(jig, e.AgentName, command) && e.rewrites() {
			e.Call.Command = command
		}
	}
	r := e.Decide(ctx, 0)
	if r.Replies != nil {
		e.Close(nil) // the answers are its result, and not every agent reports it
	}
	slot, wanted := e.Slot()
	if r.Decision == models.Deny || !wanted {
		return r.Reply, nil
	}
	// If this fails, jig only asks again.
	_ = slot.Put(permit.Permit{
		Agent: e.AgentName, Session: e.Session, CallID: e.Call.ID, Tool: e.Call.Tool, Cwd: e.Call.Cwd,
		Background: e.Call.Background, Subagent: e.Subagent != "", Seen: r.Seen, Preview: r.Preview, Logged: e.Folder.LogSize(),
		Grants: models.Request{Asks: r.Verdict.Asks}.Grants(),
	})
	if !e.rewrites() {
		return r.Reply, nil
	}
	jig, err := e.Jig()
	r.Command = agent.Wrap(jig, e.AgentName, e.Call.Command)
	return r.Reply, err
}

func (e *Event) rewrites() bool {
	_, prefixed := e.Agent.(agent.Prefixed)
	return e.Call.Tool == models.ToolBash && !prefixed
}

// Decide judges the call, asks if it must, and records what came of it.
// patience, if set, shortens the wait for a person.
func (e *Event) Decide(ctx context.Context, patience time.Duration) Ruling {
	cfg, policy := e.Rules()
	if e.Vet != nil {
		if err := e.Vet(cfg, e.Call); err != nil {
			e.RecordInvalid(errors.New("the input does not fit the tool's schema")) // err may quote it
			return Ruling{Reply: agent.Reply{Decision: models.Deny, Reason: "jig did not run this call: " + err.Error()}}
		}
	}
	verdict := policy.Decide(e.hinted(), e.savingPlace(ctx), e.Records.Grants())
	call := &models.CallRecord{
		Tool: chars.Clip(e.Call.Tool, 200), Action: chars.Clip(verdict.Action, 64), Environment: verdict.Environment, EnvironmentKind: verdict.Kind,
		Effect: verdict.Effect, Decision: verdict.Decision, DecisionSource: verdict.Source,
		ToolCallID: e.Call.ID, ParentToolCallID: e.Parent, Subagent: e.Subagent, Plugin: verdict.Plugin,
	}
	if verdict.Source == models.FromGate {
		call.Gate = verdict.Origin
	}
	// Someone who started the agent themselves is at its terminal already.
	form := len(e.Call.Questions) > 0 && e.Folder != "" && verdict.Decision != models.Deny

	var (
		reply   agent.Reply
		preview string
	)
	switch {
	case verdict.Decision == models.Ask || form:
		wait := time.Duration(cfg.Approvals.WaitSeconds) * time.Second
		reply, preview = e.ask(ctx, e.request(verdict, form), call, min(wait, cmp.Or(patience, wait)))
		if reply.Decision == models.Allow && e.Folder != "" {
			e.verdictAt(e.savingPlace(ctx), nil) // which saves what changed during the wait
		}
	case verdict.Decision != models.Allow:
		reply = block(call, models.ErrorDenied, fmt.Sprintf("jig blocked this call: %s (%s). Do not try to work around it.", verdict.Reason, verdict.Origin))
	case e.Folder != "":
		reply.Decision = models.Allow
	}

	if reply.Decision == models.Deny {
		e.Log(models.Event{Type: models.EventBlocked, Text: e.title(call.Action), Cause: call.ErrorKind})
		_ = record.Append(e.Dirs, e.NewRecord(call))
	} else {
		e.Log(models.Event{Type: models.EventCall, Call: e.Call.ID, Text: e.title(call.Action)})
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

func (e *Event) request(verdict models.Verdict, form bool) models.Request {
	r := models.Request{
		ID: rand.Text(), Since: e.began, Who: cmp.Or(e.name, filepath.Base(e.Worktree)), Agent: e.AgentName,
		Repo: e.Repo, Root: e.Worktree, Tool: e.Call.Tool, Subject: cmp.Or(e.Call.Command, e.Call.Path, e.Call.URL),
		Approval: verdict.Approval, Asks: verdict.Asks,
	}
	if e.Folder != "" {
		r.WorkerID = e.Folder.ID()
	}
	if form {
		r.Approval, r.Questions = models.Form, e.Call.Questions
	} else if r.Approval != models.Review {
		r.Approval = models.Dialog // a rule cannot make a form of a call with no questions
	}
	return r
}

// ask puts the request to a person. Only their answer allows it.
func (e *Event) ask(ctx context.Context, request models.Request, call *models.CallRecord, wait time.Duration) (_ agent.Reply, preview string) {
	ctx, cancel := context.WithTimeout(ctx, min(wait, agent.HookTimeout-time.Minute))
	defer cancel()
	if abandoning, ok := e.Agent.(agent.Abandoning); ok && e.Transcript != "" {
		go whenCancelled(ctx, abandoning, e.Transcript, cancel)
	}

	e.Log(models.Event{Type: models.EventAsked, Request: request.ID, Pid: os.Getpid(), Text: e.title(call.Action)})
	answer, err := e.Ask(ctx, request, e.Call)
	call.Approval, call.Answer, call.WaitedMs = request.Approval, answer.Choice, time.Since(e.began).Milliseconds()
	reply := e.settle(request, call, answer, err, wait)
	e.Log(models.Event{Type: models.EventAnswered, Request: request.ID, Text: cmp.Or(string(answer.Choice), string(call.ErrorKind))})
	return reply, answer.Seen
}

func (e *Event) settle(request models.Request, call *models.CallRecord, answer models.Answer, err error, wait time.Duration) agent.Reply {
	needs := "This call needs a person's approval"
	if len(request.Asks) > 0 {
		needs += " (" + request.Asks[0].Reason + ")"
	}
	switch {
	case errors.Is(err, ipc.ErrNoDaemon) && len(request.Asks) == 0:
		return agent.Reply{} // only a question, which the agent can show itself
	case errors.Is(err, ipc.ErrNoDaemon):
		return block(call, models.ErrorNoScreen, needs+", and jig is not open, so it was not run. Ask the user to open jig, then try again.")
	case errors.Is(err, context.DeadlineExceeded):
		return block(call, models.ErrorDismissed, fmt.Sprintf("%s, and nobody answered in jig within %s, so it was not run.", needs, wait))
	case errors.Is(err, context.Canceled):
		return block(call, models.ErrorDismissed, "The request was withdrawn before anyone answered, so the call was not run.")
	case err != nil:
		return block(call, models.ErrorInternal, "jig could not decide: "+err.Error())
	case !answer.Choice.Allows() && answer.Reason != "":
		return block(call, models.ErrorDeclined, "The user declined this call in jig, saying: "+chars.Clip(answer.Reason, models.MaxReason))
	case !answer.Choice.Allows():
		return block(call, models.ErrorDeclined, "The user declined this call in jig. Do not try it another way.")
	}
	// With no id, one grant would cover every session that lacks one.
	if answer.Choice == models.AllowSession && e.Session != "" {
		_ = e.Records.Grant(request.Scoped(answer.Scope).Grants()) // if this fails, jig only asks again
	}
	return agent.Reply{Decision: models.Allow, Reason: "The user allowed this call in jig.", Replies: answer.Replies}
}
