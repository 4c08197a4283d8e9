package hosts

import (
	"context"
	"fmt"
	"maps"
	"slices"

	"jig/engine/memory"
	"jig/engine/memory/ticket/page"
	"jig/engine/sys/chars"
	"jig/engine/work/person"
	"jig/models"
)

// Tickets is the engine's part of that name, for the workers of every machine.
type Tickets struct {
	*memory.Tickets
	Hosts *Hosts
}

// Holdings lists the workers on hosts that have a ticket of this machine's active, as they were last seen.
func (hs *Hosts) Holdings() (all []memory.Holding) {
	homes := hs.homes()
	for _, name := range slices.Sorted(maps.Keys(homes)) {
		for _, held := range homes[name].Holdings {
			if hs.shares(name, held.Key) {
				all = append(all, memory.Holding{ID: models.OnHost(name, held.ID), Name: models.OnHost(name, held.Name), Key: held.Key})
			}
		}
	}
	return all
}

// TicketProblems says what keeps a ticket from being the same here and on each host.
func (hs *Hosts) TicketProblems(key string) (problems []string) {
	for name, h := range hs.homes() {
		r, err := hs.readShared(name, key)
		switch {
		case err != nil && hs.shares(name, key):
			problems = append(problems, err.Error())
		case err != nil && h.holds(key):
			problems = append(problems, notGiven(name, key).Error())
		case r.Problem != "":
			problems = append(problems, "It is not up to date with "+name+": "+r.Problem)
		case r.Left != "":
			problems = append(problems, fmt.Sprintf("Not copied to or from %s, being links, folders or too large: %s", name, r.Left))
		}
	}
	slices.Sort(problems)
	return problems
}

// give sends a ticket that the person has named to a host. With no key it does nothing.
func (hs *Hosts) give(ctx context.Context, name, key string, repo models.Repo) error {
	if key == "" {
		return nil
	}
	if err := person.Only(hs.Dirs); err != nil {
		return err
	}
	o := occasion{give: true}
	if host, _ := models.SplitHost(repo.Checkout); host == "" {
		o.checkout = repo.Checkout
	}
	if err := hs.syncTicket(ctx, hs.caller(name), name, key, o); err != nil {
		return fmt.Errorf("the ticket %s was not sent: %w", key, err)
	}
	return nil
}

// giveForSpawn sends the ticket of a spawn's issue or task.
func (hs *Hosts) giveForSpawn(ctx context.Context, name string, repo models.Repo, s models.Spawn) error {
	origin := models.Origin{Repo: repo}
	if s.Issue != nil {
		origin.Issue = s.Issue.Key
	}
	return hs.give(ctx, name, hs.Tickets.KeyIn(origin, s.Task, true), repo)
}

// giveForMessage sends the ticket that a message will make active. The key is only ever one in the person's text.
func (ws *Workers) giveForMessage(ctx context.Context, id, text string) error {
	hs := ws.Hosts
	name, own := models.SplitHost(id)
	rows := hs.recall(name).Rows
	var origin models.Origin
	if i := slices.IndexFunc(rows, func(w models.Worker) bool { return w.ID == id }); i >= 0 && slices.ContainsFunc(hs.Sent(name), rows[i].Repo.Is) {
		origin.Repo = rows[i].Repo
	}
	if hs.Tickets.KeyIn(origin, text, true) == "" {
		return nil
	}
	awaits, err := ask[memory.Awaiting](ctx, hs, name, "Home.Awaits", own)
	if err != nil || !awaits.Ticket {
		return err
	}
	return hs.give(ctx, name, hs.Tickets.KeyIn(origin, text, awaits.Task), origin.Repo)
}

