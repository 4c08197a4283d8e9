package memory

import (
	"cmp"
	"slices"
	"strings"

	"jig/engine/memory/conversation"
	"jig/engine/memory/ticket"
	"jig/engine/memory/ticket/page"
	"jig/engine/work/worker"
	"jig/models"
)

// Holding is a worker with its active ticket.
type Holding struct{ ID, Name, Key string }

// Holdings lists those of this machine, by id.
func (ts *Tickets) Holdings() (all []Holding) {
	for id, choice := range ticket.Choices(ts.Dirs.Events()) {
		if origin := worker.FolderOf(ts.Dirs, id).Origin(); origin != nil {
			all = append(all, Holding{id, origin.Name, choice.Key})
		}
	}
	slices.SortFunc(all, func(a, b Holding) int { return strings.Compare(a.ID, b.ID) })
	return all
}

// KeyIn returns the ticket that a worker with none takes up, from its origin's issue or
// on hearing text. The key that text starts with counts only if that is its task.
func (ts *Tickets) KeyIn(o models.Origin, text string, isTask bool) (key string) {
	holder := conversation.Holder{Filing: ticket.Filing{Pattern: ts.Settings.Of(o.Repo.Checkout).Memory.TicketPattern}}
	if isTask {
		key = cmp.Or(conversation.IssueKey(o), holder.TaskKey(text))
	}
	if keys := holder.KeysIn(text); key == "" && len(keys) == 1 {
		return keys[0]
	}
	return key
}

// Awaiting says what a worker's next prompt can be: one that gives it a ticket, and its task.
type Awaiting struct{ Ticket, Task bool }

// Awaits is by the rules of a prompt's hook.
func (ts *Tickets) Awaits(id string) (Awaiting, error) {
	log, err := ts.Workers.Manager.Load(id)
	if err != nil {
		return Awaiting{}, err
	}
	choice, _ := ticket.Chosen(string(log.Folder)) // a damaged choice is none, as it is to a hook
	return Awaiting{Ticket: choice.Key == "", Task: choice.At.IsZero() && log.Prompts == 0}, nil
}

// Receive writes what another machine has changed in a ticket. A card that was
// filed since the workers here took the ticket up closes it for them.
func (ts *Tickets) Receive(key string, files []ticket.File) error {
	t, err := ts.Folder().Open(key)
	if err == nil {
		err = t.Write(files)
	}
	if err != nil || !slices.ContainsFunc(files, func(f ticket.File) bool { return f.Name == page.CardFile }) {
		return err
	}
	card, _, invalid := t.Card()
	for _, choice := range ticket.Choices(ts.Dirs.Events()) {
		if choice.Key == key && (invalid != nil || card.ClosedAt.Unix() < choice.At.Unix()) {
			return nil
		}
	}
	return ts.Release(key)
}

// Release takes a closed ticket from the workers of this machine.
func (ts *Tickets) Release(key string) error { return conversation.Release(ts.Dirs.Events(), key) }

// HasWriter reports whether an agent of this machine could write a ticket's card.
func (ts *Tickets) HasWriter(key string) bool {
	writer, _ := ts.cardWriter(key, "")
	return writer.ID != ""
}
