package tmux

import (
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"strconv"
	"strings"
	"unicode"

	"jig/engine/work/mux"
)

// Start implements mux.Mux. The session begins with a program that only waits,
// so the real one finds its size and options in place however soon it ends.
func (*Mux) Start(ctx context.Context, spec mux.Spec) (string, error) {
	spec, err := spec.Checked()
	if err != nil {
		return "", err
	}
	token := mux.NewToken()
	p, err := open(ctx, token, spec)
	// A server that has just lost its last session takes new clients down with it.
	for retries := 3; errors.Is(err, mux.ErrGone) && retries > 0; retries-- {
		p, err = open(ctx, token, spec)
	}
	if err == nil {
		err = p.launch(ctx, spec)
	}
	if err != nil {
		_, _ = p.server.run(context.WithoutCancel(ctx), "", command{"kill-session", "-t", "=" + firstName(token)})
		return "", fmt.Errorf("start a tmux session: %w", err)
	}
	p.rename(ctx, spec.Title)
	return p.handle(), nil
}

// firstName is a session name that is sure to be free and to work as a target.
func firstName(token string) string { return "jig-" + token }

func open(ctx context.Context, token string, spec mux.Spec) (pane, error) {
	name := firstName(token)
	out, err := server("").run(ctx, "",
		command{
			"new-session", "-d", "-s", name, "-n", readable(spec.Title),
			"-c", strings.ReplaceAll(spec.Dir, "#", "##"),
			"-x", strconv.Itoa(spec.Cols), "-y", strconv.Itoa(spec.Rows),
			"-P", "-F", token + " #{pane_id} #{socket_path}", "/bin/sh", "-c", "read -r line",
		},
		// This one cannot wait: it takes effect when this client leaves.
		command{"set-option", "-t", "=" + name + ":", "destroy-unattached", "off"})
	if err != nil {
		return pane{}, err
	}
	lines := marked(out, token)
	if len(lines) != 1 {
		return pane{}, fmt.Errorf("tmux answered %q instead of naming the new pane", out)
	}
	id, socket, _ := strings.Cut(lines[0], " ")
	socket, err = filepath.Abs(socket)
	return pane{token, id, server(socket)}, err
}

func (p pane) launch(ctx context.Context, spec mux.Spec) error {
	// tmux would hand a lone word to the user's shell, and start somewhere else
	// when it misreads a folder's name. This shell gets both as plain arguments.
	program := append([]string{"-k", "--", "/bin/sh", "-c", `cd "$0" && exec "$@"`, spec.Dir}, spec.Argv...)
	return p.confirmed(p.server.script(ctx, p.when(equal("session_name", firstName(p.token)),
		p.cmd("set-option", sessionTag, p.token),
		p.cmd("set-option", "detach-on-destroy", "off"),
		p.cmd("set-option", "default-size", fmt.Sprintf("%dx%d", spec.Cols, spec.Rows)),
		p.cmd("set-option", "-w", "pane-border-status", "off"),
		p.cmd("set-option", "-p", paneTag, p.token),
		p.cmd("set-option", "-p", "synchronize-panes", "off"),
		p.cmd("set-option", "-p", "remain-on-exit", "on"),
		// tmux's notice would push the first row off the last screen.
		p.cmd("set-option", "-pq", "remain-on-exit-format", ""),
		p.cmd("select-pane", "-T", ""),
		p.cmd("resize-window", "-A"),
		p.followClient(),
		p.cmd("respawn-pane", program...),
		// When a program ends, tmux 3.3 reads the output that waits for it only if
		// the pane is piped. That output is often the reason for the end.
		p.cmd("pipe-pane", "exec cat >/dev/null"),
		p.confirm())))
}

// rename names the session for people. Nothing finds it by name, so a failure
// only leaves it a duller one.
func (p pane) rename(ctx context.Context, title string) {
	name := "jig-" + readable(title)
	if p.do(ctx, p.cmd("rename-session", name)) != nil {
		_ = p.do(ctx, p.cmd("rename-session", name+"-"+p.token[:4]))
	}
}

// readable reduces a title to characters that mean nothing to tmux.
func readable(title string) string {
	words := strings.FieldsFunc(title, func(r rune) bool {
		return !unicode.IsLetter(r) && !unicode.IsDigit(r) && r != '_' && r != '/'
	})
	if len(words) == 0 {
		return "worker"
	}
	return fmt.Sprintf("%.48s", strings.Join(words, "-"))
}
