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
	// generation counts the calls of Forget and Shut, so that a job or an opening
	// that was checked before one of them is refused after it.
	generation int
	running    sync.WaitGroup
}

type entry struct {
	models.PanelListing
	// env and pinned are from the opening, while the panel is waiting or open.
	env    []string
	pinned program.Fingerprint
	// untilQuit is approved for as long as the process with the pid approver lives.
	untilQuit program.Fingerprint
	approver  int
	jobs      []*job
}

// change runs edit under the lock, and drops the entries that hold nothing.
func (m *Manager) change(edit func()) {
	m.mu.Lock()
	edit()
	m.entries = slices.DeleteFunc(m.entries, func(e *entry) bool { return e.State == models.PanelClosed && e.jobs == nil && e.approver == 0 })
	m.mu.Unlock()
	if m.Changed != nil {
		m.Changed()
	}
}

// at returns a place's entry, which it makes if need be. It is for use in change.
func (m *Manager) at(place models.PanelPlace) *entry {
	i := slices.IndexFunc(m.entries, func(e *entry) bool { return e.PanelPlace == place })
	if i < 0 {
		i, m.entries = len(m.entries), append(m.entries, &entry{PanelListing: models.PanelListing{PanelPlace: place, State: models.PanelClosed}})
	}
	return m.entries[i]
}

// peek returns a copy of a place's entry. With no Dir, any open one will do.
func (m *Manager) peek(place models.PanelPlace) (found entry, generation int) {
	m.mu.Lock()
	defer m.mu.Unlock()
	for _, e := range m.entries {
		if e.PanelPlace == place || place.Dir == "" && e.Folder == place.Folder && e.State == models.PanelOpen {
			found = *e
		}
	}
	return found, m.generation
}

// Listings returns the panels that are open, waiting or offered, or have jobs.
func (m *Manager) Listings() (all []models.PanelListing) {
	m.mu.Lock()
	defer m.mu.Unlock()
	for _, e := range m.entries {
		listing := e.PanelListing
		for _, j := range e.jobs {
			listing.Jobs = append(listing.Jobs, j.summary())
		}
		all = append(all, listing)
	}
	return all
}

func (m *Manager) approved(e entry, place models.PanelPlace) (program.Fingerprint, error) {
	if proc.Alive(e.approver) {
		return e.untilQuit, nil
	}
	return program.Approved(m.Approvals, place.Folder, place.Dir)
}

// Open reads a panel anew and pins its programs. It is open if it is approved
// as it is, and waits for Approve if not. show is for `jig panel open`: the
// screens are asked to show it, and env replaces that of an earlier opening.
func (m *Manager) Open(ctx context.Context, place models.PanelPlace, env []string, show bool) (models.Panel, error) {
	was, generation := m.peek(place)
	if was.env != nil && !show {
		env = was.env
	}
	manifest, now, err := resolve(ctx, place, env, program.Fingerprint{})
	if err != nil {
		return models.Panel{}, err
	}
	p := describe(manifest, now)
	if approved, err := m.approved(was, place); err != nil {
		p.Changes = []string{err.Error()} // approving again mends it
	} else if approved.V != 0 {
		p.Changes = approved.Changes(now.Fingerprint)
		p.Approved = p.Changes == nil
	}
	m.change(func() {
		p.Approved = p.Approved && generation == m.generation || len(manifest.Tools) == 0
		e := m.at(place)
		e.Title, e.State, e.env, e.pinned = manifest.Title, models.PanelWaiting, append([]string{}, env...), now.Fingerprint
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
// must have checked that the process app is a person's screen.
func (m *Manager) Approve(ctx context.Context, a models.PanelApproval, app int) error {
	was, _ := m.peek(a.PanelPlace)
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
		if err := now.Approve(m.Approvals); err != nil {
			return err
		}
	}
	m.change(func() {
		e := m.at(a.PanelPlace)
		e.Title, e.State, e.env, e.pinned, e.approver = was.Title, models.PanelOpen, was.env, now.Fingerprint, 0
		if a.UntilQuit {
			e.untilQuit, e.approver = now.Fingerprint, app
		}
		if a.UntilQuit && app != os.Getpid() {
			go m.closeAfter(e, app)
		}
	})
	return nil
}

// closeAfter closes a panel when the app that allowed it until it quits has quit.
func (m *Manager) closeAfter(e *entry, app int) {
	for ; proc.Alive(app); time.Sleep(time.Second) {
		m.mu.Lock()
		approver := e.approver
		m.mu.Unlock()
		if approver != app {
			return
		}
	}
	m.change(func() {
		if e.approver == app {
			e.approver = 0
			e.close("the app that allowed it has quit")
		}
	})
}

// Offer lists a panel for a person to look at, and returns its title. fresh is
// false if it was listed already. Nothing of the agent's environment is kept.
func (m *Manager) Offer(place models.PanelPlace, from string) (title string, fresh bool, err error) {
	manifest, err := Load(place.Folder)
	if err != nil {
		return "", false, err
	}
	m.change(func() {
		offers := slices.DeleteFunc(slices.Clone(m.entries), func(e *entry) bool { return e.State != models.PanelOffered })
		switch e := m.at(place); {
		case e.State != models.PanelClosed:
		case len(offers) >= maxOffers:
			err = fmt.Errorf("%d panels are on offer already; wait until the user has looked at them", maxOffers)
		default:
			e.Title, e.State, e.From, fresh = manifest.Title, models.PanelOffered, from, true
		}
	})
	return manifest.Title, fresh, err
}

// Decline drops an opening or an offer. Jobs that were approved earlier go on.
func (m *Manager) Decline(place models.PanelPlace) { m.change(func() { m.at(place).reset() }) }

// Close closes a panel and stops its jobs. Its approval stands.
func (m *Manager) Close(place models.PanelPlace) {
	m.change(func() { m.at(place).close("its panel was closed") })
}

func (e *entry) reset() {
	e.State, e.From, e.env, e.pinned = models.PanelClosed, "", nil, program.Fingerprint{}
}

func (e *entry) close(why string) {
	for _, j := range e.jobs {
		j.cancel(errors.New("was stopped, because " + why))
	}
	e.jobs = nil
	e.reset()
}

// Forget revokes every approval, closes the panels and stops their jobs.
func (m *Manager) Forget() error {
	err := m.Approvals.Forget()
	m.closeAll("its approval was revoked")
	return err
}

// Shut closes every panel, and waits until their jobs have ended.
func (m *Manager) Shut(why string) {
	m.closeAll(why)
	m.running.Wait()
}

func (m *Manager) closeAll(why string) {
	m.change(func() {
		m.generation++
		for _, e := range m.entries {
			e.approver = 0
			e.close(why)
		}
	})
}
