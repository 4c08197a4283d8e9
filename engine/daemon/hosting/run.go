package hosting

import (
	"context"
	"encoding/json"
	"io"
	"os"
	"slices"
	"sync"
	"syscall"
	"time"

	"github.com/creack/pty"

	"jig/engine/sys/proc"
	"jig/engine/sys/self"
	"jig/engine/work/worker"
)

// Job is a jig command for one worker.
type Job struct {
	// Before and After are the words round the worker's name.
	Before, After []string
	Worker        string
	// Window is set if it is to have a terminal.
	Window *Window
}

// Window is a terminal's size.
type Window struct{ Cols, Rows int }

// Keys is one line of the input of a Job that has a terminal.
type Keys struct {
	Data   []byte  `json:",omitempty"`
	Window *Window `json:",omitempty"`
}

// Run runs a job until it ends or the link does, and returns its exit code.
func (h host) Run(ctx context.Context, job Job, in io.Reader, out, errs io.Writer) (code int, err error) {
	w, err := h.Workers.Get(job.Worker)
	if err != nil {
		return 0, err
	}
	jig, err := self.Path(h.Dirs)
	if err != nil {
		return 0, err
	}
	name := w.Repo.Checkout + "/" + w.Name
	if slices.Contains(job.Before, worker.EnterCommand) {
		name = w.ID
	}
	c := proc.Cmd{Argv: slices.Concat([]string{jig}, job.Before, []string{name}, job.After), Dir: "/", Env: append(os.Environ(), "TERM=xterm-256color")}
	if job.Window != nil {
		return onTerminal(ctx, c, *job.Window, in, out)
	}
	p, err := proc.Pipe(c)
	if err != nil {
		return 0, err
	}
	go func() {
		_, _ = io.Copy(p.In, in)
		_ = p.In.Close()
	}()
	defer context.AfterFunc(ctx, func() { p.Stop(ctx, 0) })()
	var copies sync.WaitGroup
	for from, to := range map[io.ReadCloser]io.Writer{p.Out: out, p.Err: errs} {
		copies.Go(func() {
			_, _ = io.Copy(to, from)
			_ = from.Close()
		})
	}
	copies.Wait()
	<-p.Ended()
	return p.Stop(ctx, 0), nil
}

func onTerminal(ctx context.Context, c proc.Cmd, window Window, in io.Reader, out io.Writer) (int, error) {
	process, master, err := proc.OnPTY(c, window.Cols, window.Rows)
	if err != nil {
		return 0, err
	}
	defer master.Close()
	defer context.AfterFunc(ctx, func() {
		_ = proc.SignalGroup(process.Pid(), syscall.SIGHUP)
		_ = master.Close()
	})()
	go func() {
		for lines := json.NewDecoder(in); ; {
			var keys Keys
			if lines.Decode(&keys) != nil {
				return
			}
			if _, _ = master.Write(keys.Data); keys.Window != nil {
				_ = pty.Setsize(master, &pty.Winsize{Cols: uint16(keys.Window.Cols), Rows: uint16(keys.Window.Rows)})
			}
		}
	}()
	shown := make(chan struct{})
	go func() {
		defer close(shown)
		_, _ = io.Copy(out, master)
	}()
	code := process.Wait()
	select {
	case <-shown:
	case <-time.After(time.Second): // something that it left in the background holds the terminal
	}
	return code, nil
}
