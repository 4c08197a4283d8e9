// Package memory holds the engine's part for tickets. The packages below it keep
// a ticket's files, search them, and put them into an agent's conversation.
package memory

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"os"
	"slices"

	"jig/config"
	"jig/engine/memory/conversation"
	"jig/engine/memory/ticket"
	"jig/engine/memory/ticket/page"
	"jig/engine/sys/proc"
	"jig/engine/sys/store"
	"jig/engine/work"
	"jig/engine/work/worker"
	"jig/models"
)

// Tickets reads and changes tickets, and links them to workers.
type Tickets struct {
	Dirs     store.Dirs
	Repos    *work.Repos
	Settings *work.Settings
	Workers  *work.Workers
	// Redactor returns what takes a checkout's secrets out of text that is to be stored.
	Redactor func(checkout string) ticket.Redact
	// Elsewhere lists the workers on hosts that have a ticket active, and Unsynced says why one differs there.
	Elsewhere func() []Holding
	Unsynced  func(key string) []string
}

// Folder returns the folder that holds all tickets.
func (ts *Tickets) Folder() ticket.Folder { return ts.in("").Folder }

// ticketSettings is where tickets are, and how they are kept in one checkout.
type ticketSettings struct {
	ticket.Folder
	config.Memory
	ticket.Filing
}

func (ts *Tickets) in(checkout string) ticketSettings {
	cfg := ts.Settings.Of(checkout)
	return ticketSettings{ticket.FolderOf(ts.Dirs, cfg.Memory), cfg.Memory, ticket.Filing{Pattern: cfg.Memory.TicketPattern, Redact: ts.Redactor(checkout)}}
}

func (ts *Tickets) here() ticketSettings { return ts.in(ts.Repos.Here().Checkout) }

func (ts *Tickets) open(key string) (ticket.Ticket, error) { return ts.here().Open(key) }

func (ts *Tickets) holders() map[string][]string {
	names := map[string][]string{}
	for _, held := range append(ts.Holdings(), ts.Elsewhere()...) {
		names[held.Key] = append(names[held.Key], held.Name)
		slices.Sort(names[held.Key])
	}
	return names
}

// Active returns the key of a worker's ticket, or "".
func (ts *Tickets) Active(w models.Worker) (string, error) {
	if w.ID == "" {
		return "", nil
	}
	if w.Host != "" {
		for _, held := range ts.Elsewhere() {
			if held.ID == w.ID {
				return held.Key, nil
			}
		}
		return "", nil
	}
	choice, err := ticket.Chosen(string(worker.FolderOf(ts.Dirs, w.ID)))
	return choice.Key, err
}

// Use makes a ticket's folder and, given a worker, makes it that worker's
// active ticket. The worker's next hook tells its agent.
func (ts *Tickets) Use(w models.Worker, key string) (models.TicketDetail, error) {
	checkout := cmp.Or(w.Repo.Checkout, ts.Repos.Here().Checkout)
	t, err := ts.in(checkout).Make(key)
	if err != nil {
		return models.TicketDetail{}, err
	}
	unbound := t.Bind(checkout)
	if active, _ := ts.Active(w); w.ID != "" && active != key {
		if _, err := ticket.Choose(string(worker.FolderOf(ts.Dirs, w.ID)), key); err != nil {
			return models.TicketDetail{}, err
		}
	}
	detail, err := ts.Get(key)
	if unbound != nil && len(detail.Problems) == 0 {
		detail.Problems = []string{unbound.Error()}
	}
	return detail, err
}

// Create makes a ticket that does not exist yet.
func (ts *Tickets) Create(key string) error {
	if _, err := ts.open(key); err == nil {
		return fmt.Errorf("there is already a ticket %s; choose another key", key)
	}
	_, err := ts.Use(models.Worker{}, key)
	return err
}

// Leave leaves a worker with no active ticket.
func (ts *Tickets) Leave(w models.Worker) error {
	_, err := ticket.Choose(string(worker.FolderOf(ts.Dirs, w.ID)), "")
	return err
}

// List lists all tickets: those with workers first, then the last changed.
func (ts *Tickets) List() ([]models.Ticket, error) {
	return ts.here().List(ts.holders)
}

