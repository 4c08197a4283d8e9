package proc

import (
	"context"
	"fmt"
	"os"
	"os/exec"
	"os/signal"
	"syscall"
	"time"
)

// The functions in this file start programs on files that the caller has, so
// Cmd's Timeout, Limit and streams do not apply.

// Streams are the files that a program reads and writes. Nil is the null device.
type Streams struct{ In, Out, Err *os.File }

// OnStreams starts c in this process's group.
func OnStreams(c Cmd, s Streams) (*Process, error) { return c.start((*exec.Cmd).Start, s, nil) }

// Attach starts c in a session of its own, so it has no controlling terminal
// and can outlive this process. extra become its descriptors from 3 up.
func Attach(c Cmd, s Streams, extra ...*os.File) (*Process, error) {
	return c.start((*exec.Cmd).Start, s, &syscall.SysProcAttr{Setsid: true}, extra...)
}

// Substitute runs c as if it were this process: in the same process group,
// with the signals that this one is sent. When ctx ends it is told to stop, and
// killed if it does not. It returns the exit code.
func Substitute(ctx context.Context, c Cmd, s Streams) (int, error) {
	if err := ctx.Err(); err != nil {
		return 0, err
	}
	signals := make(chan os.Signal, 1)
	signal.Notify(signals, syscall.SIGINT, syscall.SIGTERM, syscall.SIGHUP)
	defer signal.Stop(signals)
	p, err := OnStreams(c, s)
	if err != nil {
		return 0, err
	}
	ended := make(chan int)
	go func() { ended <- p.Wait() }()
	var patience <-chan time.Time
	for stop := ctx.Done(); ; {
		select {
		case code := <-ended:
			return code, nil
		case sig := <-signals:
			_ = Signal(p.Pid(), sig.(syscall.Signal))
		case <-stop:
			_ = Signal(p.Pid(), syscall.SIGTERM)
			stop, patience = nil, time.After(5*time.Second)
		case <-patience:
			_ = Signal(p.Pid(), syscall.SIGKILL)
		}
	}
}

func (c Cmd) start(how func(*exec.Cmd) error, s Streams, attr *syscall.SysProcAttr, extra ...*os.File) (*Process, error) {
	cmd, err := c.command(context.Background())
	if err != nil {
		return nil, err
	}
	// A nil file in an interface would close the stream.
	if s.In != nil {
		cmd.Stdin = s.In
	}
	if s.Out != nil {
		cmd.Stdout = s.Out
	}
	if s.Err != nil {
		cmd.Stderr = s.Err
	}
	cmd.SysProcAttr, cmd.ExtraFiles = attr, extra
	if err := how(cmd); err != nil {
		return nil, fmt.Errorf("start %s: %w", c.Argv[0], err)
	}
	return &Process{cmd}, nil
}
