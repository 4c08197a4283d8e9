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

	attached, end := context.WithCancelCause(ctx)
	var pumps sync.WaitGroup
	pumps.Go(func() { end(showOutput(conn, out)) })
	pumps.Go(func() { end(sendKeys(conn, keyboard)) })
	pumps.Go(func() { sendSizes(attached, conn, resized, out) })
	<-attached.Done()
	keyboard.Cancel()
	_ = conn.Close()
	pumps.Wait()
	if err := context.Cause(attached); !errors.Is(err, io.EOF) {
		return err
	}
	return nil
}

func sized(op op, window *os.File) request {
	cols, rows, _ := term.GetSize(window.Fd()) // the holder takes zero as unknown
	return request{Op: op, Cols: cols, Rows: rows}
}

// showOutput copies the program's output to the person. Like sendKeys, it returns
// io.EOF for each ordinary way to leave. It alone reports that the holder has gone,
// so that the last output is shown first.
func showOutput(conn *socket.Conn, out io.Writer) error {
	for {
		var next reply
		if conn.Receive(&next) != nil {
			return io.EOF
		}
		if _, err := out.Write(next.Data); err != nil {
			return err
		}
	}
}

func sendKeys(conn *socket.Conn, keyboard io.Reader) error {
	var keys keyFilter
	buffer := make([]byte, 4096)
	for {
		n, err := keyboard.Read(buffer)
		if err != nil {
			return err
		}
		pass, leave := keys.filter(buffer[:n])
		if len(pass) > 0 {
			_ = conn.Send(request{Op: opKeys, Data: pass})
		}
		if leave {
			return io.EOF
		}
	}
}

func sendSizes(ctx context.Context, conn *socket.Conn, resized <-chan os.Signal, window *os.File) {
	for {
		select {
		case <-resized:
			_ = conn.Send(sized(opResize, window))
		case <-ctx.Done():
			return
		}
	}
}
