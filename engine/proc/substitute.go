package proc

import (
	"context"
	"os"
	"os/signal"
	"syscall"
	"time"
)

// Streams are the files that a program reads and writes. Nil is the null device.
type Streams struct{ In, Out, Err *os.File }

// Substitute runs c as if it were this process: in the same process group,
// with the signals that this one is sent. When ctx ends it is told to stop, and
// killed if it does not. It returns the exit code.
func Substitute(ctx context.Context, c Cmd, s Streams) (int, error) {
	cmd, err := c.command(ctx)
	if err != nil {
		return 0, err
	}
	cmd.Cancel, cmd.WaitDelay = func() error { return cmd.Process.Signal(syscall.SIGTERM) }, 5*time.Second
	p := &Process{cmd}
	signals := make(chan os.Signal, 1)
	signal.Notify(signals, syscall.SIGINT, syscall.SIGTERM, syscall.SIGHUP)
	defer close(signals)
	defer signal.Stop(signals)
	if err := p.startOn(s); err != nil {
		return 0, err
	}
	go func() {
		for sig := range signals {
			_ = cmd.Process.Signal(sig)
		}
	}()
	return p.Wait(), nil
}

// Leave starts c on the given streams, to go on after this process has ended.
func Leave(c Cmd, s Streams) error {
	cmd, err := c.command(context.Background())
	if err != nil {
		return err
	}
	cmd.SysProcAttr = &syscall.SysProcAttr{Setsid: true}
	return (&Process{cmd}).startOn(s)
}

func (p *Process) startOn(s Streams) error {
	if s.In != nil {
		p.cmd.Stdin = s.In
	}
	if s.Out != nil {
		p.cmd.Stdout = s.Out
	}
	if s.Err != nil {
		p.cmd.Stderr = s.Err
	}
	return p.cmd.Start()
}
