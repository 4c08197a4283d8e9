package hosts

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/signal"
	"strings"
	"sync"
	"syscall"

	"github.com/charmbracelet/x/ansi"
	"github.com/charmbracelet/x/term"
	"github.com/muesli/cancelreader"

	"jig/engine/daemon/hosting"
	"jig/engine/sys/link"
	"jig/engine/sys/proc"
	"jig/engine/sys/store"
	"jig/engine/work/mux"
	"jig/engine/work/worker"
	"jig/models"
)

// Enter takes the person at in and out to a place in a worker, and returns when they leave.
func (ws *Workers) Enter(ctx context.Context, id string, place models.Place, in, out *os.File) error {
	if host, _ := models.SplitHost(id); host == "" {
		return ws.Workers.Enter(ctx, id, place, in, out)
	}
	if !term.IsTerminal(in.Fd()) || !term.IsTerminal(out.Fd()) {
		return mux.ErrNoTerminal
	}
	var said tail
	code, err := ws.Hosts.onTerminal(ctx, id, hosting.Job{Before: []string{worker.EnterCommand}, After: []string{string(place)}}, in, out, &said)
	if _, why, found := strings.Cut(ansi.Strip(string(said)), "jig: "); err == nil && code != 0 && found {
		return errors.New(spelled(strings.TrimSpace(why)))
	}
	return err
}

// Run runs a jig command on a worker's host, with the worker's name between its words, and returns its exit code.
func (ws *Workers) Run(ctx context.Context, id string, before, after []string, s proc.Streams) (int, error) {
	job := hosting.Job{Before: before, After: after}
	if term.IsTerminal(s.In.Fd()) && term.IsTerminal(s.Out.Fd()) {
		return ws.Hosts.onTerminal(ctx, id, job, s.In, s.Out, io.Discard)
	}
	to := func(file *os.File) link.Output {
		if term.IsTerminal(file.Fd()) {
			return link.Output{Writer: harmless(file)}
		}
		return link.Output{Writer: file}
	}
	var host string
	host, job.Worker = models.SplitHost(id)
	return ask[int](ctx, ws.Hosts, host, "Host.Run", job, link.Input{Reader: s.In}, to(s.Out), to(s.Err))
}

// onTerminal lends a job the person's terminal. By the time that it returns, nothing reads from in.
func (hs *Hosts) onTerminal(ctx context.Context, id string, job hosting.Job, in, out *os.File, copied io.Writer) (int, error) {
	window := func() *hosting.Window {
		cols, rows, _ := term.GetSize(out.Fd())
		return &hosting.Window{Cols: cols, Rows: rows}
	}
	host, own := models.SplitHost(id)
	job.Worker, job.Window = own, window()
	if _, err := hs.link(ctx, host); err != nil {
		return 0, err
	}
	keyboard, err := cancelreader.NewReader(in)
	if err != nil {
		return 0, fmt.Errorf("read the keyboard: %w", err)
	}
	defer keyboard.Close()
	cooked, err := term.MakeRaw(in.Fd())
	if err != nil {
		return 0, fmt.Errorf("take over the terminal: %w", err)
	}
	defer func() { _ = term.Restore(in.Fd(), cooked) }()
	resized := make(chan os.Signal, 1)
	signal.Notify(resized, syscall.SIGWINCH)
	from, to := io.Pipe()
	send := func(keys hosting.Keys) { _, _ = to.Write(append(store.Marshal(keys), '\n')) }
	var pumps sync.WaitGroup
	pumps.Go(func() {
		for range resized {
			send(hosting.Keys{Window: window()})
		}
	})
	pumps.Go(func() {
		for buffer := make([]byte, 4096); ; {
			n, err := keyboard.Read(buffer)
			if err != nil {
				return
			}
			send(hosting.Keys{Data: buffer[:n]})
		}
	})
	code, err := ask[int](ctx, hs, host, "Host.Run", job, link.Input{Reader: from}, link.Output{Writer: harmless(io.MultiWriter(out, copied))}, link.Output{})
	if err != nil { // the program could not put the terminal back
		_, _ = out.WriteString(mux.PlainModes + "\r\n")
	}
	signal.Stop(resized)
	close(resized)
	keyboard.Cancel()
	_ = from.Close()
	pumps.Wait()
	return code, err
}

// tail keeps the end of what a program shows, where it says why it failed.
type tail []byte

func (t *tail) Write(data []byte) (int, error) {
	const kept = 1000
	*t = append(*t, data...)
	*t = (*t)[max(0, len(*t)-kept):]
	return len(data), nil
}
