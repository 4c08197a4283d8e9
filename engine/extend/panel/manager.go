package panel

import (
	"context"
	"errors"
	"fmt"
	"os"
	"slices"
	"sync"
	"time"

	"jig/engine/extend/program"
	"jig/engine/sys/proc"
	"jig/engine/sys/store"
	"jig/models"
)

const maxOffers = 20

// Manager holds one process's panels. Their environments, their jobs and the
// approvals that last until jig quits exist nowhere else. It is safe for
// concurrent use.
type Manager struct {
	Approvals store.Approvals
	// Changed, if set, is called with no lock held when Listings has changed.
	Changed func()

	mu      sync.Mutex
	entries []*entry
	// swept counts the calls of Forget and Shut, which a job must not slip past.
	swept   int
	running sync.WaitGroup
}

type entry struct {
	models.PanelListing
	// env and pinned are from the opening, while the panel is waiting or open.
	env    []string
	pinned program.Fingerprint
	// lent is approved for as long as the process lender lives.
	lent   program.Fingerprint
	lender int
	jobs   []*job
}

// change runs edit under the lock, and drops the entries that hold nothing.
func (b *Manager) change(edit func()) {
	b.mu.Lock()
	edit()
	b.entries = slices.DeleteFunc(b.entries, func(e *entry) bool { return e.State == models.PanelClosed && e.jobs == nil && e.lender == 0 })
	b.mu.Unlock()
	if b.Changed != nil {
		b.Changed()
	}
}

// at returns a place's entry, which it makes if need be. It is for use in change.
func (b *Manager) at(place models.PanelPlace) *entry {
	i := slices.IndexFunc(b.entries, func(e *entry) bool { return e.PanelPlace == place })
	if i < 0 {
		i, b.entries = len(b.entries), append(b.entries, &entry{PanelListing: models.PanelListing{PanelPlace: place, State: models.PanelClosed}})
	}
	return b.entries[i]
}

// peek returns a copy of a place's entry. With no Dir, any open one will do.
func (b *Manager) peek(place models.PanelPlace) (found entry, swept int) {
	b.mu.Lock()
	defer b.mu.Unlock()
	for _, e := range b.entries {
		if e.PanelPlace == place || place.Dir == "" && e.Folder == place.Folder && e.State == models.PanelOpen {
			found = *e
		}
	}
	return found, b.swept
}

// Listings returns the panels that are open, waiting or offered, or have jobs.
func (b *Manager) Listings() (all []models.PanelListing) {
	b.mu.Lock()
	defer b.mu.Unlock()
	for _, e := range b.entries {
		listing := e.PanelListing
		for _, j := range e.jobs {
			listing.Jobs = append(listing.Jobs, j.summary())
		}
		all = append(all, listing)
	}
	return all
}

func (b *Manager) approved(e entry, place models.PanelPlace) (program.Fingerprint, error) {
	if proc.Alive(e.lender) {
		return e.lent, nil
	}
	return program.Approved(b.Approvals, place.Folder, place.Dir)
}

// Open reads a panel anew and pins its programs. It is open if it is approved
// as it is, and waits for Approve if not. show is for `jig panel open`: the
// screens are asked to show it, and env replaces that of an earlier opening.
func (b *Manager) Open(ctx context.Context, place models.PanelPlace, env []string, show bool) (models.Panel, error) {
	was, swept := b.peek(place)
	if was.env != nil && !show {
		env = was.env
	}
	m, now, err := resolve(ctx, place, env, program.Fingerprint{})
	if err != nil {
		return models.Panel{}, err
	}
	p := describe(m, now)
	if approved, err := b.approved(was, place); err != nil {
		p.Changes = []string{err.Error()} // approving again mends it
	} else if approved.V != 0 {
		p.Changes = approved.Changes(now.Fingerprint)
		p.Approved = p.Changes == nil
	}
	b.change(func() {
		p.Approved = p.Approved && swept == b.swept || len(m.Tools) == 0
		e := b.at(place)
		e.Title, e.State, e.env, e.pinned = m.Title, models.PanelWaiting, append([]string{}, env...), now.Fingerprint
		if p.Approved {
			e.State = models.PanelOpen
		}
		if show {
			e.Asked = time.Now()
		}
	})
	return p, nil
}

