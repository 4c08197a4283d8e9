// Package tmux runs each terminal as a session of the user's own tmux server.
// It sets options on its own sessions only, and never a global one or a key.
package tmux

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strconv"
	"strings"

	"jig/engine/sys/proc"
	"jig/engine/work/mux"
)

const installHint = "install tmux 3.2 or later (apt install tmux, brew install tmux), or set spawn.mux to \"pty\""

// Mux is the tmux back end. All of its state is in tmux and in the handles.
type Mux struct{}

var _ mux.Mux = (*Mux)(nil)

// New returns the tmux back end.
func New() *Mux { return &Mux{} }

// Name implements mux.Mux.
func (*Mux) Name() string { return "tmux" }

// Sockets implements mux.Mux.
func (*Mux) Sockets() []string {
	folder := "/tmux-" + strconv.Itoa(os.Getuid())
	sockets := []string{"/tmp" + folder}
	if dir := os.Getenv("TMUX_TMPDIR"); filepath.IsAbs(dir) {
		sockets = append(sockets, dir+folder)
	}
	if socket := string(enclosing()); filepath.IsAbs(socket) {
		sockets = append(sockets, socket)
	}
	return sockets
}

// Check implements mux.Mux.
func (*Mux) Check() error {
	res, err := proc.Run(context.Background(), proc.Cmd{Argv: []string{"tmux", "-V"}})
	if err != nil {
		return fmt.Errorf("%w; %s", err, installHint)
	}
	// Builds that give no number, such as "tmux master", get the benefit of the doubt.
	var major, minor int
	n, _ := fmt.Sscanf(strings.Replace(res.Text(), "next-", "", 1), "tmux %d.%d", &major, &minor)
	if n == 2 && (major < 3 || major == 3 && minor < 2) {
		return fmt.Errorf("%s is too old; %s", res.Text(), installHint)
	}
	return nil
}

// Paste implements mux.Mux.
func (*Mux) Paste(ctx context.Context, handle, text string) error {
	p, err := parseHandle(handle)
	if err != nil {
		return err
	}
	if text = mux.CleanPaste(text); text == "" {
		return p.do(ctx) // tmux makes no buffer of nothing
	}
	buffer := "jig-" + mux.NewToken()
	// The check stands right before the paste, with nothing between that could
	// wait, because a paste into a dead pane crashes tmux 3.3.
	paste := p.when(p.alive(), p.cmd("paste-buffer", "-p", "-r", "-d", "-b", buffer), p.confirm())
	out, err := p.server.run(ctx, text,
		command{"load-buffer", "-b", buffer, "-"},
		p.leaveCopyMode(),
		append(paste, command{"delete-buffer", "-b", buffer}.String()))
	return p.confirmed(out, err)
}

// Enter implements mux.Mux.
func (*Mux) Enter(ctx context.Context, handle string) error {
	p, err := parseHandle(handle)
	if err != nil {
		return err
	}
	return p.do(ctx, p.leaveCopyMode(), p.cmd("send-keys", "Enter"))
}

// Resize implements mux.Mux.
func (*Mux) Resize(ctx context.Context, handle string, cols, rows int) error {
	p, err := parseHandle(handle)
	if err != nil {
		return err
	}
	cols, rows = mux.Fit(cols, rows)
	size := p.cmd("set-option", "default-size", fmt.Sprintf("%dx%d", cols, rows))
	return p.do(ctx, p.when(p.atHome(), size), p.settle())
}

// Close implements mux.Mux. It ends the pane alone, so a window that the user
// opened beside it lives on.
func (*Mux) Close(ctx context.Context, handle string) error {
	p, err := parseHandle(handle)
	if err == nil {
		p.sendViewersBack(ctx)
		_, err = p.server.run(ctx, "", p.when(p.exists(), p.cmd("kill-pane")))
	}
	if errors.Is(err, mux.ErrGone) {
		return nil
	}
	return err
}
