// Package pty is the built-in multiplexer. Each terminal belongs to a holder: a
// detached process that runs the program on a pseudo-terminal, keeps its screen
// in an emulator and answers on a private socket. When the program ends, the
// holder saves the last screen and exits.
package pty

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"syscall"
	"time"

	"jig/engine/sys/proc"
	"jig/engine/sys/store"
	"jig/engine/work/mux"
	"jig/models"
)

// Mux is the built-in back end.
type Mux struct {
	dir  string
	self []string
}

var _ mux.Mux = (*Mux)(nil)

// New returns a back end that keeps its sockets and last screens in dir, an
// absolute path. self is a command that passes its further arguments to Serve.
func New(dir string, self []string) *Mux { return &Mux{dir, self} }

// Name implements mux.Mux.
func (*Mux) Name() string { return "pty" }

// Sockets implements mux.Mux.
func (m *Mux) Sockets() []string { return []string{m.dir, store.SpareSockets()} }

// Check implements mux.Mux. There is nothing to install.
func (*Mux) Check() error { return nil }

// Start implements mux.Mux.
func (m *Mux) Start(ctx context.Context, spec mux.Spec) (string, error) {
	spec, err := spec.Checked()
	if err != nil {
		return "", err
	}
	if err := store.MakeDir(m.dir); err != nil {
		return "", err
	}
	handle := mux.NewToken()
	args := []string{m.dir, handle, strconv.Itoa(spec.Cols), strconv.Itoa(spec.Rows), spec.Dir}
	holder, err := proc.Detach(proc.Cmd{Argv: slices.Concat(m.self, args, spec.Argv), Dir: "/"})
	if err != nil {
		return "", err
	}
	running, exited := context.WithCancel(context.Background())
	go func() {
		holder.Wait()
		exited()
	}()
	if err := m.await(ctx, handle, func() bool { return running.Err() != nil }); err != nil {
		if running.Err() == nil {
			_ = proc.Signal(holder.Pid(), syscall.SIGKILL)
		}
		<-running.Done()
		_ = m.terminal(handle).discard()
		return "", fmt.Errorf("start a terminal: %w", err)
	}
	return handle, nil
}

// await returns once the terminal has a screen, be it live or last.
func (m *Mux) await(ctx context.Context, handle string, holderExited func() bool) error {
	ctx, cancel := context.WithTimeout(ctx, proc.DefaultTimeout)
	defer cancel()
	tick := time.NewTicker(5 * time.Millisecond)
	defer tick.Stop()
	for {
		exited := holderExited()
		if _, err := m.terminal(handle).screen(ctx); !errors.Is(err, mux.ErrGone) {
			return err
		}
		if exited {
			return fmt.Errorf("%s ended before the terminal was ready", m.self[0])
		}
		select {
		case <-tick.C:
		case <-ctx.Done():
			return ctx.Err()
		}
	}
}

// Screens implements mux.Mux, and starts no process. Beside an error, it
// returns the screens of the holders that did answer.
func (m *Mux) Screens(ctx context.Context, handles ...string) (map[string]models.Screen, error) {
	screens := map[string]models.Screen{}
	var failures error
	for _, handle := range handles {
		screen, err := m.terminal(handle).screen(ctx)
		if err == nil {
			screens[handle] = screen
		} else if !errors.Is(err, mux.ErrGone) {
			failures = errors.Join(failures, err)
		}
	}
	return screens, failures
}

// Attached implements mux.Audience.
func (m *Mux) Attached(ctx context.Context, handle string) (bool, error) {
	answer, err := m.terminal(handle).ask(ctx, request{Op: opScreen})
	return !answer.Alone, err
}

// Paste implements mux.Mux.
func (m *Mux) Paste(ctx context.Context, handle, text string) error {
	_, err := m.terminal(handle).ask(ctx, request{Op: opPaste, Data: []byte(mux.CleanPaste(text))})
	return err
}

// Enter implements mux.Mux.
func (m *Mux) Enter(ctx context.Context, handle string) error {
	_, err := m.terminal(handle).ask(ctx, request{Op: opKeys, Data: []byte{'\r'}})
	return err
}

// Resize implements mux.Mux.
func (m *Mux) Resize(ctx context.Context, handle string, cols, rows int) error {
	_, err := m.terminal(handle).ask(ctx, request{Op: opResize, Cols: cols, Rows: rows})
	return err
}

// Close implements mux.Mux.
func (m *Mux) Close(ctx context.Context, handle string) error {
	if !mux.IsToken(handle) {
		return nil
	}
	t := m.terminal(handle)
	// The holder's answer is to exit, after which it can save no screen.
	if _, err := t.ask(ctx, request{Op: opClose}); err != nil && !errors.Is(err, mux.ErrGone) {
		return err
	}
	return t.discard()
}

func (m *Mux) terminal(handle string) terminal { return terminal{m.dir, handle} }
