package engine

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"os"
	"slices"

	"jig/config"
	"jig/engine/guard/mask"
	"jig/engine/guard/sandbox"
	"jig/engine/memory/ticket"
	"jig/engine/memory/ticket/page"
	"jig/engine/sys/fspath"
	"jig/engine/sys/proc"
	"jig/engine/work/worker"
	"jig/models"
)

// ticketSettings is where tickets are, and how they are kept in one checkout.
type ticketSettings struct {
	ticket.Folder
	config.Memory
	ticket.Filing
}

func (e *Engine) tickets(checkout string) ticketSettings {
	cfg := e.configOf(checkout)
	cleaner := mask.New(mask.Options{Secrets: sandbox.SecretValues(os.Environ(), cfg.Sandbox), FingerprintFile: mask.FingerprintFile(e.dirs)})
	return ticketSettings{ticket.FolderOf(e.dirs, cfg.Memory), cfg.Memory, ticket.Filing{Pattern: cfg.Memory.TicketPattern, Redact: cleaner.Text}}
}

func (e *Engine) ticketsHere() ticketSettings { return e.tickets(e.Here().Checkout) }

func (e *Engine) openTicket(key string) (ticket.Ticket, error) { return e.ticketsHere().Open(key) }

func (e *Engine) ticketHolders() map[string][]string {
	names := map[string][]string{}
	for id, choice := range ticket.Choices(e.dirs.Events()) {
		if origin := worker.FolderOf(e.dirs, id).Origin(); origin != nil {
			names[choice.Key] = append(names[choice.Key], origin.Name)
			slices.Sort(names[choice.Key])
		}
	}
	return names
}

// TicketWorker returns the worker of that name or, with none, the one whose
// worktree jig was started in. If there is none either, its ID is empty.
func (e *Engine) TicketWorker(name string) (models.Worker, error) {
	if name != "" {
		w, err := e.Find(name, AnyRepository)
		if err == nil && w.ID != os.Getenv(worker.EnvID) {
			err = e.PersonOnly()
		}
		return w, err
	}
	at, _ := e.locate("")
	if at.Root == "" {
		return models.Worker{}, nil
	}
	for _, w := range e.origins() {
		if fspath.Same(w.Worktree, at.Root) {
			return w, nil
		}
	}
	return models.Worker{}, nil
}

// ActiveTicket returns the key of a worker's ticket, or "".
func (e *Engine) ActiveTicket(w models.Worker) (string, error) {
	if w.ID == "" {
		return "", nil
	}
	choice, err := ticket.Chosen(string(worker.FolderOf(e.dirs, w.ID)))
	return choice.Key, err
}

// UseTicket makes a ticket's folder and, given a worker, makes it that worker's
// active ticket. The worker's next hook tells its agent.
func (e *Engine) UseTicket(w models.Worker, key string) (models.TicketDetail, error) {
	checkout := cmp.Or(w.Repo.Checkout, e.Here().Checkout)
	t, err := e.tickets(checkout).Make(key)
	if err != nil {
		return models.TicketDetail{}, err
	}
	unbound := t.Bind(checkout)
	if active, _ := e.ActiveTicket(w); w.ID != "" && active != key {
		if _, err := ticket.Choose(string(worker.FolderOf(e.dirs, w.ID)), key); err != nil {
			return models.TicketDetail{}, err
		}
	}
	detail, err := e.Ticket(key)
	if unbound != nil && len(detail.Problems) == 0 {
		detail.Problems = []string{unbound.Error()}
	}
	return detail, err
}

// LeaveTicket leaves a worker with no active ticket.
func (e *Engine) LeaveTicket(w models.Worker) error {
	_, err := ticket.Choose(string(worker.FolderOf(e.dirs, w.ID)), "")
	return err
}

// Tickets lists all tickets: those with workers first, then the last changed.
func (e *Engine) Tickets() ([]models.Ticket, error) {
	return e.ticketsHere().List(e.ticketHolders)
}

