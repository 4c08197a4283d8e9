package tunnel

import (
	"cmp"
	"context"
	"errors"
	"sync"
	"time"
)

const defaultIdle = 2 * time.Minute

var errClosed = errors.New("no tunnel was opened, since jig is ending")

// Pool holds a process's tunnels. Its zero value works, and it is safe for concurrent use.
type Pool struct {
	// Idle is how long an unused tunnel is kept, or 0 for two minutes.
	Idle time.Duration
	// Distrust lists folders that an agent can write. An ssh in one is refused.
	Distrust []string

	mu      sync.Mutex
	open    map[Spec]*shared
	closed  bool
	running sync.WaitGroup
}

// shared is a tunnel and those who use it or wait for it.
type shared struct {
	users int
	idle  *time.Timer
	end   context.CancelFunc
	// link and err are set before ready is closed.
	ready chan struct{}
	link  *link
	err   error
}

// Open returns the loopback address of a tunnel that is ready. It stays open
// at least until release is called.
func (p *Pool) Open(ctx context.Context, s Spec) (addr string, release func(), err error) {
	if err := cmp.Or(s.Check(), ctx.Err()); err != nil {
		return "", nil, err
	}
	t, err := p.join(s)
	if err != nil {
		return "", nil, err
	}
	release = sync.OnceFunc(func() { p.leave(s, t) })
	select {
	case <-t.ready:
		err = t.err
	case <-ctx.Done():
		err = ctx.Err()
	}
	if err != nil {
		release()
		return "", nil, err
	}
	return t.link.address, release, nil
}

func (p *Pool) join(s Spec) (*shared, error) {
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.closed {
		return nil, errClosed
	}
	t := p.open[s]
	if t == nil {
		ctx, end := context.WithCancel(context.Background())
		t = &shared{end: end, ready: make(chan struct{})}
		if p.open == nil {
			p.open = map[Spec]*shared{}
		}
		p.open[s] = t
		p.running.Go(func() { p.keep(ctx, s, t) })
	}
	if t.users++; t.idle != nil {
		t.idle.Stop()
	}
	return t, nil
}

// keep runs a tunnel to its end. One that fails or drops is forgotten, so the next use starts another.
func (p *Pool) keep(ctx context.Context, s Spec, t *shared) {
	forget := func() {
		p.mu.Lock()
		defer p.mu.Unlock()
		p.drop(s, t)
	}
	if t.link, t.err = connect(ctx, s, p.Distrust); t.err != nil {
		if ctx.Err() != nil {
			t.err = errClosed
		}
		forget()
		close(t.ready)
		return
	}
	close(t.ready)
	select {
	case <-ctx.Done():
	case <-t.link.ssh.Ended():
	}
	forget()
	t.link.stop()
}

func (p *Pool) drop(s Spec, t *shared) {
	if t.end(); p.open[s] == t {
		delete(p.open, s)
	}
}

func (p *Pool) leave(s Spec, t *shared) {
	p.mu.Lock()
	defer p.mu.Unlock()
	if t.users--; t.users > 0 || p.open[s] != t {
		return
	}
	t.idle = time.AfterFunc(cmp.Or(p.Idle, defaultIdle), func() {
		p.mu.Lock()
		defer p.mu.Unlock()
		if t.users == 0 {
			p.drop(s, t)
		}
	})
}

// Close ends every tunnel, in use or not, and waits until they are gone.
func (p *Pool) Close() {
	p.mu.Lock()
	p.closed = true
	for s, t := range p.open {
		p.drop(s, t)
	}
	p.mu.Unlock()
	p.running.Wait()
}
