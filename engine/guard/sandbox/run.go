package sandbox

import (
	"cmp"
	"context"
	"errors"
	"os"
	"os/signal"
	"path/filepath"
	"slices"
	"sync"
	"syscall"
	"time"

	"jig/config"
	"jig/engine/guard/sandbox/proxy"
	"jig/engine/sys/fspath"
	"jig/engine/sys/proc"
)

var (
	errNotStarted = errors.New(provider + " could not start the command, and printed why; if it keeps failing, see `jig docs sandbox`")
	errMoved      = errors.New("protected files keep being replaced as it starts; run the command again")
)

// yieldAfter is how long a command runs before it gives way to the screen and the hooks.
const yieldAfter = 250 * time.Millisecond

// confined is a program that has been started in its sandbox.
type confined struct {
	// group is its process group, and its own id.
	group int
	// wait fails if the sandbox could not be set up, and so nothing ran.
	wait func() (code int, err error)
}

func (c confined) signal(sig syscall.Signal) {
	// For a moment after its start it leads no group.
	if proc.SignalGroup(c.group, sig) != nil {
		_ = proc.Signal(c.group, sig)
	}
}

func (s Spec) confinesNetwork() bool {
	return s.Config.Network.Mode != "" && s.Config.Network.Mode != config.NetworkOpen
}

func (s Spec) needsProxy() bool {
	return s.confinesNetwork() && (s.Config.Network.Mode != config.NetworkOff || len(s.Config.Network.Localhost) > 0)
}

// Run runs c confined, and returns when it exits; what it left in the
// background lives on, still confined. Signals that would end this process go
// to c instead, and c is killed when ctx ends or this process dies. After an
// error other than ctx's, c has not run.
func Run(ctx context.Context, s Spec, c Command) (out Outcome, err error) {
	if len(c.Argv) == 0 || !filepath.IsAbs(s.Home) || !filepath.IsAbs(s.Scratch) {
		return Outcome{}, errors.New("the sandbox needs a program, and absolute paths for home and its own folder")
	}
	if c.Signals == nil {
		own := make(chan os.Signal, 4)
		signal.Notify(own, syscall.SIGINT, syscall.SIGTERM, syscall.SIGHUP, syscall.SIGQUIT, syscall.SIGWINCH)
		defer signal.Stop(own)
		c.Signals = own
	}
	if err := os.MkdirAll(filepath.Join(s.Scratch, quarantineDir), 0o700); err != nil {
		return Outcome{}, err
	}
	const tries = 3
	for try := 1; ; try++ {
		last, err := s.attempt(ctx, c)
		out = Outcome{last.Code, append(out.Notes, last.Notes...)}
		if !errors.Is(err, errMoved) || try == tries {
			return out, err
		}
		out.Notes = append(out.Notes, "The sandbox started again, since a file was replaced just then. Ignore the line from bwrap.")
	}
}

func (s Spec) attempt(ctx context.Context, c Command) (Outcome, error) {
	running, stop := context.WithCancel(ctx)
	var searches sync.WaitGroup
	defer searches.Wait()
	defer stop()

	// Sweep first, so that another command's changes do not enter this one's baseline.
	notes := s.SweepRepository(ctx)
	defer s.reserve(ctx, c.Env)()
	l := s.plan(c.Env)
	unhidden, err := l.hideProject(running, searches.Go)
	if err != nil {
		return Outcome{Notes: notes}, err
	}
	if l.before, err = l.normalize().record(); err != nil {
		return Outcome{Notes: notes}, err
	}
	gateway := proxy.New(running, s.Config.Network, s.Ask)
	l.addCopies()
	defer l.refreshIndex(running, c.Env, gateway)()
	code, err := l.run(running, c, gateway)
	if errors.Is(err, errNotStarted) && l.movedSince(l.before.began) {
		err = errMoved
	}
	stop()
	if c.Seen {
		l.acceptNew(l.unmade())
	}
	dropped, failed := l.dropDrafts(context.WithoutCancel(ctx))
	if failed {
		code = cmp.Or(code, 1)
	}
	return Outcome{code, slices.Concat(notes, unhidden, l.notes, dropped, l.before.finish(context.WithoutCancel(ctx), l.Spec), gateway.Refusals())}, err
}

// movedSince reports whether something to mount on has gone or been replaced,
// as when a person's editor saves it.
func (l *layout) movedSince(began time.Time) bool {
	return slices.ContainsFunc(l.rules, func(r rule) bool {
		at := changedAt(r.path)
		return r.draft != "" && !fspath.Exists(r.draft) || !r.absent && (at.IsZero() || !r.dir && !at.Before(began))
	})
}

// unmade lists what a login may make for the first time: the revealed paths that were absent.
func (l *layout) unmade() (paths []string) {
	for _, path := range l.Reveal {
		if p := l.disk.find(path); p.absent {
			paths = append(paths, p.path)
		}
	}
	return paths
}

func (l *layout) run(ctx context.Context, c Command, gateway *proxy.Proxy) (int, error) {
	if err := ctx.Err(); err != nil {
		return 0, err
	}
	c.Env = l.Environ(c.Env)
	w := &witnessed{referee: newReferee(l.Spec, l.before)}
	defer func() { l.notes = append(l.notes, w.close()...) }()
	program, err := l.start(ctx, c, gateway, w)
	if err != nil {
		return 0, err
	}
	if program.group > 1 {
		release, err := proc.Tether(program.group)
		if err != nil {
			program.signal(syscall.SIGKILL)
			_, _ = program.wait()
			return 0, err
		}
		defer release()
	}
	w.insure()
	var code int
	done := make(chan struct{})
	go func() {
		defer close(done)
		code, err = program.wait()
	}()
	lasting := time.NewTicker(yieldAfter)
	defer lasting.Stop()
	for {
		select {
		case <-done:
			return code, err
		case <-lasting.C:
			if proc.YieldSession(program.group) {
				lasting.Stop()
			}
		case <-ctx.Done():
			program.signal(syscall.SIGKILL)
			<-done
			return code, ctx.Err()
		case sig, open := <-c.Signals:
			if number, ok := sig.(syscall.Signal); ok {
				program.signal(number)
			} else if !open {
				c.Signals = nil
			}
		}
	}
}

func sortedSet(items []string) []string {
	slices.Sort(items)
	return slices.Compact(items)
}
