package watch

import (
	"context"
	"errors"
	"slices"
	"time"

	"jig/models"
)

// longestWait is the longest pause between two tries at a worker that is in use.
const longestWait = 30 * time.Second

// delivery is the state of the deliveries to one worker.
type delivery struct {
	busy bool
	// After each try the next waits longer, until the worker's log has grown.
	tries, events int
	notBefore     time.Time
	// complained is set once the person has been told that a message did not arrive.
	complained bool
}

// deliverDue starts the deliveries that are due, and returns when the next will be.
func (r *Runner) deliverDue(ctx context.Context, now time.Time) time.Time {
	next := now.Add(longestSleep)
	owed := map[string][]models.Watch{}
	for _, e := range r.watches {
		if e.Untold != nil || now.Sub(e.Told) < spacing {
			owed[e.WorkerID] = append(owed[e.WorkerID], e.Watch)
		}
	}
	for id, d := range r.deliveries {
		if owed[id] == nil && !d.busy {
			delete(r.deliveries, id)
		}
	}
	for id, watches := range owed {
		untold, at := pending(watches)
		owner := r.workers[id]
		inherited := slices.ContainsFunc(untold, func(w models.Watch) bool { return succeeds(owner, w) })
		if untold == nil || inherited || !listens(owner) {
			continue
		}
		d := r.deliveries[id]
		if d == nil {
			d = &delivery{}
			r.deliveries[id] = d
		}
		if d.events != owner.Events {
			d.tries, d.events, d.notBefore = 0, owner.Events, time.Time{}
		}
		if at.Before(d.notBefore) {
			at = d.notBefore
		}
		if at.After(now) {
			next = earlier(next, at)
		} else if !d.busy {
			d.busy = true
			r.jobs.Go(func() { r.tell(ctx, d, owner, untold) })
		}
	}
	return next
}

// succeeds reports whether a worker is newer than a watch, and so has only
// reused the name of the worker that the watch was for.
func succeeds(worker models.Worker, w models.Watch) bool { return worker.Created.After(w.Created) }

// listens reports whether a worker may be ready for a message. Some agents
// report nothing before their first prompt, and so seem to be starting.
func listens(w models.Worker) bool {
	return w.TakesPrompts() || w.AgentState == models.Starting && w.Agent != "" || plainProgram(w)
}

// plainProgram reports whether a worker runs no agent. It may be a shell, which
// would run whatever was typed into it.
func plainProgram(w models.Worker) bool { return w.Agent == "" && w.Ungoverned }

func (r *Runner) tell(ctx context.Context, d *delivery, owner models.Worker, untold []models.Watch) {
	var err error
	if plainProgram(owner) {
		err = r.tellPerson(ctx, untold)
	} else {
		err = r.Delegate.Tell(owner.ID)
	}
	complain := false
	r.locked(func() {
		d.busy, d.notBefore = false, r.now().Add(min(time.Second<<min(d.tries, 10), longestWait))
		d.tries++
		if err != nil && !errors.Is(err, ErrNotNow) && !d.complained {
			complain, d.complained = true, true
		}
		for _, w := range untold {
			r.read(w.ID)
		}
	})
	if complain {
		r.Log.Warn("a watch's result did not arrive", "worker", owner.Name, "error", err)
		r.Delegate.Notify(*notification(untold[0], models.NotifyWatchStalled, "has a result that did not reach the agent: "+err.Error()))
	}
	r.poke()
}

func (r *Runner) tellPerson(ctx context.Context, untold []models.Watch) error {
	for _, w := range untold {
		if err := r.Store.mark(ctx, w, nil); err != nil {
			return err
		}
		if w.Status == models.WatchFinished { // they have heard of a pause already
			r.Delegate.Notify(*ended(w))
		}
	}
	return nil
}
