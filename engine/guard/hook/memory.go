package hook

import (
	"cmp"
	"context"
	"strings"
	"time"

	"jig/engine/agent"
	"jig/engine/guard/record"
	"jig/engine/memory/conversation"
	"jig/engine/memory/recall/terms"
	"jig/engine/sys/chars"
	"jig/engine/work/worker"
	"jig/models"
)

// memoryTimeout leaves time to reply without the ticket, before decideTimeout.
const memoryTimeout = 10 * time.Second

// remember adds what the ticket has to say to a reply. Whatever goes wrong, the
// reply keeps what it had.
func (e event) remember(ctx context.Context, reply agent.Reply) agent.Reply {
	if e.Folder == "" {
		e.handOver()
	}
	if e.Choice.At.IsZero() && e.Kind != agent.Prompted || e.Folder == "" && e.Session == "" {
		return reply
	}
	ctx, cancel := context.WithTimeout(ctx, memoryTimeout)
	defer cancel()
	s, cleaned := e.Conversation(ctx), reply
	var said conversation.Reply
	if err := conversation.Within(ctx, func() { said = e.consult(ctx, s, cleaned) }); err != nil {
		reply.Notice = e.notify("ticket memory failed: " + err.Error())
		return reply
	}
	if said.Recalled != nil {
		r := e.NewRecord(nil)
		r.Kind, r.Ticket, r.Facts = models.KindRecall, s.Choice.Key, said.Recalled
		_ = record.Append(e.Dirs, r)
	}
	reply.Context, reply.Notice = said.Context, e.notify(said.Notices...)
	if e.Kind == agent.TurnEnded && reply.Context != "" {
		reply.Context = worker.OwnStart + reply.Context // some agents report it as a prompt
	}
	return reply
}

func (e event) consult(ctx context.Context, s *conversation.Session, cleaned agent.Reply) conversation.Reply {
	switch {
	case e.Kind == agent.AfterCall:
		return s.Finished(ctx, e.Call, e.Subagent != "", func() string { return e.seen(cleaned) })
	case e.Subagent != "":
	case e.Kind == agent.SessionBegan:
		return s.Began(ctx, e.Resumed)
	case e.Kind == agent.Compacted:
		return s.Compacted(ctx)
	case e.Kind == agent.Prompted:
		return s.Prompted(ctx, e.Prompt, func() string { return e.Folder.Said(e.Prompt) }, e.isTask())
	case e.Kind == agent.TurnEnded && !e.Final && e.Error == "":
		return s.Settled()
	case e.Kind == agent.TurnEnded, e.Kind == agent.SessionEnded:
		return s.Aborted(e.Error != "" || e.Kind == agent.SessionEnded)
	}
	return conversation.Reply{}
}

// isTask reports whether this prompt, which is logged by now, is the first of a
// worker that has had no ticket.
func (e event) isTask() bool {
	if e.Folder == "" || !e.Choice.At.IsZero() {
		return false
	}
	log := e.Folder.Log()
	return log.Refresh() == nil && log.Prompts == 1
}

// handOver carries a ticket across a clear, which gives the session a new id.
// A worker needs none of this, since the choice is its own.
func (e event) handOver() {
	if e.Kind != agent.SessionEnded && !e.Cleared {
		return
	}
	between := record.SessionOf(e.Dirs, e.AgentName+"-cleared", e.Worktree).Dir()
	if e.Kind == agent.SessionEnded {
		_ = conversation.HandOver(between, e.Choice)
	} else if conversation.Inherit(between, e.HolderDir()) == nil {
		e.ReadChoice()
	}
}

// notify logs notices for jig's screens, and returns them for the agent's.
func (e event) notify(notices ...string) string {
	if len(notices) == 0 {
		return ""
	}
	text := terms.Clean(strings.Join(notices, " "))
	e.Log(models.Event{Type: models.EventNotice, Text: chars.Clip(text, 1000)})
	return "jig: " + text
}

// seen returns a call's output as the model gets it, given the reply that cleans it.
func (e event) seen(cleaned agent.Reply) string {
	result := cmp.Or(cleaned.Result, e.Result)
	switch {
	case cleaned.Instead != "":
		return cleaned.Instead
	case result == nil:
		// No hook could clean this for the model, but it is not stored as it was.
		text, _ := e.NewCleaner(e.Verdict().Mask).Text(e.Shown)
		return text
	}
	return cmp.Or(strings.Trim(strings.Join(result.Texts, "\n"), "\n"), string(result.Data))
}
