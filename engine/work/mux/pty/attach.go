package pty

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/signal"
	"sync"
	"syscall"

	"github.com/charmbracelet/x/term"
	"github.com/muesli/cancelreader"

	"jig/engine/sys/socket"
	"jig/engine/work/mux"
)

const (
	saveTitle    = "\x1b[22;0t"
	restoreTitle = "\x1b[23;0t"
	eraseHint    = "\x1b[999H\x1b[2K"
)

// Attach implements mux.Mux. It also returns when the program ends, or when
// someone attaches from another terminal. By then nothing reads from in.
func (m *Mux) Attach(ctx context.Context, handle string, in, out *os.File) error {
	if !term.IsTerminal(in.Fd()) || !term.IsTerminal(out.Fd()) {
		return mux.ErrNoTerminal
	}
	// Dying of a signal here would leave the person's terminal raw.
	ctx, stop := signal.NotifyContext(ctx, syscall.SIGHUP, syscall.SIGINT, syscall.SIGTERM)
	defer stop()
	resized := make(chan os.Signal, 1)
	signal.Notify(resized, syscall.SIGWINCH)
	defer signal.Stop(resized)

	conn, first, err := m.terminal(handle).open(ctx, sized(opAttach, out))
	if err != nil {
		return err
	}
	defer conn.Close()
	keyboard, err := cancelreader.NewReader(in)
	if err != nil {
		return fmt.Errorf("read the keyboard: %w", err)
	}
	defer keyboard.Close()
	cooked, err := term.MakeRaw(in.Fd())
	if err != nil {
		return fmt.Errorf("take over the terminal: %w", err)
	}
	defer func() {
		_, _ = out.WriteString(plainTerminal() + eraseHint + restoreTitle)
		_ = term.Restore(in.Fd(), cooked)
	}()
	if _, err := out.Write(append([]byte(saveTitle), first.Data...)); err != nil {
		return err
	}

	v := &visit{conn: conn}
	visiting, end := context.WithCancelCause(ctx)
	var pumps sync.WaitGroup
	pumps.Go(func() { end(v.show(out)) })
	pumps.Go(func() { end(v.relay(keyboard)) })
	pumps.Go(func() { v.follow(visiting, resized, out) })
	<-visiting.Done()
	keyboard.Cancel()
	_ = conn.Close()
	pumps.Wait()
	if err := context.Cause(visiting); !errors.Is(err, io.EOF) {
		return err
	}
	return nil
}

func sized(op op, window *os.File) request {
	cols, rows, _ := term.GetSize(window.Fd()) // the holder takes zero as unknown
	return request{Op: op, Cols: cols, Rows: rows}
}

// visit is the person's side of an attachment. Its pumps return io.EOF for
// each ordinary way to leave.
type visit struct {
	conn *socket.Conn
}

// send ignores a holder that has gone: show notices, after the last output.
func (v *visit) send(req request) {
	_ = v.conn.Send(req)
}

func (v *visit) show(out io.Writer) error {
	for {
		var next reply
		if v.conn.Receive(&next) != nil {
			return io.EOF
		}
		if _, err := out.Write(next.Data); err != nil {
			return err
		}
	}
}

func (v *visit) relay(keyboard io.Reader) error {
	var keys keyFilter
	buffer := make([]byte, 4096)
	for {
		n, err := keyboard.Read(buffer)
		if err != nil {
			return err
		}
		pass, leave := keys.filter(buffer[:n])
		if len(pass) > 0 {
			v.send(request{Op: opKeys, Data: pass})
		}
		if leave {
			return io.EOF
		}
	}
}

func (v *visit) follow(ctx context.Context, resized <-chan os.Signal, window *os.File) {
	for {
		select {
		case <-resized:
			v.send(sized(opResize, window))
		case <-ctx.Done():
			return
		}
	}
}
