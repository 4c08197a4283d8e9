package herdr

import (
	"context"
	"errors"
	"fmt"
	"os"
	"syscall"
	"time"

	"github.com/charmbracelet/x/term"

	"jig/engine/sys/proc"
	"jig/engine/work/mux"
)

const (
	// herdr's client draws on every row, so the way back goes in the window's title.
	showWayBack = "\x1b[22;2t\x1b]2;ctrl+b q goes back\a"
	hideWayBack = "\x1b[23;2t"
	// plainTerminal undoes what a client that was cut short leaves switched on:
	// kitty keys, the alternate screen, mouse, focus and paste reports, no cursor.
	plainTerminal = "\x1b[<u\x1b[?1049;1000;1002;1003;1004;1006;2004l\x1b[?25h\x1b[m"
	clientGrace   = 2 * time.Second
)

// Attach implements mux.Mux.
func (*Mux) Attach(ctx context.Context, handle string, in, out *os.File) error {
	p, err := find(ctx, handle)
	if err != nil {
		return err
	}
	if p.encloses() {
		return p.focus(ctx)
	}
	before, err := term.GetState(in.Fd())
	if err != nil {
		return mux.ErrNoTerminal
	}
	_, _ = out.WriteString(showWayBack)
	defer func() {
		_, _ = out.WriteString(hideWayBack)
		_ = term.Restore(in.Fd(), before)
	}()
	code, err := p.view(ctx, in, out)
	if code == 0 {
		return errors.Join(err, ctx.Err())
	}
	_, _ = out.WriteString(plainTerminal)
	if ctx.Err() != nil {
		return ctx.Err()
	}
	if _, err := find(ctx, handle); errors.Is(err, mux.ErrGone) {
		return nil // the terminal ended under them, which is one way to leave
	}
	return fmt.Errorf("`herdr terminal attach %s` exited with code %d", p.Terminal, code)
}

// encloses reports whether this process runs in one of the server's panes.
func (s server) encloses() bool {
	own, err := os.Stat(os.Getenv(socketVariable))
	return os.Getenv("HERDR_ENV") == "1" && err == nil && os.SameFile(own, s.bound)
}

func (p pane) focus(ctx context.Context) error {
	if err := p.call(ctx, "pane.focus", params{"pane_id": p.ID}, nil); err != nil {
		return err
	}
	// The user may have turned notifications off, and has arrived either way.
	_ = p.call(ctx, "notification.show", params{"title": "jig", "body": "Choosing jig's workspace in the sidebar goes back"}, nil)
	return nil
}

// view runs herdr's own client on one terminal, and returns its exit code.
func (p pane) view(ctx context.Context, in, out *os.File) (int, error) {
	env := proc.Without(os.Environ(), socketVariable, "HERDR_SESSION", "HERDR_ENV", "HERDR_WORKSPACE_ID", "HERDR_TAB_ID", "HERDR_PANE_ID")
	lasting, kill := context.WithCancel(context.WithoutCancel(ctx))
	defer kill()
	client, err := proc.Foreground(lasting, proc.Cmd{
		Argv: []string{"herdr", "terminal", "attach", p.Terminal, "--takeover"},
		Env:  append(env, socketVariable+"="+p.socket),
	}, in, out)
	if err != nil {
		return 0, fmt.Errorf("%w; %s", err, installHint)
	}
	defer context.AfterFunc(ctx, func() {
		_ = proc.Signal(client.Pid(), syscall.SIGTERM)
		time.AfterFunc(clientGrace, kill)
	})()
	return client.Wait(), nil
}
