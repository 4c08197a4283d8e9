package hosts

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"reflect"
	"slices"
	"strings"
	"sync"
	"time"

	"jig/config"
	"jig/engine/daemon/hosting"
	"jig/engine/sys/chars"
	"jig/engine/sys/link"
	"jig/engine/sys/store"
	"jig/models"
)

// What one host may have this machine hold, and tell.
const (
	mostWorkers, mostRequests = 1000, 500
	mostBytes                 = 32 << 20
	newsPerMinute             = 60
	// updateRest keeps a host that floods the link from taking a core.
	updateRest = 5 * time.Millisecond
)

// A link is tried again ever more slowly. A refused login is tried seldom, since servers ban an address that repeats one.
const (
	firstWait, longestWait = 250 * time.Millisecond, 30 * time.Second
	refusedWait            = 5 * time.Minute
	// soonest is how soon after a failure a person's call may bring the next try on.
	soonest = 2 * time.Second
)

// follower keeps the link to one host.
type follower struct {
	pool  *Pool
	name  string
	entry config.Host
	stop  func()
	wake  chan struct{}
	// news counts the notifications since newsFrom.
	news     int
	newsFrom time.Time

	// The pool's lock guards these.
	seen
	requests []models.Request
	session  *session
}

func (f *follower) run(ctx context.Context) {
	for wait := firstWait; ctx.Err() == nil; wait = min(2*wait, longestWait) {
		began := time.Now()
		err := f.follow(ctx)
		f.change(func() {
			if f.Connected {
				f.Seen = time.Now()
			}
			if f.Connected, f.session = false, nil; ctx.Err() == nil && f.Problem != err.Error() {
				f.Problem = err.Error()
				f.pool.Log.Warn("a host is out of reach", "host", f.name, "error", err)
			}
		})
		if f.Seen.After(began) && time.Since(began) > soonest {
			wait = firstWait
		}
		pause, early := wait, soonest
		if refused, is := errors.AsType[*dialError](err); is && refused.lasting {
			pause, early = refusedWait, longestWait
		}
		sleep(ctx, min(pause, early), nil)
		sleep(ctx, pause-early, f.wake)
	}
}

func sleep(ctx context.Context, d time.Duration, wake <-chan struct{}) {
	select {
	case <-time.After(d):
	case <-wake:
	case <-ctx.Done():
	}
}

// change applies a change to what is known of the host, and passes it on.
func (f *follower) change(apply func()) {
	f.pool.mu.Lock()
	apply()
	s := f.seen
	f.pool.mu.Unlock()
	f.pool.Changed()
	if _, err := f.pool.Hosts.entry(f.name); err == nil { // else it has been removed, with its folder
		f.pool.Hosts.remember(s)
	}
}

// follow holds one link until it breaks, and says why it did.
func (f *follower) follow(ctx context.Context) error {
	c, err := f.pool.Hosts.dial(ctx, f.name, f.entry)
	if err != nil {
		return err
	}
	defer c.Close()
	var chores sync.WaitGroup
	defer chores.Wait()
	ctx, fail := context.WithCancelCause(ctx)
	defer fail(nil)
	s, held := &session{c.Link, ctx}, holding{workers: map[string]models.Worker{}, sizes: map[string]int{}}
	chores.Go(func() { f.keepPolicy(s) })
	chores.Go(func() { f.keepLandings(s) })
	chores.Go(func() { f.keepTicketsAndWatches(s) })
	chores.Go(func() { f.keepRadar(s) })
	err = c.Call(ctx, "Host.Follow", nil, func(u hosting.Update) {
		if err := f.take(s, &held, u); err != nil {
			fail(err)
		}
		time.Sleep(updateRest)
	})
	if errors.Is(err, link.ErrBroken) || err == nil {
		return fmt.Errorf("the link to %s broke; its workers go on, and jig keeps trying", f.name)
	}
	return explain(f.name, cmp.Or(context.Cause(ctx), err))
}

// holding is what one link has said so far, in the host's own terms.
type holding struct {
	workers  map[string]models.Worker
	requests []models.Request
	// sizes has the bytes of each worker, and requestSize those of all requests.
	sizes       map[string]int
	requestSize int
	skew        *time.Duration
}

func (h *holding) apply(u hosting.Update) error {
	if h.skew == nil { // a later update may have been held up
		h.skew = new(time.Since(u.Now).Truncate(2 * time.Second))
	}
	for _, id := range u.Gone {
		delete(h.workers, id)
		delete(h.sizes, id)
	}
	for _, w := range u.Workers {
		h.workers[w.ID], h.sizes[w.ID] = w, len(store.Marshal(w))
	}
	if u.Requests != nil {
		h.requests, h.requestSize = *u.Requests, len(store.Marshal(u.Requests))
	}
	total := h.requestSize
	for _, size := range h.sizes {
		total += size
	}
	if len(h.workers) > mostWorkers || len(h.requests) > mostRequests || total > mostBytes {
		return fmt.Errorf("it reports over %d workers, %d requests or %d MiB; remove some there", mostWorkers, mostRequests, mostBytes>>20)
	}
	return nil
}

func (f *follower) take(s *session, held *holding, u hosting.Update) error {
	disarm(reflect.ValueOf(&u))
	if err := held.apply(u); err != nil {
		return err
	}
	r := f.pool.Hosts.renamer(f.name)
	r.skew = *held.skew
	var requests, fresh []models.Request
	for _, theirs := range held.requests {
		if ours, ok := r.request(theirs); ok {
			requests = append(requests, ours)
			if !slices.ContainsFunc(f.requests, func(known models.Request) bool { return known.ID == ours.ID }) {
				fresh = append(fresh, ours)
			}
		}
	}
	rows := r.workers(slices.Collect(maps.Values(held.workers)))
	f.change(func() {
		if !f.Connected {
			f.pool.Log.Info("connected", "host", f.name)
		}
		f.Rows, f.requests, f.session = rows, requests, s
		f.Connected, f.Seen, f.Problem = true, time.Now(), chars.Clip(u.Trouble, 300)
	})
	f.tell(fresh, u.News)
	return nil
}

// tell passes a host's news on to the person's own targets.
func (f *follower) tell(requests []models.Request, news []models.Notification) {
	for _, request := range requests {
		if f.mayTell() {
			f.pool.Announce(request)
		}
	}
	for _, n := range news {
		if n.Event != models.NotifyRequest && n.Event != models.NotifyPanel && slices.Contains(models.NotifyEvents(), n.Event) && f.mayTell() {
			n.Repo, n.Worker, n.Text = chars.Clip(n.Repo, 100), models.OnHost(f.name, chars.Clip(cmp.Or(n.Worker, "jig"), 100)), chars.Clip(n.Text, 1000)
			if !strings.HasPrefix(n.URL, "https://") || len(n.URL) > 2000 {
				n.URL = ""
			}
			f.pool.Notify(n)
		}
	}
}

func (f *follower) mayTell() bool {
	if time.Since(f.newsFrom) > time.Minute {
		f.news, f.newsFrom = 0, time.Now()
	}
	f.news++
	return f.news <= newsPerMinute
}