// Get reads one ticket.
func (ts *Tickets) Get(key string) (models.TicketDetail, error) {
	t, err := ts.open(key)
	if err != nil {
		return models.TicketDetail{}, err
	}
	detail, err := t.Detail()
	detail.Workers = append([]string{}, ts.holders()[key]...)
	detail.Problems = append(detail.Problems, ts.Unsynced(key)...)
	return detail, err
}

// Follow returns a feed that watches the files until ctx ends.
func (ts *Tickets) Follow(ctx context.Context) models.TicketFeed {
	next := ts.here().Follow(ctx, ts.Dirs.Events(), ts.holders)
	return func(ctx context.Context, key string) (models.TicketView, error) {
		view, err := next(ctx, key)
		if view.Detail != nil {
			view.Detail.Problems = append(view.Detail.Problems, ts.Unsynced(key)...)
		}
		return view, err
	}
}

// Evidence returns a file of a ticket's evidence.
func (ts *Tickets) Evidence(key, file string) (string, error) {
	t, err := ts.open(key)
	if err != nil {
		return "", err
	}
	return t.ReadEvidence(file)
}

// AddCheck opens a check on a ticket.
func (ts *Tickets) AddCheck(key, text string) error {
	t, err := ts.open(key)
	if err == nil {
		_, err = t.AddCheck(text)
	}
	return err
}

// CloseCheck closes one of a ticket's checks.
func (ts *Tickets) CloseCheck(key string, id models.CheckID, outcome string) error {
	t, err := ts.open(key)
	if err == nil {
		_, err = t.CloseCheck(id, outcome)
	}
	return err
}

// Edit opens a page in the person's editor, at in and out, and then says
// what is wrong with it, if anything.
func (ts *Tickets) Edit(ctx context.Context, key string, which models.TicketPage, in, out *os.File) error {
	tickets := ts.here()
	t, err := tickets.Open(key)
	if err != nil {
		return err
	}
	name, err := t.Editable(which, tickets.Filing)
	if err != nil {
		return err
	}
	// The editor starts at home, since some obey files in the folder they start in.
	if err := proc.Edit(ctx, t.File(name), proc.Cmd{Dir: ts.Dirs.Home, Env: os.Environ()}, in, out); err != nil {
		return err
	}
	return t.Verify(name, tickets.Filing)
}

// Close files a card that is ready. Otherwise it drafts one, and asks an
// agent that is on the ticket to fill it in: by preference, that of workerID.
func (ts *Tickets) Close(ctx context.Context, key, workerID string) (models.Closing, error) {
	writer, choice := ts.cardWriter(key, workerID)
	tickets := ts.in(cmp.Or(writer.Repo.Checkout, ts.Repos.Here().Checkout))
	t, err := tickets.Open(key)
	if err != nil {
		return models.Closing{}, err
	}
	// A card from before the writer took the ticket up tells of other work.
	switch err := t.Finish(tickets.Filing, choice.At); {
	case err == nil:
		return models.Closing{Closed: true, File: t.File(page.CardFile)}, conversation.Release(ts.Dirs.Events(), key)
	case errors.Is(err, ticket.ErrNoDraft), writer.ID != "" && errors.As(err, new(*page.CardError)):
	default:
		return models.Closing{}, err
	}
	draft, err := t.Draft(tickets.Filing)
	if err == nil && writer.ID != "" {
		err = ts.AskForCard(ctx, writer.ID)
	}
	return models.Closing{Asked: writer.Name, File: draft}, err
}

// cardWriter returns a live agent that has the ticket active, if there is one.
func (ts *Tickets) cardWriter(key, preferred string) (models.Worker, ticket.Choice) {
	choices := ticket.Choices(ts.Dirs.Events())
	for _, id := range append([]string{preferred}, slices.Sorted(maps.Keys(choices))...) {
		if choices[id].Key != key {
			continue
		}
		if w, err := ts.Workers.Get(id); err == nil && w.Agent != "" && w.AgentState.Live() {
			return w, choices[id]
		}
	}
	return models.Worker{}, ticket.Choice{}
}
