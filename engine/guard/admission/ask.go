package admission

import (
	"cmp"
	"context"
	"crypto/rand"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"time"

	"jig/engine/agent"
	"jig/engine/sys/chars"
	"jig/engine/sys/ipc"
	"jig/engine/sys/store"
	"jig/models"
)

func (e *Event) request(verdict models.Verdict, forPerson bool) models.Request {
	r := models.Request{
		ID: rand.Text(), Since: e.began, Who: cmp.Or(e.name, filepath.Base(e.Worktree)), Agent: e.AgentName,
		Repo: e.Repo, Root: e.Worktree, Tool: e.Call.Tool, Subject: cmp.Or(e.Call.Command, e.Call.Path, e.Call.URL),
		Approval: verdict.Approval, Asks: verdict.Asks,
	}
	if e.Folder != "" {
		r.WorkerID = e.Folder.ID()
	}
	switch {
	case forPerson && e.Call.Plan != "":
		r.Approval, r.Plan = models.Review, true
	case forPerson:
		r.Approval, r.Questions = models.Form, e.Call.Questions
	case r.Approval != models.Review:
		r.Approval = models.Dialog // a rule cannot make a form of a call with no questions
	}
	return r
}

// ask puts the request to a person. Only their answer allows it.
func (e *Event) ask(ctx context.Context, request models.Request, call *models.CallRecord, entry models.Event, wait time.Duration) (_ agent.Reply, preview string) {
	ctx, cancel := context.WithTimeout(ctx, min(wait, agent.HookTimeout-time.Minute))
	defer cancel()
	if abandoning, ok := e.Agent.(agent.Abandoning); ok && e.Transcript != "" {
		go whenCancelled(ctx, abandoning, e.Transcript, cancel)
	}

	e.Log(models.Event{Type: models.EventAsked, Request: request.ID, Pid: os.Getpid(), Text: entry.Text, Detail: entry.Detail})
	answer, err := e.Ask(ctx, request, e.Call)
	call.Approval, call.Answer, call.WaitedMs = request.Approval, answer.Choice, time.Since(e.began).Milliseconds()
	reply := e.settle(request, call, answer, err, wait)
	e.Log(models.Event{Type: models.EventAnswered, Request: request.ID, Text: cmp.Or(string(answer.Choice), string(call.ErrorKind))})
	if request.Plan && reply.Decision == models.Allow {
		e.Log(models.Event{Type: models.EventPlanApproved})
	}
	return reply, answer.Seen
}

func (e *Event) settle(request models.Request, call *models.CallRecord, answer models.Answer, err error, wait time.Duration) agent.Reply {
	needs := "This call needs a person's approval"
	if len(request.Asks) > 0 {
		needs += " (" + request.Asks[0].Reason + ")"
	}
	switch {
	case errors.Is(err, ipc.ErrNoDaemon) && len(request.Asks) == 0:
		return agent.Reply{} // only a question or a plan, which the agent can show itself
	case errors.Is(err, ipc.ErrNoDaemon):
		return block(call, models.ErrorNoScreen, needs+", and jig is not open, so it was not run. Ask the user to open jig, then try again.")
	case errors.Is(err, context.DeadlineExceeded):
		return block(call, models.ErrorDismissed, fmt.Sprintf("%s, and nobody answered in jig within %s, so it was not run.", needs, wait))
	case errors.Is(err, context.Canceled):
		return block(call, models.ErrorDismissed, "The request was withdrawn before anyone answered, so the call was not run.")
	case err != nil:
		return block(call, models.ErrorInternal, "jig could not decide: "+err.Error())
	case !answer.Choice.Allows() && request.Plan:
		why := cmp.Or(chars.Clip(answer.Reason, models.MaxReason), "(no reason; ask what should change)")
		return block(call, models.ErrorDeclined, "The user sent the plan back in jig, saying: "+why)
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

// whenCancelled calls withdraw once the transcript says that the call was interrupted.
func whenCancelled(ctx context.Context, a agent.Abandoning, transcript string, withdraw func()) {
	var offset int64
	if info, err := os.Stat(transcript); err == nil {
		offset = info.Size()
	}
	for tick := time.Tick(time.Second); ; {
		select {
		case <-ctx.Done():
			return
		case <-tick:
			offset, _ = store.Scan(transcript, offset, func(line json.RawMessage) {
				if a.Cancels(line) {
					withdraw()
				}
			})
		}
	}
}
