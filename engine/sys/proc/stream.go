package proc

import (
	"context"
	"errors"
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
	if err := ctx.Err(); err != nil {
		return 0, err
	}
	process, ours, err := c.startPiped(&syscall.SysProcAttr{Setsid: true})
	if err != nil {
		return 0, err
	}
	defer closeAll(ours.In, ours.Out, ours.Err)
	go func() {
		_, _ = io.Copy(ours.In, c.Stdin) // a program need not read it
		_ = ours.In.Close()
	}()
	var copies sync.WaitGroup
	copies.Go(func() { copyPipe(c.Stdout, ours.Out) })
	copies.Go(func() { copyPipe(stderr, ours.Err) })

	group, exited := process.Pid(), make(chan int, 1)
	go func() { exited <- process.Wait() }()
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
	_ = ours.Out.SetReadDeadline(deadline)
	_ = ours.Err.SetReadDeadline(deadline)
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
