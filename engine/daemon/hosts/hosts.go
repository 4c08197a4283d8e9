// Package hosts reaches the jigs on other machines, through the user's own ssh. The
// daemon keeps a link to each, and adds their workers and requests to its own. The parts
// here stand before the engine's, and send a call to wherever its worker runs.
//
// A host is trusted only with its own workers, and can do nothing but answer calls.
// Each id and path that it sends gets its name in front, so none can mean anything here.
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
	"sync/atomic"
	"time"

	"jig/config"
	"jig/engine/memory"
	"jig/engine/sys/ipc"
	"jig/engine/sys/link"
	"jig/engine/sys/store"
	"jig/engine/work"
	"jig/engine/work/land"
	"jig/engine/work/person"
	"jig/models"
)

// callPatience bounds a call that has no reason to take long.
const callPatience = 30 * time.Second

// Hosts calls the jigs on other machines. Only a person may use it.
type Hosts struct {
	Dirs     store.Dirs
	Client   ipc.Client
	Repos    *work.Repos
	Settings *work.Settings
	Lander   *land.Lander
	Tickets  *memory.Tickets
	// Leaning is set in the app. While the daemon's link is down, its many calls then fail at once, and start no ssh.
	Leaning bool

	links sync.Map // of *slot, by name
	// entries are the last that could be read.
	entries atomic.Pointer[map[string]config.Host]
}

type slot struct {
	// turn is held by whoever is connecting.
	turn chan struct{}
	link *link.Link
	// open ends with Close.
	open  context.Context
	close context.CancelFunc
}

// configured keeps the hosts while the config cannot be read, since they must be told that the policy is broken.
func (hs *Hosts) configured() map[string]config.Host {
	cfg := hs.Settings.Of("")
	if last := hs.entries.Load(); last != nil && len(cfg.Hosts) == 0 && cfg.Policy.Broken != nil {
		return *last
	}
	hs.entries.Store(new(cfg.Hosts))
	return cfg.Hosts
}

// Names lists the hosts, in order.
func (hs *Hosts) Names() []string { return slices.Sorted(maps.Keys(hs.configured())) }

func (hs *Hosts) entry(name string) (config.Host, error) {
	entry, known := hs.configured()[name]
	if !known {
		return entry, fmt.Errorf("there is no host %q; `jig hosts list` has them, and `jig hosts add` adds one", name)
	}
	return entry, nil
}

// link returns the daemon's link to a host, or else one of this process's own.
func (hs *Hosts) link(ctx context.Context, name string) (*link.Link, error) {
	fresh := &slot{turn: make(chan struct{}, 1)}
	fresh.open, fresh.close = context.WithCancel(context.Background())
	found, _ := hs.links.LoadOrStore(name, fresh)
	s := found.(*slot)
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	defer context.AfterFunc(s.open, cancel)()
	select {
	case s.turn <- struct{}{}:
		defer func() { <-s.turn }()
	case <-ctx.Done():
		return nil, ctx.Err()
	}
	if s.link != nil && !s.link.Broken() {
		return s.link, nil
	}
	entry, err := hs.entry(name)
	if err := cmp.Or(err, person.Only(hs.Dirs)); err != nil {
		return nil, err
	}
	switch stream, err := hs.Client.Host(ctx, name); {
	case err == nil:
		s.link, err = link.Open(context.WithoutCancel(ctx), stream)
		return s.link, err
	case hs.Leaning && !errors.Is(err, ipc.ErrNoDaemon):
		return nil, err
	}
	c, err := hs.dial(ctx, name, entry)
	if s.link = c.Link; err == nil { // no daemon keeps its policy up to date
		hs.sendPolicies(ctx, s.link, hs.inUse(name, hs.recall(name).Rows))
		_ = hs.withdrawFiles(ctx, s.link, name, entry) // the next spawn reports the same fault
	}
	return s.link, err
}

// Close ends this process's links, and waits for none that is being made.
func (hs *Hosts) Close() {
	for _, found := range hs.links.Range {
		s := found.(*slot)
		s.close()
		if s.turn <- struct{}{}; s.link != nil {
			s.link.Close()
		}
		<-s.turn
	}
}

// Call is link.Link.Call on a host. The result's texts have no escape sequences left.
func (hs *Hosts) Call(ctx context.Context, name, method string, result any, args ...any) error {
	l, err := hs.link(ctx, name)
	if err != nil {
		return err
	}
	err = l.Call(ctx, method, result, args...)
	if _, keepsColours := result.(**models.Screen); result != nil && !keepsColours {
		disarm(reflect.ValueOf(result))
	}
	return explain(name, err)
}

// ask is Call for a method with a result.
func ask[T any](ctx context.Context, hs *Hosts, name, method string, args ...any) (result T, err error) {
	err = hs.Call(ctx, name, method, &result, args...)
	return result, err
}

// askBriefly is ask for a caller that has no context.
func askBriefly[T any](hs *Hosts, name, method string, args ...any) (T, error) {
	ctx, cancel := context.WithTimeout(context.Background(), callPatience)
	defer cancel()
	return ask[T](ctx, hs, name, method, args...)
}

// explain says on which host a call failed, and what to do.
func explain(name string, err error) error {
	refusal, refused := errors.AsType[*link.Refusal](err)
	if refused {
		disarm(reflect.ValueOf(refusal))
		disarm(reflect.ValueOf(refusal.Unwrap()))
	}
	switch {
	case err == nil || errors.Is(err, context.Canceled):
		return err
	case errors.Is(err, link.ErrBroken), errors.Is(err, context.DeadlineExceeded):
		return fmt.Errorf("%s stopped answering before it said how this went (%w); its workers go on, and the list shows how they stand once it is back", name, err)
	case refused && isDiskFull(refusal.Text):
		return diskFull(name)
	}
	return fmt.Errorf("on %s: %w", name, err)
}

func isDiskFull(said string) bool {
	said = strings.ToLower(said)
	return strings.Contains(said, "no space left on device") || strings.Contains(said, "quota exceeded") || strings.Contains(said, "out of diskspace")
}

func diskFull(name string) error {
	return fmt.Errorf("the disk of %s is full; make room there, as with `jig prune`, and try again", name)
}

// each calls do for every host at once, and waits at most patience. It returns what went wrong, in the order of their names.
func each(ctx context.Context, entries map[string]config.Host, patience time.Duration, do func(ctx context.Context, i int, name string) error) []error {
	ctx, cancel := context.WithTimeout(ctx, patience)
	defer cancel()
	problems := make([]error, len(entries))
	var calls sync.WaitGroup
	for i, name := range slices.Sorted(maps.Keys(entries)) {
		calls.Go(func() {
			if problems[i] = do(ctx, i, name); errors.Is(problems[i], context.DeadlineExceeded) {
				problems[i] = fmt.Errorf("%s did not answer within %s; `jig doctor --network` looks further", name, patience)
			}
		})
	}
	calls.Wait()
	return problems
}
