package watch

import (
	"context"
	"errors"
	"log/slog"
	"os"
	"slices"
	"sync"
	"time"

	"jig/models"
)

const (
	// pollsAtOnce is for each kind, so that slow commands hold up no file or port.
	pollsAtOnce = 8
	// longestSleep bounds the timer, which stands still while the machine sleeps.
	longestSleep = 30 * time.Second
	// saveRetry is the wait after a watch could not be saved.
	saveRetry = 30 * time.Second
)

// Delegate is what a Runner acts on.
type Delegate interface {
	// Access judges a poll, and returns the means to make it.
	Access(context.Context, models.Watch, Reach) (Access, error)
	Notify(models.Notification)
	// Exists reports whether a worker that is not among those known is there all the same.
	Exists(workerID string) bool
	// Tell has Store.Deliver called for a worker.
	Tell(workerID string) error
}

// Runner polls the watches, on one timer, and has their results delivered.
type Runner struct {
	Store    *Store
	Kinds    Kinds
	Delegate Delegate
	Log      *slog.Logger
	// Trouble is called with what cannot be read, when that changes.
	Trouble func(string)

	// slept is added to the clock by tests.
	slept time.Duration
	wake  chan struct{}
	jobs  sync.WaitGroup

	mu      sync.Mutex
	watches map[string]*entry
	// polling counts the jobs under way, by kind.
	polling map[string]int
	// trouble is the error of the last readAll, or "" if there was none.
	trouble string
	// workers is nil until they are known.
	workers    map[string]models.Worker
	deliveries map[string]*delivery
	// awake is the end of the last time in which nothing was polled.
	awake, planned time.Time
}

// entry is a watch as last read. While cancel is set, a job is at work on it.
type entry struct {
	models.Watch
	cancel    context.CancelFunc
	notBefore time.Time
}

// Load reads the watches. It must come before any other call, and after Store.Follow.
func (r *Runner) Load() {
	r.wake, r.polling, r.deliveries = make(chan struct{}, 1), map[string]int{}, map[string]*delivery{}
	r.watches, r.awake, r.planned = map[string]*entry{}, r.now(), r.now()
	r.readAll()
}

// now is the wall clock, which runs on while the machine sleeps.
func (r *Runner) now() time.Time { return time.Now().Add(r.slept).UTC() }

// Run works until ctx ends. changes is what Store.Follow gives.
func (r *Runner) Run(ctx context.Context, changes <-chan string) {
	defer r.jobs.Wait()
	timer := time.NewTimer(0)
	defer timer.Stop()
	for {
		select {
		case <-ctx.Done():
			return
		case id := <-changes:
			if !r.notice(id) {
				continue
			}
		case <-r.wake:
		case <-timer.C:
		}
		r.locked(func() { timer.Reset(r.plan(ctx)) })
	}
}

func (r *Runner) locked(do func()) {
	r.mu.Lock()
	defer r.mu.Unlock()
	do()
}

func (r *Runner) poke() {
	select {
	case r.wake <- struct{}{}:
	default:
	}
}

// Know gives the runner the workers as they stand now.
func (r *Runner) Know(workers []models.Worker) {
	byID := make(map[string]models.Worker, len(workers))
	for _, w := range workers {
		byID[w.ID] = w
	}
	r.locked(func() { r.workers = byID })
	r.poke()
}

// Awaits reports whether a worker has a result still to come.
func (r *Runner) Awaits(workerID string) (waits bool) {
	r.locked(func() {
		for _, e := range r.watches {
			waits = waits || e.WorkerID == workerID && (e.Status == models.WatchOpen && r.Kinds.Find(e.Kind) != nil || e.Untold != nil)
		}
	})
	return waits
}

// plan starts all that is due, and returns how long there is nothing to do.
func (r *Runner) plan(ctx context.Context) time.Duration {
	now := r.now()
	if now.Sub(r.planned) > 2*longestSleep {
		r.awake = now
	}
	r.planned = now
	var due []*entry
	next := now.Add(longestSleep)
	for _, e := range r.watches {
		if e.cancel != nil || now.Before(e.notBefore) || r.tend(ctx, e, now) {
			continue
		}
		if at := e.due(); at.IsZero() {
			continue
		} else if at.After(now) {
			next = earlier(next, at)
		} else if r.polling[e.Kind] < pollsAtOnce {
			due = append(due, e)
		}
	}
	slices.SortFunc(due, func(a, b *entry) int { return a.due().Compare(b.due()) })
	for _, e := range due {
		if w, awake := e.Watch, r.awake; r.polling[e.Kind] < pollsAtOnce && r.Kinds.Find(e.Kind) != nil {
			r.work(ctx, e, func(ctx context.Context) error { return r.poll(ctx, w, awake) })
		}
	}
	return earlier(next, r.deliverDue(ctx, now)).Sub(now)
}

// due is the time of the next poll, if there is one. Even a paused watch has a last.
func (e *entry) due() time.Time {
	switch e.Status {
	case models.WatchOpen:
		return earlier(e.Next, e.Deadline)
	case models.WatchPaused:
		return e.Deadline
	}
	return time.Time{}
}

func earlier(a, b time.Time) time.Time {
	if b.Before(a) {
		return b
	}
	return a
}

// tend deletes an old watch, stops one whose worker is gone, and resumes one whose
// worker was restarted. It reports whether it started any of those.
func (r *Runner) tend(ctx context.Context, e *entry, now time.Time) bool {
	if e.Status == models.WatchFinished && now.Sub(e.Halted) > keptFor {
		file := r.Store.file(e.ID)
		r.work(ctx, e, func(context.Context) error { return os.Remove(file) })
		return true
	}
	if e.WorkerID == "" || r.workers == nil || e.Status == models.WatchFinished && e.Untold == nil {
		return false
	}
	var edit func(*models.Watch)
	switch owner, known := r.workers[e.WorkerID]; {
	case !known && !r.Delegate.Exists(e.WorkerID), succeeds(owner, e.Watch):
		edit = func(w *models.Watch) {
			if w.Status != models.WatchFinished {
				finish(w, now, models.WatchStopped)
				w.Summary = "Its worker was removed."
			}
			w.Untold = nil
		}
	case e.Status == models.WatchPaused && owner.Began.After(e.Halted):
		edit = func(w *models.Watch) {
			if w.Status == models.WatchPaused {
				resume(w, now)
			}
		}
	default:
		return false
	}
	id := e.ID
	r.work(ctx, e, func(ctx context.Context) error {
		return r.Store.change(ctx, id, func(w *models.Watch) error { edit(w); return nil })
	})
	return true
}

// work runs a job on a watch beside the loop, and then reads the watch again.
func (r *Runner) work(ctx context.Context, e *entry, job func(context.Context) error) {
	id, kind := e.ID, e.Kind
	ctx, e.cancel = context.WithCancel(ctx)
	r.polling[kind]++
	r.jobs.Go(func() {
		err := job(ctx)
		r.locked(func() {
			if err != nil && ctx.Err() == nil && !errors.Is(err, errOvertaken) && !errors.Is(err, ErrUnknown) {
				r.Log.Error("a watch cannot be saved", "watch", id, "error", err)
				e.notBefore = r.now().Add(saveRetry)
			}
			e.cancel()
			e.cancel = nil
			r.polling[kind]--
			r.read(id)
		})
		r.poke()
	})
}
