package hosts

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"path/filepath"
	"reflect"
	"slices"
	"sync"
	"time"

	"jig/engine/daemon/hosting"
	"jig/engine/extend/watch"
	"jig/engine/memory"
	"jig/engine/memory/ticket/page"
	"jig/engine/sys/chars"
	"jig/engine/sys/fspath"
	"jig/engine/sys/ipc"
	"jig/engine/sys/store"
	"jig/engine/work/person"
	"jig/models"
)

const (
	homeVersion = 1
	// What one host may have this machine hold.
	mostWatches, mostWatchBytes, mostStamps = 2000, 16 << 20, 5000
	// homeRest keeps a host that floods the link from keeping the disk busy.
	homeRest = 50 * time.Millisecond
	// A change to a ticket is copied within syncEvery. After a failure the ticket waits for syncRetry.
	syncEvery, syncRetry = time.Second, time.Minute
)

// home is how a host's tickets and watches stand. Ids are the host's own, and times this machine's.
type home struct {
	Holdings []memory.Holding        `json:"holdings"`
	Watches  map[string]models.Watch `json:"watches"`
	stamps   map[string]uint64
	skew     time.Duration
}

func (hs *Hosts) homeFile(name string) string { return filepath.Join(hs.Folder(name), "home.cache") }

// homes returns how each host last stood. It reaches none.
func (hs *Hosts) homes() map[string]*home {
	if !fspath.Exists(hs.Dirs.Hosts()) {
		return nil
	}
	all := map[string]*home{}
	for _, name := range hs.Names() {
		if h := store.ReadCache[home](hs.homeFile(name), homeVersion); h != nil {
			all[name] = h
		}
	}
	return all
}

// keepHome stores how a host stands, and has the Tickets pane look again at those whose workers have changed.
func (hs *Hosts) keepHome(name string, h *home) {
	var before []memory.Holding
	if old := store.ReadCache[home](hs.homeFile(name), homeVersion); old != nil {
		before = old.Holdings
	}
	store.WriteCache(hs.homeFile(name), homeVersion, h)
	for _, held := range slices.Concat(before, h.Holdings) {
		if slices.Contains(before, held) == slices.Contains(h.Holdings, held) || !hs.shares(name, held.Key) {
			continue
		}
		if t, err := hs.Tickets.Folder().At(held.Key); err == nil {
			t.Touch()
		}
	}
}

func (h *home) holds(key string) bool {
	return slices.ContainsFunc(h.Holdings, func(held memory.Holding) bool { return held.Key == key })
}

func (h *home) apply(u hosting.HomeUpdate) error {
	disarm(reflect.ValueOf(&u))
	if h.stamps == nil {
		h.stamps, h.Watches, h.skew = map[string]uint64{}, map[string]models.Watch{}, time.Since(u.Now).Truncate(2*time.Second)
	}
	if u.Holdings != nil {
		h.Holdings = nil
		for _, held := range (*u.Holdings)[:min(len(*u.Holdings), mostWorkers)] {
			if held.Name = chars.Clip(held.Name, 100); isID(held.ID) && page.ValidKey(held.Key) {
				h.Holdings = append(h.Holdings, held)
			}
		}
	}
	for _, s := range u.Stamps {
		if page.ValidKey(s.Key) {
			h.stamps[s.Key] = s.Stamp
		}
	}
	h.applyWatches(u)
	if len(h.Watches) > mostWatches || len(h.stamps) > mostStamps || len(store.Marshal(h.Watches)) > mostWatchBytes {
		return fmt.Errorf("it reports over %d tickets, %d watches or %d MiB of them; stop some there", mostStamps, mostWatches, mostWatchBytes>>20)
	}
	return nil
}

func (h *home) applyWatches(u hosting.HomeUpdate) {
	ours := func(times ...*time.Time) {
		for _, at := range times {
			if !at.IsZero() {
				*at = at.Add(h.skew)
			}
		}
	}
	for _, id := range u.Gone {
		delete(h.Watches, id)
	}
	for _, w := range u.Watches {
		if ours(&w.Created, &w.Deadline, &w.Polled, &w.Next, &w.Changed, &w.Halted, &w.Told); watch.ValidID(w.ID) {
			h.Watches[w.ID] = w
		}
	}
	for _, p := range u.Polls {
		if w, known := h.Watches[p.ID]; known {
			ours(&p.Polled, &p.Next)
			w.Polled, w.Next = p.Polled, p.Next
			h.Watches[p.ID] = w
		}
	}
}

