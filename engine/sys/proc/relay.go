package proc

import (
	"errors"
	"io"
	"os"
	"os/exec"
	"sync/atomic"
	"time"
)

// mostLeft is as much as a pipe can hold when its program ends.
const mostLeft = 1 << 20

// runInto is cmd.Run for a writer that may be slow. exec would drop
// what that has not taken by the end of WaitDelay, and the output would seem whole.
func runInto(cmd *exec.Cmd, to io.Writer) error {
	if _, direct := to.(*os.File); direct || to == nil {
		return cmd.Run()
	}
	from, pipe, err := os.Pipe()
	if err != nil {
		return err
	}
	out, copied := &draining{pipe: from, patience: cmd.WaitDelay}, make(chan error, 1)
	go func() {
		_, err := io.Copy(to, out)
		_ = from.Close() // which ends a program whose writer has failed
		copied <- err
	}()
	cmd.Stdout = pipe
	err = cmd.Run()
	_ = pipe.Close()
	out.ended.Store(true)
	_ = from.SetReadDeadline(time.Now().Add(out.patience))
	if failed := <-copied; failed != nil && (err == nil || errors.Is(err, exec.ErrWaitDelay)) {
		return failed
	}
	return err
}

// draining reads a program's output. Once that has ended, a child of its that holds the pipe gets only so long.
type draining struct {
	pipe     *os.File
	patience time.Duration
	ended    atomic.Bool
	// waited is the time spent on the pipe since the end, and late counts the bytes.
	waited time.Duration
	late   int
}

func (d *draining) Read(data []byte) (int, error) {
	ended, began := d.ended.Load(), time.Now()
	if ended {
		if d.late > mostLeft || d.waited >= d.patience {
			return 0, io.EOF
		}
		_ = d.pipe.SetReadDeadline(began.Add(d.patience - d.waited))
	}
	n, err := d.pipe.Read(data)
	if ended {
		d.late, d.waited = d.late+n, d.waited+time.Since(began)
	}
	if errors.Is(err, os.ErrDeadlineExceeded) {
		err = io.EOF
	}
	return n, err
}
