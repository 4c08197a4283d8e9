package tmux

import (
	"context"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"jig/engine/work/mux"
)

// The options that hold a terminal's token, on its pane and on its session.
const (
	paneTag    = "@jig_terminal"
	sessionTag = "@jig_session"
)

// pane is a parsed handle. Pane ids start again with each server, so the server
// itself compares the token, in the same step as the command that it guards.
type pane struct {
	token, id string
	server    server
}

func (p pane) handle() string { return p.token + ":" + p.id + ":" + string(p.server) }

func parseHandle(handle string) (pane, error) {
	token, rest, _ := strings.Cut(handle, ":%")
	number, socket, _ := strings.Cut(rest, ":")
	if _, err := strconv.ParseUint(number, 10, 32); err != nil || !mux.IsToken(token) || socket == "" {
		return pane{}, mux.ErrGone
	}
	return pane{token, "%" + number, server(socket)}, nil
}

// cmd returns a command aimed at the pane, or at its window or session.
func (p pane) cmd(name string, args ...string) command {
	return append(command{name, "-t", p.id}, args...)
}

// when returns a command that runs the others if the condition holds.
func (p pane) when(condition string, commands ...command) command {
	return p.cmd("if-shell", "-F", condition, join(commands, "; "))
}

func equal(variable, value string) string { return fmt.Sprintf("#{==:#{%s},%s}", variable, value) }

func and(a, b string) string { return fmt.Sprintf("#{&&:%s,%s}", a, b) }

// exists also compares the id, since tmux may put another pane in the place of
// a missing target.
func (p pane) exists() string { return and(equal("pane_id", p.id), equal(paneTag, p.token)) }

func (p pane) alive() string { return and(p.exists(), equal("pane_dead", "0")) }

// atHome is false once the user has moved the pane to a session of their own,
// whose options are not jig's to set.
func (p pane) atHome() string { return and(p.exists(), equal(sessionTag, p.token)) }

// do runs the commands if the program is running, and is mux.ErrGone if not.
func (p pane) do(ctx context.Context, commands ...command) error {
	return p.confirmed(p.server.run(ctx, "", p.when(p.alive(), append(commands, p.confirm())...)))
}

// confirm prints proof that a guard held, which no exit code gives.
func (p pane) confirm() command { return p.cmd("display-message", "-p", p.token+" done") }

func (p pane) confirmed(out string, err error) error {
	if err == nil && !slices.Contains(marked(out, p.token), "done") {
		return mux.ErrGone
	}
	return err
}

// leaveCopyMode comes before input: copy mode swallows keys, and strips a paste
// of its brackets.
func (p pane) leaveCopyMode() command { return p.when(p.alive(), p.cmd("copy-mode", "-q")) }

// settle gives a window that nobody views its session's default size, which is
// what -A falls back to. Resizing pins a window, so it is then set to follow
// the next client again.
func (p pane) settle() command {
	const astray = "#{!=:#{window_width}x#{window_height},#{default-size}}"
	idle := and(p.alive(), equal("session_attached", "0"))
	return p.when(and(and(p.atHome(), idle), astray), p.cmd("resize-window", "-A"), p.followClient())
}

func (p pane) followClient() command { return p.cmd("set-option", "-w", "window-size", "latest") }