// Ticket reads one ticket.
func (e *Engine) Ticket(key string) (models.TicketDetail, error) {
	t, err := e.openTicket(key)
	if err != nil {
		return models.TicketDetail{}, err
	}
	detail, err := t.Detail()
	detail.Workers = append([]string{}, e.ticketHolders()[key]...)
	return detail, err
}

// FollowTickets returns a feed that watches the files until ctx ends.
func (e *Engine) FollowTickets(ctx context.Context) models.TicketFeed {
	return e.ticketsHere().Follow(ctx, e.dirs.Events(), e.ticketHolders)
}

// Evidence returns a file of a ticket's evidence.
func (e *Engine) Evidence(key, file string) (string, error) {
	t, err := e.openTicket(key)
	if err != nil {
		return "", err
	}
	return t.ReadEvidence(file)
}

// AddCheck opens a check on a ticket.
func (e *Engine) AddCheck(key, text string) error {
	t, err := e.openTicket(key)
	if err == nil {
		_, err = t.AddCheck(text)
	}
	return err
}

// CloseCheck closes one of a ticket's checks.
func (e *Engine) CloseCheck(key string, id models.CheckID, outcome string) error {
	t, err := e.openTicket(key)
	if err == nil {
		_, err = t.CloseCheck(id, outcome)
	}
	return err
}

// EditTicket opens a page in the person's editor, at in and out, and then says
// what is wrong with it, if anything.
func (e *Engine) EditTicket(ctx context.Context, key string, which models.TicketPage, in, out *os.File) error {
	tickets := e.ticketsHere()
	t, err := tickets.Open(key)
	if err != nil {
		return err
	}
	name, err := t.Editable(which, tickets.Filing)
	if err != nil {
		return err
	}
	// As for git, the variable is a piece of shell, such as `code --wait`. The
	// editor starts at home, since some obey files in the folder they start in.
	editor := cmp.Or(os.Getenv("VISUAL"), os.Getenv("EDITOR"), "vi")
	cmd := proc.Cmd{Argv: []string{"/bin/sh", "-c", editor + ` "$1"`, "sh", t.File(name)}, Dir: e.dirs.Home, Env: os.Environ()}
	process, err := proc.Foreground(ctx, cmd, in, out)
	if err != nil {
		return err
	}
	if code := process.Wait(); code != 0 {
		return fmt.Errorf("`%s` exited with code %d; set VISUAL or EDITOR to the editor that you use", editor, code)
	}
	return t.Verify(name, tickets.Filing)
}

// CloseTicket files a card that is ready. Otherwise it drafts one, and asks an
// agent that is on the ticket to fill it in: by preference, that of workerID.
func (e *Engine) CloseTicket(ctx context.Context, key, workerID string) (models.Closing, error) {
	writer, choice := e.cardWriter(key, workerID)
	tickets := e.tickets(cmp.Or(writer.Repo.Checkout, e.Here().Checkout))
	t, err := tickets.Open(key)
	if err != nil {
		return models.Closing{}, err
	}
	// A card from before the writer took the ticket up tells of other work.
	switch err := t.Finish(tickets.Filing, choice.At); {
	case err == nil:
		return models.Closing{Closed: true, File: t.File(page.CardFile)}, ticket.Release(e.dirs.Events(), key)
	case errors.Is(err, ticket.ErrNoDraft), writer.ID != "" && errors.As(err, new(*page.CardError)):
	default:
		return models.Closing{}, err
	}
	draft, err := t.Draft(tickets.Filing)
	if err == nil && writer.ID != "" {
		err = e.askForCard(ctx, writer.ID)
	}
	return models.Closing{Asked: writer.Name, File: draft}, err
}

// cardWriter returns a live agent that has the ticket active, if there is one.
func (e *Engine) cardWriter(key, preferred string) (models.Worker, ticket.Choice) {
	choices := ticket.Choices(e.dirs.Events())
	for _, id := range append([]string{preferred}, slices.Sorted(maps.Keys(choices))...) {
		if choices[id].Key != key {
			continue
		}
		if w, err := e.Worker(id); err == nil && w.Agent != "" && !w.AgentState.Ended() {
			return w, choices[id]
		}
	}
	return models.Worker{}, ticket.Choice{}
}
