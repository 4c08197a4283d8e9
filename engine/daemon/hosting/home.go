package hosting

import (
	"context"
	"slices"
	"sync"
	"time"

	"jig/engine/extend"
	"jig/engine/memory"
	"jig/engine/memory/ticket"
	"jig/engine/sys/store"
	"jig/models"
)

// lookEvery paces the look at tickets and watches, which reads little but stamps.
const lookEvery = time.Second

// HomeUpdate is what has changed in a host's tickets and watches. The first has everything.
type HomeUpdate struct {
	Now time.Time
	// Holdings, if set, is all of them.
	Holdings *[]memory.Holding `json:",omitempty"`
	Stamps   []TicketStamp     `json:",omitempty"`
	// Watches are new or have changed, Polls has those that were only polled again, and Gone the ids of those no longer listed.
	Watches []models.Watch `json:",omitempty"`
	Polls   []Poll         `json:",omitempty"`
	Gone    []string       `json:",omitempty"`
}

// TicketStamp stands for the state of a ticket's files.
type TicketStamp struct {
	Key   string
	Stamp uint64
}

// Poll is when a watch was last polled, and is next.
type Poll struct {
	ID           string
	Polled, Next time.Time
}

// home is the part for the tickets and watches that the person's own machine shows.
type home struct {
	*Server
	// asked holds the keys of the tickets that this link has listed, which are followed from then on.
	asked sync.Map
	// changed has Follow look at once.
	changed chan struct{}
}

func newHome(s *Server) *home { return &home{Server: s, changed: make(chan struct{}, 1)} }

func (h *home) poke() {
	select {
	case h.changed <- struct{}{}:
	default:
	}
}

// homeTold is what the other end knows.
type homeTold struct {
	holdings *[]memory.Holding
	stamps   map[string]uint64
	watches  map[string]string
	polls    map[string]Poll
}

// Look returns how the watches stand, and the tickets that are active or have these keys.
func (h *home) Look(keys []string) HomeUpdate {
	u, _ := h.since(&homeTold{stamps: map[string]uint64{}}, keys)
	return u
}

// Follow reports what Look does, and then each change until ctx ends.
func (h *home) Follow(ctx context.Context, keys []string, tell func(HomeUpdate)) {
	for told := (&homeTold{stamps: map[string]uint64{}}); ctx.Err() == nil; {
		if u, changed := h.since(told, keys); changed {
			tell(u)
		}
		select {
		case <-time.After(lookEvery):
		case <-h.changed:
		case <-ctx.Done():
		}
	}
}

func (h *home) since(told *homeTold, keys []string) (u HomeUpdate, changed bool) {
	u.Now = time.Now()
	held, folder := append([]memory.Holding{}, h.Tickets.Holdings()...), h.Tickets.Folder()
	if told.holdings == nil || !slices.Equal(held, *told.holdings) {
		u.Holdings, told.holdings = &held, &held
	}
	for _, holding := range held {
		h.asked.Store(holding.Key, true)
	}
	for _, key := range keys {
		h.asked.Store(key, true)
	}
	for key := range h.asked.Range {
		t, err := folder.At(key.(string))
		if last, known := told.stamps[t.Key]; err == nil {
			if told.stamps[t.Key] = t.Stamp(); !known || last != told.stamps[t.Key] {
				u.Stamps = append(u.Stamps, TicketStamp{t.Key, told.stamps[t.Key]})
			}
		}
	}
	all, _ := h.Watches.Of(nil) // this host's daemon reports a damaged one
	told.addWatches(&u, all)
	return u, u.Holdings != nil || len(u.Stamps)+len(u.Watches)+len(u.Polls)+len(u.Gone) > 0
}

func (t *homeTold) addWatches(u *HomeUpdate, all []models.Watch) {
	watches, polls := map[string]string{}, map[string]Poll{}
	for _, w := range all {
		w.State, w.Path = nil, "" // which only polling needs
		timeless := w
		timeless.Polled, timeless.Next = time.Time{}, time.Time{}
		watches[w.ID], polls[w.ID] = string(store.Marshal(timeless)), Poll{w.ID, w.Polled.UTC(), w.Next.UTC()}
		if watches[w.ID] != t.watches[w.ID] {
			u.Watches = append(u.Watches, w)
		} else if polls[w.ID] != t.polls[w.ID] {
			u.Polls = append(u.Polls, polls[w.ID])
		}
	}
	for id := range t.watches {
		if watches[id] == "" {
			u.Gone = append(u.Gone, id)
		}
	}
	t.watches, t.polls = watches, polls
}

// Changes is that of ticket.Copy. It makes the ticket if need be.
func (h *home) Changes(key string, since ticket.Mark) (ticket.Listing, error) {
	t, err := h.Tickets.Folder().Make(key)
	if err != nil {
		return ticket.Listing{}, err
	}
	h.asked.Store(key, true)
	return t.Changes(since)
}

// Read is that of ticket.Copy.
func (h *home) Read(key string, names []string) ([]ticket.File, error) {
	t, err := h.Tickets.Folder().Open(key)
	if err != nil {
		return nil, err
	}
	return t.Read(names)
}

// Write is that of ticket.Copy.
func (h *home) Write(key string, files []ticket.File) error { return h.Tickets.Receive(key, files) }

// Use makes a ticket a worker's active one, or with no key, leaves it with none.
func (h *home) Use(id, key string) error {
	defer h.poke()
	w, err := h.Workers.Get(id)
	if err != nil {
		return err
	}
	if key == "" {
		return h.Tickets.Leave(w)
	}
	_, err = h.Tickets.Use(w, key)
	return err
}

// Active returns the key of a worker's ticket, or "".
func (h *home) Active(id string) (string, error) { return h.Tickets.Active(models.Worker{ID: id}) }

// Awaits says whether a worker's next prompt can give it a ticket.
func (h *home) Awaits(id string) (memory.Awaiting, error) { return h.Tickets.Awaits(id) }

// Close files a ticket's card, or has it written.
func (h *home) Close(ctx context.Context, key, id string) (models.Closing, error) {
	defer h.poke()
	return h.Tickets.Close(ctx, key, id)
}

// AddWatch starts a watch in a worker's worktree. The result is that worker's if n names any.
func (h *home) AddWatch(ctx context.Context, id string, n models.NewWatch) (string, error) {
	defer h.poke()
	w, err := h.Workers.Get(id)
	if err == nil {
		err = h.startDaemon(ctx)
	}
	if err != nil {
		return "", err
	}
	return h.Watches.AddAt(ctx, w, n)
}

// ChangeWatch stops, resumes or polls one.
func (h *home) ChangeWatch(ctx context.Context, id, action string) error {
	defer h.poke()
	_, err := h.Watches.Change(ctx, nil, extend.WatchRequest{Action: action, ID: id})
	return err
}

// Watch returns one, however long ago it finished.
func (h *home) Watch(id string) (models.Watch, error) { return h.Watches.Get(id) }