// Use makes a ticket a worker's active one. If that is on a host, the ticket goes there first.
func (ts *Tickets) Use(ctx context.Context, w models.Worker, key string) (models.TicketDetail, error) {
	name, own := models.SplitHost(w.ID)
	if name == "" {
		return ts.Tickets.Use(w, key)
	}
	err := ts.Hosts.give(ctx, name, key, w.Repo)
	if err == nil {
		err = ts.Hosts.Call(ctx, name, "Home.Use", nil, own, key)
	}
	if err == nil {
		err = ts.Hosts.bringHome(ctx, name, own)
	}
	if err != nil {
		return models.TicketDetail{}, err
	}
	detail, err := ts.Get(key)
	if holder := models.OnHost(name, w.Name); !slices.Contains(detail.Workers, holder) { // the daemon may not have heard yet
		detail.Workers = append(detail.Workers, holder)
	}
	return detail, err
}

// Leave leaves a worker with no active ticket.
func (ts *Tickets) Leave(ctx context.Context, w models.Worker) error {
	name, own := models.SplitHost(w.ID)
	if name == "" {
		return ts.Tickets.Leave(w)
	}
	if err := ts.Hosts.Call(ctx, name, "Home.Use", nil, own, ""); err != nil {
		return err
	}
	return ts.Hosts.bringHome(ctx, name, "")
}

// Active returns the key of a worker's ticket, or "". One on a host is brought up to date here.
func (ts *Tickets) Active(ctx context.Context, w models.Worker) (string, error) {
	name, own := models.SplitHost(w.ID)
	if name == "" {
		return ts.Tickets.Active(w)
	}
	key, err := ask[string](ctx, ts.Hosts, name, "Home.Active", own)
	if err != nil || key == "" {
		return "", err
	}
	if err := ts.Hosts.syncTicket(ctx, ts.Hosts.caller(name), name, key, occasion{held: true}); err != nil {
		return "", err
	}
	return key, nil
}

// CatchUp brings the hosts' tickets home where no daemon does. It names the hosts that did not answer.
func (ts *Tickets) CatchUp(ctx context.Context) []error {
	return ts.Hosts.catchUp(ctx, func(ctx context.Context, name string) error { return ts.Hosts.bringHome(ctx, name, "") })
}

// Close files a ticket's card, or has it written: by the worker with this id, or else by an agent here, or else on a host.
func (ts *Tickets) Close(ctx context.Context, key, workerID string) (models.Closing, error) {
	holder := ts.closer(key, workerID)
	name, own := models.SplitHost(holder)
	if name == "" {
		closing, err := ts.Tickets.Close(ctx, key, workerID)
		if closing.Closed {
			ts.CatchUp(ctx) // a host that is away hears of it once it is back
		}
		return closing, err
	}
	sync := func() error { return ts.Hosts.syncTicket(ctx, ts.Hosts.caller(name), name, key, occasion{held: true}) }
	if err := sync(); err != nil {
		return models.Closing{}, err
	}
	closing, err := ask[models.Closing](ctx, ts.Hosts, name, "Home.Close", key, own)
	if err == nil {
		err = sync()
	}
	if err != nil {
		return models.Closing{}, err
	}
	t, err := ts.Folder().Open(key)
	closing.Asked, closing.File = models.OnHost(name, chars.Clip(closing.Asked, 100)), t.File(page.DraftFile)
	if err != nil || !closing.Closed {
		return closing, err
	}
	if _, _, err := t.Card(); err != nil {
		return models.Closing{}, fmt.Errorf("%s closed %s, but its card did not come home: %w", name, key, err)
	}
	closing.File = t.File(page.CardFile)
	return closing, ts.Release(key)
}

// closer returns the id of the worker on a host whose machine closes a ticket, or "" for this machine.
func (ts *Tickets) closer(key, preferred string) string {
	if name, _ := models.SplitHost(preferred); name != "" && page.ValidKey(key) && ts.Hosts.shares(name, key) {
		return preferred
	}
	if ts.HasWriter(key) || person.Only(ts.Dirs) != nil {
		return ""
	}
	known := ts.Hosts.Known()
	for _, held := range ts.Hosts.Holdings() {
		if held.Key == key && slices.ContainsFunc(known, func(w models.Worker) bool { return w.ID == held.ID && w.Agent != "" && w.AgentState.Live() }) {
			return held.ID
		}
	}
	return ""
}