// Approve opens a waiting panel, if it still is what the person saw. The caller
// answers for it that app is a person's screen.
func (b *Manager) Approve(ctx context.Context, a models.PanelApproval, app int) error {
	was, _ := b.peek(a.PanelPlace)
	if was.env == nil {
		return errors.New("the panel was closed meanwhile; open it again")
	}
	_, now, err := resolve(ctx, a.PanelPlace, was.env, was.pinned)
	if err != nil {
		return err
	}
	if now.Sum() != a.Seen {
		return errors.New("the panel changed while you were reading, so nothing was allowed; read it again")
	}
	if !a.UntilQuit {
		if err := now.Fingerprint.Approve(b.Approvals); err != nil {
			return err
		}
	}
	b.change(func() {
		e := b.at(a.PanelPlace)
		e.Title, e.State, e.env, e.pinned, e.lender = was.Title, models.PanelOpen, was.env, now.Fingerprint, 0
		if a.UntilQuit {
			e.lent, e.lender = now.Fingerprint, app
		}
		if a.UntilQuit && app != os.Getpid() {
			go b.closeAfter(e, app)
		}
	})
	return nil
}

// closeAfter closes a panel when the app that allowed it until it quits has quit.
func (b *Manager) closeAfter(e *entry, app int) {
	for ; proc.Alive(app); time.Sleep(time.Second) {
		b.mu.Lock()
		lender := e.lender
		b.mu.Unlock()
		if lender != app {
			return
		}
	}
	b.change(func() {
		if e.lender == app {
			e.lender = 0
			e.close("the app that allowed it has quit")
		}
	})
}

// Offer lists a panel for a person to look at, and returns its title. fresh is
// false if it was listed already. Nothing of the agent's environment is kept.
func (b *Manager) Offer(place models.PanelPlace, from string) (title string, fresh bool, err error) {
	m, err := Load(place.Folder)
	if err != nil {
		return "", false, err
	}
	b.change(func() {
		offers := slices.DeleteFunc(slices.Clone(b.entries), func(e *entry) bool { return e.State != models.PanelOffered })
		switch e := b.at(place); {
		case e.State != models.PanelClosed:
		case len(offers) >= maxOffers:
			err = fmt.Errorf("%d panels are on offer already; wait until the user has looked at them", maxOffers)
		default:
			e.Title, e.State, e.From, fresh = m.Title, models.PanelOffered, from, true
		}
	})
	return m.Title, fresh, err
}

// Decline drops an opening or an offer. Jobs that were approved earlier go on.
func (b *Manager) Decline(place models.PanelPlace) { b.change(func() { b.at(place).leave() }) }

// Close closes a panel and stops its jobs. Its approval stands.
func (b *Manager) Close(place models.PanelPlace) {
	b.change(func() { b.at(place).close("its panel was closed") })
}

func (e *entry) leave() {
	e.State, e.From, e.env, e.pinned = models.PanelClosed, "", nil, program.Fingerprint{}
}

func (e *entry) close(why string) {
	for _, j := range e.jobs {
		j.cancel(errors.New("was stopped, because " + why))
	}
	e.jobs = nil
	e.leave()
}

// Forget revokes every approval, closes the panels and stops their jobs.
func (b *Manager) Forget() error {
	err := b.Approvals.Forget()
	b.sweep("its approval was revoked")
	return err
}

// Shut closes every panel, and waits until their jobs have ended.
func (b *Manager) Shut(why string) {
	b.sweep(why)
	b.running.Wait()
}

func (b *Manager) sweep(why string) {
	b.change(func() {
		b.swept++
		for _, e := range b.entries {
			e.lender = 0
			e.close(why)
		}
	})
}
