package admission

import (
	"cmp"
	"context"
	"encoding/json"
	"strings"
	"sync"

	"jig/engine/agent"
	"jig/engine/guard/mask"
	"jig/engine/memory/conversation"
	"jig/engine/memory/ticket"
)

// HolderDir is the folder that holds the choice of ticket.
func (e *Event) HolderDir() string { return cmp.Or(string(e.Folder), e.Records.Dir()) }

// ReadChoice reads which ticket is active. A damaged file counts as none.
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

// Conversation returns what tells this session of its ticket.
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

// brief is the ticket's issue, with the worker's task if that is about the ticket.
func (e *Event) brief(ctx context.Context, key string) string {
	if o := e.Folder.Origin(); o != nil && (conversation.IssueKey(*o) == key || strings.Contains(o.Task, key)) {
		if o.Issue != "" {
			return o.Task
		}
		return strings.TrimSpace(e.Issues.Text(ctx, e.Repo, key) + "\n\n" + o.Task)
	}
	return e.Issues.Text(ctx, e.Repo, key)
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
