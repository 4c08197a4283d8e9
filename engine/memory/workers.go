package memory

import (
	"cmp"
	"context"
	"fmt"
	"time"

	"jig/engine/memory/conversation"
	"jig/engine/memory/ticket"
	"jig/engine/sys/store"
	"jig/engine/work/nudge"
	"jig/engine/work/worker"
	"jig/models"
)

func (ts *Tickets) holderOf(folder worker.Folder, origin models.Origin) *conversation.Holder {
	tickets := ts.in(origin.Repo.Checkout)
	choice, _ := ticket.Chosen(string(folder)) // a damaged choice is none, as it is to a hook
	return &conversation.Holder{
		Folder: string(folder), Choice: choice, Tickets: tickets.Folder, Workers: ts.Dirs.Events(),
		Project: origin.Repo.Checkout, Filing: tickets.Filing,
	}
}

// Prepare runs before each launch. It gives a worker the ticket of its issue or
// its task, unless a choice has been made, and returns the tickets folder. What
// fails here, the worker's first hook reports.
func (ts *Tickets) Prepare(folder worker.Folder, origin models.Origin) []string {
	holder := ts.holderOf(folder, origin)
	_ = store.MakeDir(string(holder.Tickets))
	if key := cmp.Or(conversation.IssueKey(origin), holder.TaskKey(origin.Task)); key != "" && holder.Choice.At.IsZero() {
		_, _ = ticket.Choose(holder.Folder, key)
		if t, err := holder.Tickets.Make(key); err == nil {
			_ = t.Bind(origin.Repo.Checkout)
		}
	}
	return []string{string(holder.Tickets)}
}

// AskForCard drafts the card of a worker's ticket, and has its agent fill it in:
// at once if it is idle, and else when its turn ends. The agent's hooks do the rest.
func (ts *Tickets) AskForCard(ctx context.Context, workerID string) error {
	log, err := ts.Workers.Manager.Load(workerID)
	if err != nil {
		return err
	}
	holder := ts.holderOf(log.Folder, *log.Origin)
	request, err := holder.Close()
	if err != nil {
		return err
	}
	// The state is read after the close is queued, so the end of a turn cannot miss both.
	if err = log.Refresh(); err == nil {
		switch w := log.Worker(time.Now(), ts.Settings.Silence(log.Origin.Repo)); {
		case !w.AgentState.Live():
			err = fmt.Errorf("%s is not running; `jig resume` starts it again", log.Origin.Name)
		case !w.TakesPrompts():
			return nil
		default:
			err = ts.Workers.Manager.Nudge(ctx, workerID, nudge.Due{Type: models.NudgeCard, Text: request})
		}
	}
	if err != nil {
		holder.CancelClose()
	}
	return err
}

// CardOwed returns the worker's ticket, if that has work to tell of and no card.
// writing is set while its agent has a draft to fill in.
func (ts *Tickets) CardOwed(id string) (key string, writing bool) {
	folder := worker.FolderOf(ts.Dirs, id)
	origin := folder.Origin()
	if origin == nil {
		return "", false
	}
	if key, writing = ts.holderOf(folder, *origin).Owed(); key != "" && !writing && ts.othersWorkOn(key, id) {
		return "", false
	}
	return key, writing
}

// othersWorkOn reports whether closing a ticket would take it from a worker
// that has yet to finish.
func (ts *Tickets) othersWorkOn(key, id string) bool {
	for other, choice := range ticket.Choices(ts.Dirs.Events()) {
		if other == id || choice.Key != key {
			continue
		}
		if w, err := ts.Workers.Get(other); err == nil && !w.AgentState.Ended() && (w.Pull == nil || !w.Pull.State.Ended()) {
			return true
		}
	}
	return false
}
