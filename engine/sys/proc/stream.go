package proc

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"sync"
	"syscall"
	"time"
)

const (
	// lingerTime is how long a program's children have to finish its output.
	lingerTime = 200 * time.Millisecond
	// termTime is how long a program has between being told to end and being killed.
	termTime = time.Second
	// pipeCapacity is the most that a pipe can be made to hold.
	pipeCapacity = 1 << 20
)

// Stream runs c until it or ctx ends, and returns its exit code. Its output
// goes to c.Stdout and stderr as it comes, and a slow writer slows the program
// and loses nothing. The program cannot reach this process's terminal, and its
// process group ends with it. Cmd's Timeout and Limit do not apply.
func Stream(ctx context.Context, c Cmd, stderr io.Writer) (int, error) {
	cmd, err := c.command(context.Background())
	if err != nil {
		return 0, err
	}
	theirIn, in, err0 := os.Pipe()
	out, theirOut, err1 := os.Pipe()
	errs, theirErr, err2 := os.Pipe()
	defer closeAll(in, out, errs)
	cmd.Stdin, cmd.Stdout, cmd.Stderr, cmd.SysProcAttr = theirIn, theirOut, theirErr, &syscall.SysProcAttr{Setsid: true}
	if err = errors.Join(err0, err1, err2, ctx.Err()); err == nil {
		err = startDependent(cmd)
	}
	if closeAll(theirIn, theirOut, theirErr); err != nil {
		return 0, fmt.Errorf("start %s: %w", c.Argv[0], err)
	}
	go func() {
		_, _ = io.Copy(in, c.Stdin) // a program need not read it
		_ = in.Close()
	}()
	var copies sync.WaitGroup
	copies.Go(func() { copyPipe(c.Stdout, out) })
	copies.Go(func() { copyPipe(stderr, errs) })

	group, exited := cmd.Process.Pid, make(chan int, 1)
	go func() { exited <- (&Process{cmd}).Wait() }()
	var code int
	select {
	case code = <-exited:
	case <-ctx.Done():
		_ = SignalGroup(group, syscall.SIGTERM)
		kill := time.AfterFunc(termTime, func() { _ = SignalGroup(group, syscall.SIGKILL) })
		code = <-exited
		kill.Stop()
	}
	// A child that has left the group may hold the pipes open for ever.
	deadline := time.Now().Add(lingerTime)
	_, _ = out.SetReadDeadline(deadline), errs.SetReadDeadline(deadline)
	copies.Wait()
	_ = SignalGroup(group, syscall.SIGKILL)
	return code, nil
}

// copyPipe copies to the pipe's end. If its deadline comes first, what the pipe
// holds by then is still copied.
func copyPipe(to io.Writer, pipe *os.File) {
	buffer := make([]byte, 32<<10)
	// The wrapper hides WriteTo, which would not use the buffer.
	if _, err := io.CopyBuffer(to, struct{ io.Reader }{pipe}, buffer); !errors.Is(err, os.ErrDeadlineExceeded) {
		return
	}
	raw, err := pipe.SyscallConn()
	if err != nil {
		return
	}
	_ = raw.Control(func(fd uintptr) {
		for left := pipeCapacity; left > 0; {
			n, _ := syscall.Read(int(fd), buffer) // it does not block
			if n <= 0 {
				return
			}
			_, _ = to.Write(buffer[:n])
			left -= n
		}
	})
}
