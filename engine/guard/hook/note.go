package hook

import (
	"cmp"
	"context"
	"strings"

	"jig/engine/agent"
	"jig/engine/guard/permit"
	"jig/engine/sys/chars"
	"jig/engine/work/checkpoint"
	"jig/engine/work/worker"
	"jig/models"
)

// note handles every report but a call to decide.
func (e event) note(ctx context.Context) (reply agent.Reply) {
	if e.Warning != "" {
		defer e.notify(e.Warning) // last, since a prompt clears the notices before it
	}
	_ = e.Records.Count(e.Turns, e.NewRecord(nil))
	e.spent(e.Turns)
	switch e.Kind {
	case agent.SessionBegan:
		e.Log(models.Event{Type: models.EventSession, Session: e.Session, Cleared: e.Cleared, Resumed: e.Resumed})
	case agent.Prompted:
		e.beginTurn(ctx)
	case agent.DialogShown, agent.Confirming:
		if e.allowedAlready() {
			return agent.Reply{Decision: models.Allow}
		}
		e.Log(models.Event{Type: models.EventDialog})
	case agent.AfterCall:
		reply = e.finish()
		e.EndCommand(ctx)
	case agent.TurnEnded:
		// A turn that the reply prolongs has not left the worker idle.
		if reply = e.remember(ctx, reply); reply.Context == "" {
			e.SaveTurn(ctx, checkpoint.TurnEnd)
			e.EndTurn()
		}
		e.Records.Abandon(func(r models.Record) bool { return r.CallRecord != nil && r.Subagent == "" })
		permit.Lapse(e.Dirs, func(p permit.Permit) bool { return p.Session == e.Session && !p.Subagent && !p.Background })
		e.meter(ctx)
		e.pruner.PruneIfDue(ctx) // here, so that no call waits for it
		return reply
	case agent.SubagentDone:
		e.meter(ctx)
	case agent.SessionEnded:
		e.Records.Abandon(func(models.Record) bool { return true })
		permit.Lapse(e.Dirs, func(p permit.Permit) bool { return p.Session == e.Session })
		e.meter(ctx)
	}
	return e.remember(ctx, reply)
}

// allowedAlready reports whether jig's allow also answers the agent's own dialog.
// Claude Code shows one for a change to any file that it holds sensitive.
func (e event) allowedAlready() bool {
	slot, ok := e.Slot()
	if !ok || e.Folder == "" {
		return false
	}
	return (e.Kind == agent.Confirming || e.Call.ChangesFile()) && slot.Holds() || slot.Seen()
}

// meter counts the turns so far, and lets the agent tidy up after them.
func (e event) meter(ctx context.Context) {
	if cleaning, ok := e.Agent.(agent.Cleaning); ok {
		cleaning.CleanUp(e.Getenv)
	}
	if meter, ok := e.Agent.(agent.Metered); ok && e.Transcript != "" {
		base := e.NewRecord(nil)
		base.Usage = &models.Usage{Model: e.Model}
		turns, _ := e.Records.Meter(ctx, meter, e.Transcript, base)
		e.spent(turns)
	}
}

// spent adds turns to the worker's total. A subagent has a model and a context of its own.
func (e event) spent(turns []agent.Turn) {
	var sum models.Spend
	for _, turn := range turns {
		u := turn.Usage
		sum = sum.Add(models.Spend{Usage: u, Context: u.Input + u.CacheRead + u.CacheWrite + u.Output, Window: turn.Window})
	}
	sum.Model, sum.Window = cmp.Or(sum.Model, e.Model), cmp.Or(sum.Window, e.Window)
	if e.Subagent != "" {
		sum.Model, sum.Context, sum.Window = "", 0, 0
	}
	if len(turns) > 0 || e.Kind == agent.SessionBegan && sum.Model != "" {
		sum.Model = chars.Clip(sum.Model, 100)
		e.Log(models.Event{Type: models.EventUsage, Spend: &sum})
	}
}

// beginTurn logs a prompt. That comes first, so that no undo starts after the checkpoint.
func (e event) beginTurn(ctx context.Context) {
	// Some agents report it as a prompt when jig prolongs a turn.
	prolonged := e.Folder != "" && strings.HasPrefix(e.Prompt, worker.OwnStart) && e.Folder.InTurn()
	e.Log(models.Event{Type: models.EventPrompt, Session: e.Session, Detail: e.Excerpt(e.Folder.Gist(e.Prompt))})
	if !prolonged {
		e.SaveTurn(ctx, checkpoint.TurnStart)
	}
}

// finish cleans what a call returned, and records how it ended.
func (e event) finish() (reply agent.Reply) {
	var problem error
	if e.Result != nil {
		reply, problem = e.clean(e.Verdict().Mask)
	}
	// A command in the background may start only after this.
	if slot, ok := e.Slot(); ok && !e.Call.Background && slot.Withdraw(e.Call.ID, e.Call.Tool) && e.escaped() {
		e.Log(models.Event{Type: models.EventSandbox, Text: "the agent ran a command without jig; is its version supported?"})
	}
	e.Close(problem)
	return reply
}

// escaped reports whether a call with an unused permit should have used it.
func (e event) escaped() bool {
	return e.Call.Tool == models.ToolBash && e.Launched && e.Error == ""
}
