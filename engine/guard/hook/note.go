package hook

import (
	"context"

	"jig/engine/agent"
	"jig/engine/guard/permit"
	"jig/engine/work/checkpoint"
	"jig/models"
)

// note handles every report but a call to decide.
func (e *Event) note(ctx context.Context) (reply agent.Reply) {
	_ = e.Records.Count(e.Turns, e.NewRecord(nil))
	switch e.Kind {
	case agent.SessionBegan:
		e.Log(models.Event{Type: models.EventSession, Session: e.Session})
	case agent.Prompted:
		e.beginTurn(ctx)
		if e.Warning != "" {
			e.Log(models.Event{Type: models.EventNotice, Text: e.Warning})
		}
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
			e.Log(models.Event{Type: models.EventIdle, Text: e.Error})
		}
		e.Records.Abandon(func(r models.Record) bool { return r.CallRecord != nil && r.Subagent == "" })
		permit.Lapse(e.Dirs, func(p permit.Permit) bool { return p.Session == e.Session && !p.Subagent && !p.Background })
		if e.meter(ctx); e.Tidy != nil {
			e.Tidy(ctx)
		}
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
func (e *Event) allowedAlready() bool {
	slot, ok := e.Slot()
	if !ok || e.Folder == "" {
		return false
	}
	return (e.Kind == agent.Confirming || e.Call.ChangesFile()) && slot.Holds() || slot.Seen()
}

// meter counts the turns so far, and lets the agent tidy up after them.
func (e *Event) meter(ctx context.Context) {
	if cleaning, ok := e.Agent.(agent.Cleaning); ok {
		cleaning.CleanUp(e.Getenv)
	}
	if meter, ok := e.Agent.(agent.Metered); ok && e.Transcript != "" {
		base := e.NewRecord(nil)
		base.Usage = &models.Usage{Model: e.Model}
		_ = e.Records.Meter(ctx, meter, e.Transcript, base)
	}
}

// Briefing is what the company tells a conversation that starts or has been compacted.
func (e *Event) Briefing() string {
	if e.Kind != agent.SessionBegan && e.Kind != agent.Compacted || e.Subagent != "" {
		return ""
	}
	if cfg, _ := e.Rules(); cfg.Instructions.General != "" {
		return cfg.Instructions.General + "\n\n"
	}
	return ""
}
