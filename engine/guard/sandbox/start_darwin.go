package sandbox

import (
	"context"
	"errors"
	"net"
	"slices"

	"jig/engine/guard/sandbox/proxy"
	"jig/engine/sys/proc"
)

const (
	provider     = "Seatbelt"
	startFix     = "run jig outside any other sandbox, since Seatbelt does not nest"
	sandboxExec  = "/usr/bin/sandbox-exec"
	guardsAbsent = true
)

func (Spec) emptySandbox() ([]string, error) {
	return []string{sandboxExec, "-p", seatbeltBase + seatbeltKeychain + seatbeltLoopback, "--"}, nil
}

func restricted(start func()) { start() }

func (l *layout) start(_ context.Context, c Command, gateway *proxy.Proxy, _ *witnessed) (confined, error) {
	if l.needsProxy() {
		listener, err := net.Listen("tcp", "127.0.0.1:0")
		if err != nil {
			return confined{}, err
		}
		go gateway.Serve(listener)
		c.Env = throughProxy(c.Env, listener.Addr().String(), l.Self)
	}
	c.Env = l.seatbeltEnv(c.Env)
	argv := slices.Concat(c.Around, []string{sandboxExec}, l.seatbelt(), []string{"--"}, c.Argv)
	process, err := proc.Attach(proc.Cmd{Argv: argv, Dir: c.Dir, Env: c.Env}, proc.Streams{In: c.Stdin, Out: c.Stdout, Err: c.Stderr})
	if err != nil {
		return confined{}, err
	}
	return confined{process.Pid(), func() (int, error) { return process.Wait(), nil }}, nil
}

// addCopies does nothing, since Seatbelt cannot put one file in another's place.
func (*layout) addCopies() {}

// witnessed does nothing here. Seatbelt guards an absent path itself, and macOS does not say who changes git's config.
type witnessed struct{ *referee }

func (*witnessed) insure()         {}
func (*witnessed) close() []string { return nil }

func inherit(_, _ string) error { return errors.ErrUnsupported }
