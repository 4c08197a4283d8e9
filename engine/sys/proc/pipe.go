package proc

import (
	"context"
	"errors"
	"io"
	"os"
	"syscall"
	"time"
)

// Piped is a running program that this process talks to. It has a process
// group of its own, which ends when the program does.
type Piped struct {
	In io.WriteCloser
	// Out and Err must both be read to their end, and closed.
	Out, Err io.ReadCloser

	pid   int
	code  int
	ended chan struct{}
}

// Pipe starts c with a pipe on each stream. It lasts until it ends or is
// stopped, so Cmd's Timeout, Limit and streams do not apply. On Linux it also
// dies if this process is killed.
func Pipe(c Cmd) (*Piped, error) {
	process, ours, err := c.startPiped(&syscall.SysProcAttr{Setpgid: !c.NoTerminal, Setsid: c.NoTerminal})
	if err != nil {
		return nil, err
	}
	p := &Piped{In: ours.In, Out: ours.Out, Err: ours.Err, pid: process.Pid(), ended: make(chan struct{})}
	go func() {
		p.code = process.Wait()
		_ = SignalGroup(p.pid, syscall.SIGKILL)
		_ = ours.In.Close()
		close(p.ended)
	}()
	return p, nil
}

// startPiped starts c with a pipe on each stream, and returns this process's ends of them.
func (c Cmd) startPiped(attr *syscall.SysProcAttr) (process *Process, ours Streams, err error) {
	// Wait would close the pipes that exec makes before they are read to the end.
	stdin, in, err0 := os.Pipe()
	out, stdout, err1 := os.Pipe()
	errs, stderr, err2 := os.Pipe()
	defer closeAll(stdin, stdout, stderr)
	err = errors.Join(err0, err1, err2)
	if err == nil {
		process, err = c.start(startDependent, Streams{stdin, stdout, stderr}, attr)
	}
	if err != nil {
		closeAll(in, out, errs)
	}
	return process, Streams{in, out, errs}, err
}

// Pid returns the process id.
func (p *Piped) Pid() int { return p.pid }

// Ended is closed when the program has ended.
func (p *Piped) Ended() <-chan struct{} { return p.ended }

// Stop closes the program's input and waits for it to end, for at most patience
// or until ctx ends. Then it sends SIGTERM, and soon after SIGKILL. Stop returns the
// exit code, and can be repeated.
func (p *Piped) Stop(ctx context.Context, patience time.Duration) int {
	_ = p.In.Close()
	select {
	case <-p.ended:
	case <-ctx.Done():
	case <-time.After(patience):
	}
	grace := time.Second
	if ctx.Err() != nil {
		grace = 300 * time.Millisecond // whoever told this process to end will soon kill it
	}
	for _, signal := range []syscall.Signal{syscall.SIGTERM, syscall.SIGKILL} {
		select {
		case <-p.ended:
			return p.code
		default:
			_ = SignalGroup(p.pid, signal)
		}
		select {
		case <-p.ended:
		case <-time.After(grace):
		}
	}
	<-p.ended
	return p.code
}

func closeAll(files ...*os.File) {
	for _, file := range files {
		_ = file.Close()
	}
}
