package hosts

import (
	"context"
	"errors"
	"fmt"
	"io"
	"log/slog"
	"maps"
	"reflect"
	"slices"
	"sync"
	"time"

	"jig/engine/sys/link"
	"jig/models"
)

// rereadEvery is how soon a change of the config reaches the links, and the policy the hosts.
const rereadEvery = 5 * time.Second

// Pool is the daemon's links, one to each host. No host can hold up another, or the daemon.
type Pool struct {
	Hosts *Hosts
	Log   *slog.Logger
	// Changed is called after anything in View has changed.
	Changed func()
	// Announce is told of each new request, and Notify of a host's other news.
	Announce func(models.Request)
	Notify   func(models.Notification)

	tracker   *Tracker
	poke      chan struct{}
	mu        sync.Mutex
	followers map[string]*follower
}

// NewPool returns a pool with no links yet.
func (hs *Hosts) NewPool() *Pool {
	return &Pool{Hosts: hs, poke: make(chan struct{}, 1), followers: map[string]*follower{}}
}

// Run keeps a link to each host in the config, until ctx ends.
func (p *Pool) Run(ctx context.Context) {
	var running sync.WaitGroup
	defer running.Wait()
	for ; ctx.Err() == nil; sleep(ctx, rereadEvery, p.poke) {
		if p.reconcile(ctx, &running) {
			p.Changed()
		}
	}
}

func (p *Pool) reconcile(ctx context.Context, running *sync.WaitGroup) (changed bool) {
	entries := p.Hosts.configured()
	p.mu.Lock()
	defer p.mu.Unlock()
	for name, f := range p.followers {
		if !reflect.DeepEqual(f.entry, entries[name]) {
			f.stop()
			delete(p.followers, name)
			changed = true
		}
	}
	for name, entry := range entries {
		if p.followers[name] == nil {
			ctx, stop := context.WithCancel(ctx)
			f := &follower{pool: p, name: name, entry: entry, stop: stop, wake: make(chan struct{}, 1), seen: p.Hosts.recall(name)}
			f.Connected, f.Via, f.Problem = false, Via(entry), ""
			p.followers[name], changed = f, true
			running.Go(func() { f.run(ctx) })
		}
	}
	return changed
}

// View returns the hosts in order, with all their workers and requests.
func (p *Pool) View() (hosts []models.Host, workers []models.Worker, requests []models.Request) {
	p.mu.Lock()
	defer p.mu.Unlock()
	for _, name := range slices.Sorted(maps.Keys(p.followers)) {
		f := p.followers[name]
		f.Workers = len(f.Rows)
		hosts, workers = append(hosts, f.Host), append(workers, f.rows()...)
		for _, r := range f.requests {
			if !f.Connected {
				r.Stale = f.Seen
			}
			requests = append(requests, r)
		}
	}
	return hosts, workers, requests
}

// session is a link, until its context ends.
type session struct {
	*link.Link
	live context.Context
}

// session returns a host's link, and waits if that is being tried for the first time. If it is down, it is tried again soon.
func (p *Pool) session(ctx context.Context, name string) (*session, error) {
	for ; ctx.Err() == nil; sleep(ctx, 20*time.Millisecond, nil) {
		var s *session
		problem, wake := "", p.poke
		p.mu.Lock()
		if f := p.followers[name]; f != nil {
			s, problem, wake = f.session, f.Problem, f.wake
		}
		p.mu.Unlock()
		if s != nil {
			return s, nil
		}
		if _, err := p.Hosts.entry(name); err != nil {
			return nil, err
		}
		select {
		case wake <- struct{}{}:
		default:
		}
		if problem != "" {
			return nil, errors.New(problem)
		}
	}
	return nil, ctx.Err()
}

// Share returns what serves another process with the link to a host.
func (p *Pool) Share(ctx context.Context, name string) (func(context.Context, io.ReadWriteCloser), error) {
	s, err := p.session(ctx, name)
	if err != nil {
		return nil, err
	}
	return func(_ context.Context, stream io.ReadWriteCloser) { s.Share(s.live, stream) }, nil
}

// Preview says what a host's request would do.
func (p *Pool) Preview(ctx context.Context, request string) (preview models.Preview, err error) {
	name, own := models.SplitHost(request)
	s, err := p.session(ctx, name)
	if err != nil {
		return preview, err
	}
	err = s.Call(ctx, "Host.Preview", &preview, own)
	disarm(reflect.ValueOf(&preview))
	return preview, explain(name, err)
}

// answerLife is how long an answer may be on its way.
const answerLife = 5 * time.Second

// Answer settles a host's request. It is sent once, with a deadline by the host's own
// clock. So an answer that a broken link has held up is void by the time that this fails.
func (p *Pool) Answer(ctx context.Context, answer models.Answer) error {
	name, own := models.SplitHost(answer.Request)
	s, err := p.session(ctx, name)
	if err != nil {
		return fmt.Errorf("the answer was not sent: %w", err)
	}
	ctx, cancel := context.WithTimeout(ctx, 3*answerLife)
	defer cancel()
	brief, cancel := context.WithTimeout(ctx, answerLife)
	defer cancel()
	var now time.Time
	if err := s.Call(brief, "Host.Now", &now); err != nil {
		return fmt.Errorf("the answer was not sent, since %s does not answer; give it again once the link is back", name)
	}
	answer.Request = own
	err = s.Call(ctx, "Host.Answer", nil, answer, now.Add(answerLife))
	if errors.Is(err, link.ErrBroken) { // what has left may yet arrive
		sleep(ctx, answerLife, nil)
	}
	return explain(name, err)
}
