package sandbox

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/signal"
	"path/filepath"
	"slices"
	"sync"
	"syscall"

	"jig/config"
	"jig/engine/proc"
	"jig/engine/sandbox/proxy"
)

// confined is a program that has been started in its sandbox.
type confined struct {
	// group is its process group, and its own id.
	group int
	// wait fails if the sandbox could not be set up, and so nothing ran.
	wait func() (code int, err error)
}

func (c confined) signal(sig syscall.Signal) {
	// For a moment after its start it leads no group.
	if c.group > 1 && syscall.Kill(-c.group, sig) != nil {
		_ = syscall.Kill(c.group, sig)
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
func Run(ctx context.Context, s Spec, c Command) (Outcome, error) {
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
	running, stop := context.WithCancel(ctx)
	var searches sync.WaitGroup
	defer searches.Wait()
	defer stop()

	// First, so that this command does not take another's doings for the way things were.
	notes := s.Settle(ctx)
	l := s.plan(c.Env)
	unhidden, err := l.hideProject(running, searches.Go)
	if err != nil {
		return Outcome{Notes: notes}, err
	}
	before, err := l.settle().record()
	if err != nil {
		return Outcome{Notes: notes}, err
	}
	gateway := proxy.New(running, s.Config.Network, s.Ask)
	code, err := l.run(running, c, gateway)
	stop()
	return Outcome{code, slices.Concat(notes, unhidden, before.finish(context.WithoutCancel(ctx), l.Spec), gateway.Refusals())}, err
}

func (l *layout) run(ctx context.Context, c Command, gateway *proxy.Proxy) (int, error) {
	if err := ctx.Err(); err != nil {
		return 0, err
	}
	tether, err := proc.NewTether()
	if err != nil {
		return 0, err
	}
	defer tether.Release()
	c.Env = l.environ(c.Env)
	program, err := l.start(c, gateway)
	if err != nil {
		return 0, err
	}
	tether.Hold(program.group)
	var code int
	done := make(chan struct{})
	go func() {
		defer close(done)
		code, err = program.wait()
	}()
	for {
		select {
		case <-done:
			return code, err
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

// Probe starts an empty sandbox, and returns the name of what provides it. The
// error says how to get one.
func Probe(ctx context.Context) (name string, err error) {
	home, _ := os.UserHomeDir()
	argv, err := Spec{Home: home, Temp: os.TempDir()}.emptySandbox()
	if err != nil {
		return "", err
	}
	restricted(func() { _, err = proc.Run(ctx, proc.Cmd{Argv: append(argv, "/bin/sh", "-c", ":"), Dir: "/"}) })
	if err != nil {
		return "", fmt.Errorf("%s cannot start (%w); %s", provider, err, startFix)
	}
	return provider, nil
}

// trusted finds a program to run outside the sandbox, on PATH or in more
// folders. It returns the real path of the first that no command could have written.
func (s Spec) trusted(name string, more ...string) (string, error) {
	open := slices.Concat([]string{s.Home, s.Temp, "/tmp", "/var/tmp", "/dev/shm", s.GitDir}, s.trees(), s.Writable, s.expand(s.Config.Share))
	open = slices.DeleteFunc(open, func(dir string) bool { return !filepath.IsAbs(dir) || dir == "/" })
	failure, seen := fmt.Errorf("%s: %w", name, proc.ErrNotFound), disk{}
	for _, dir := range slices.Concat(filepath.SplitList(os.Getenv("PATH")), more) {
		p := seen.find(filepath.Join(dir, name))
		// A link could lead to any program at all.
		if p.absent || p.dir || filepath.Base(p.path) != name {
			continue
		}
		if !slices.ContainsFunc(open, func(dir string) bool { return within(p.path, seen.find(dir).path) }) {
			return p.path, nil
		}
		failure = fmt.Errorf("%s is where an agent can change it", p.path)
	}
	return "", failure
}

func sortedSet(items []string) []string {
	slices.Sort(items)
	return slices.Compact(items)
}
