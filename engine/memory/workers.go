package engine

import (
	"context"
	"encoding/json"
	"fmt"
	"time"

	"jig/engine/guard/hook"
	"jig/engine/guard/mcp"
	"jig/engine/memory/conversation"
	"jig/engine/memory/ticket"
	"jig/engine/sys/store"
	"jig/engine/work/nudge"
	"jig/engine/work/worker"
	"jig/models"
)

func ticketTool() mcp.Tool {
	return mcp.Tool{
		Name: conversation.ToolName, Description: conversation.ToolDescription, Schema: json.RawMessage(conversation.ToolSchema),
		Call: func(ctx context.Context, admitted *hook.Admitted, input json.RawMessage) (string, error) {
			return admitted.Ticket(ctx, input)
		},
	}
}

func (e *Engine) seatOf(folder worker.Folder, origin models.Origin) *conversation.Holder {
	tickets := e.tickets(origin.Repo.Checkout)
	choice, _ := ticket.Chosen(string(folder)) // a damaged choice is none, as it is to a hook
	return &conversation.Holder{
		Folder: string(folder), Choice: choice, Tickets: tickets.Folder, Workers: e.dirs.Events(),
		Project: origin.Repo.Checkout, Filing: tickets.Filing,
	}
}

// equip gives a worker its issue's ticket, unless a choice has been made, and
// returns the tickets folder. What fails here, the worker's first hook reports.
func (e *Engine) equip(folder worker.Folder, origin models.Origin) []string {
	seat := e.seatOf(folder, origin)
	_ = store.MakeDir(string(seat.Tickets))
	if key := conversation.IssueKey(origin); key != "" && seat.Choice.At.IsZero() {
		_, _ = ticket.Choose(seat.Folder, key)
		if t, err := seat.Tickets.Make(key); err == nil {
			_ = t.Bind(origin.Repo.Checkout)
		}
	}
	return []string{string(seat.Tickets)}
}

// issueText returns an issue that is a file in the repository, or "". A hook
// does not wait for any other provider.
func (e *Engine) issueText(ctx context.Context, repo models.Repo, key string) string {
	if repo.Checkout == "" || e.configOf(repo.Checkout).Issues.Provider != "file" {
		return ""
	}
	provider, err := e.providerOf(ctx, repo)
	if err != nil {
		return ""
	}
	issue, err := provider.Get(ctx, key)
	if err != nil {
		return ""
	}
	return issue.Title + "\n\n" + issue.Body
}

// askForCard drafts the card of a worker's ticket, and has its agent fill it in:
// at once if it is idle, and else when its turn ends. The agent's hooks do the rest.
func (e *Engine) askForCard(ctx context.Context, workerID string) error {
	log, err := e.workers.Load(workerID)
	if err != nil {
		return err
	}
	seat := e.seatOf(log.Folder, *log.Origin)
	request, err := seat.Close()
	if err != nil {
		return err
	}
	// The state is read after the close is queued, so the end of a turn cannot miss both.
	if err = log.Refresh(); err == nil {
		switch state := log.Worker(time.Now(), e.silence(log.Origin.Repo)).AgentState; {
		case state.Ended():
			err = fmt.Errorf("%s is not running; `jig resume` starts it again", log.Origin.Name)
		case state != models.Idle:
			return nil
		default:
			err = e.workers.Nudge(ctx, workerID, nudge.Due{Type: models.NudgeCard, Text: request})
		}
	}
	if err != nil {
		seat.CancelClose()
	}
	return err
}

func (w world) AskForCard(ctx context.Context, id string) error { return w.askForCard(ctx, id) }

func (w world) CardOwed(id string) (key string, writing bool) {
	folder := worker.FolderOf(w.dirs, id)
	origin := folder.Origin()
	if origin == nil {
		return "", false
	}
	if key, writing = w.seatOf(folder, *origin).Owed(); key != "" && !writing && w.othersWorkOn(key, id) {
		return "", false
	}
	return key, writing
}

// othersWorkOn reports whether closing a ticket would take it from a worker
// that has yet to finish.
func (e *Engine) othersWorkOn(key, id string) bool {
	for other, choice := range ticket.Choices(e.dirs.Events()) {
		if other == id || choice.Key != key {
			continue
		}
		if w, err := e.Worker(other); err == nil && !w.AgentState.Ended() && (w.Pull == nil || !w.Pull.State.Ended()) {
			return true
		}
	}
	return false
}
