package hook

import (
	"cmp"
	"context"
	"encoding/json"
	"strings"
	"sync"
	"time"

	"jig/engine/agent"
	"jig/engine/guard/mask"
	"jig/engine/guard/record"
	"jig/engine/memory/conversation"
	"jig/engine/memory/recall/terms"
	"jig/engine/memory/ticket"
	"jig/engine/sys/chars"
	"jig/engine/work/worker"
	"jig/models"
)

// memoryTimeout leaves time to reply without the ticket, before decideTimeout.
const memoryTimeout = 10 * time.Second

// HolderDir is the folder that holds the choice of ticket.
func (e *Event) HolderDir() string { return cmp.Or(string(e.Folder), e.Records.Dir()) }

// ReadChoice is all that a call with no ticket pays. A damaged choice is none.
func (e *Event) ReadChoice() {
	e.Choice = ticket.Choice{}
	if e.Folder != "" || e.Session != "" {
		e.Choice, _ = ticket.Chosen(e.HolderDir())
	}
}

// ticketDir returns the folder of the active ticket, or "".
func (e *Event) ticketDir() string {
	if e.Choice.Key == "" {
		return ""
	}
	cfg, _ := e.Rules()
	t, _ := ticket.FolderOf(e.Dirs, cfg.Memory).At(e.Choice.Key)
	return t.Path
}

func (e *Event) Conversation(ctx context.Context) *conversation.Session {
	cfg, _ := e.Rules()
	lazily := func(personal bool) ticket.Redact {
		cleaner := sync.OnceValue(func() *mask.Cleaner { return e.NewCleaner(personal) })
		return func(text string) (string, error) { return cleaner().Text(text) }
	}
	s := &conversation.Session{
		Holder: conversation.Holder{
			Folder: e.HolderDir(), Choice: e.Choice, Tickets: ticket.FolderOf(e.Dirs, cfg.Memory), Workers: e.Dirs.Events(),
			Project: cmp.Or(e.Repo.Checkout, e.Worktree), Filing: ticket.Filing{Pattern: cfg.Memory.TicketPattern, Redact: lazily(false)},
		},
		Config: cfg.Memory, Overlay: cfg.Instructions.Ticket, Dir: e.Records.Dir(), Mask: lazily(true),
		Brief: func(key string) string { return e.brief(ctx, key) },
	}
	if e.Agent != nil {
		s.Limit, s.Forgets = e.Agent.Traits().MaxContext-len(e.Briefing()), e.Agent.Traits().Forgets
	}
	return s
}

// brief is the worker's task if that is about the ticket, and else its issue.
func (e *Event) brief(ctx context.Context, key string) string {
	if o := e.Folder.Origin(); o != nil && (conversation.IssueKey(*o) == key || strings.Contains(o.Task, key)) {
		if o.Issue != "" || e.Issue == nil {
			return o.Task
		}
		return cmp.Or(e.Issue(ctx, e.Repo, key), o.Task)
	}
	if e.Issue == nil {
		return ""
	}
	return e.Issue(ctx, e.Repo, key)
}

// remember adds what the ticket has to say to a reply. Whatever goes wrong, the
// reply keeps what it had.
func (e *Event) remember(ctx context.Context, reply agent.Reply) agent.Reply {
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

func (e *Event) consult(ctx context.Context, s *conversation.Session, cleaned agent.Reply) conversation.Reply {
	switch {
	case e.Kind == agent.AfterCall:
		return s.Finished(ctx, e.Call, e.Subagent != "", func() string { return e.seen(cleaned) })
	case e.Subagent != "":
	case e.Kind == agent.SessionBegan:
		return s.Began(ctx, e.Resumed)
	case e.Kind == agent.Compacted:
		return s.Compacted(ctx)
	case e.Kind == agent.Prompted:
		return s.Prompted(ctx, e.Prompt, func() string { return e.Folder.Said(e.Prompt) })
	case e.Kind == agent.TurnEnded && !e.Final && e.Error == "":
		return s.Settled()
	case e.Kind == agent.TurnEnded, e.Kind == agent.SessionEnded:
		return s.Aborted(e.Error != "" || e.Kind == agent.SessionEnded)
	}
	return conversation.Reply{}
}

// handOver carries a ticket across a clear, which gives the session a new id.
// A worker needs none of this, since the choice is its own.
func (e *Event) handOver() {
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
func (e *Event) notify(notices ...string) string {
	if len(notices) == 0 {
		return ""
	}
	text := terms.Clean(strings.Join(notices, " "))
	e.Log(models.Event{Type: models.EventNotice, Text: chars.Clip(text, 1000)})
	return "jig: " + text
}

// seen returns a call's output as the model gets it, given the reply that cleans it.
func (e *Event) seen(cleaned agent.Reply) string {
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

// Ticket carries out an admitted call of the ticket tool, for the worker or the
// session that made it.
func (a *Admitted) Ticket(ctx context.Context, input json.RawMessage) (string, error) {
	reply, err := a.e.Conversation(ctx).Tool(ctx, input)
	if reply.Recalled != nil {
		a.Note(reply.Recalled, false)
	}
	return reply.Context, err
}