// lookHome asks a host how it stands, and stores that where no daemon does.
func (hs *Hosts) lookHome(ctx context.Context, name string) (*home, error) {
	h := &home{}
	u, err := ask[hosting.HomeUpdate](ctx, hs, name, "Home.Look", hs.sharedKeys(name))
	if err == nil {
		err = explain(name, h.apply(u))
	}
	if err == nil && ipc.Host(hs.Dirs) == 0 && store.MakeDir(hs.Folder(name)) == nil {
		hs.keepHome(name, h)
	}
	return h, err
}

// catchUp calls do for each host, unless a daemon follows them already. It returns what went wrong.
func (hs *Hosts) catchUp(ctx context.Context, do func(ctx context.Context, name string) error) []error {
	entries := hs.configured()
	if len(entries) == 0 || ipc.Host(hs.Dirs) != 0 || person.Only(hs.Dirs) != nil {
		return nil
	}
	problems := each(ctx, entries, listPatience, func(ctx context.Context, _ int, name string) error { return do(ctx, name) })
	return slices.DeleteFunc(problems, func(err error) bool { return err == nil })
}

// keepTicketsAndWatches follows both, for as long as the link lasts. Copying has a
// goroutine of its own, so that a large ticket does not hold the watches up.
func (f *follower) keepTicketsAndWatches(s *session) {
	hs, h := f.pool.Hosts, &home{}
	ctx, fail := context.WithCancelCause(s.live)
	var copying sync.WaitGroup
	defer copying.Wait()
	defer fail(nil)
	latest := make(chan *home, 1)
	copying.Go(func() { f.keepTickets(ctx, s, latest) })
	err := s.Call(ctx, "Home.Follow", nil, hs.sharedKeys(f.name), func(u hosting.HomeUpdate) {
		if err := h.apply(u); err != nil {
			fail(err)
			return
		}
		if _, err := hs.entry(f.name); err == nil && store.MakeDir(hs.Folder(f.name)) == nil && (u.Holdings != nil || len(u.Watches)+len(u.Polls)+len(u.Gone) > 0) {
			hs.keepHome(f.name, h)
		}
		select {
		case <-latest:
		default:
		}
		latest <- &home{Holdings: h.Holdings, stamps: maps.Clone(h.stamps)}
		time.Sleep(homeRest)
	})
	if s.live.Err() == nil && !s.Broken() {
		f.pool.Log.Warn("a host's tickets and watches are not followed", "host", f.name, "error", errors.Join(context.Cause(ctx), err))
	}
}

// keepTickets copies each ticket whose stamp has changed on either side.
func (f *follower) keepTickets(ctx context.Context, s *session, latest <-chan *home) {
	type state struct {
		stamps stamps
		held   bool
	}
	hs, h := f.pool.Hosts, &home{}
	done, retry, said := map[string]state{}, map[string]time.Time{}, map[string]string{}
	for ; ctx.Err() == nil; sleep(ctx, homeRest, nil) {
		select {
		case h = <-latest:
		case <-time.After(syncEvery):
		case <-ctx.Done():
		}
		folder := hs.Tickets.Folder()
		for key, theirs := range h.stamps {
			t, _ := folder.At(key) // apply has checked the key
			now := state{stamps{t.Stamp(), theirs}, h.holds(key)}
			if done[key] == now && (retry[key].IsZero() || time.Now().Before(retry[key])) {
				continue
			}
			done[key], retry[key] = now, time.Time{}
			err := hs.syncTicket(ctx, s.Call, f.name, key, occasion{stamps: now.stamps, held: now.held})
			if err == nil || ctx.Err() != nil || s.Broken() {
				continue
			}
			if retry[key] = time.Now().Add(syncRetry); said[key] != err.Error() {
				said[key] = err.Error()
				f.pool.Log.Warn("a ticket was not copied", "host", f.name, "ticket", key, "error", err)
			}
		}
	}
}
