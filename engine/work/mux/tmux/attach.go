package tmux

import (
	"context"
	"fmt"
	"os"
	"strings"
	"syscall"

	"github.com/charmbracelet/x/term"

	"jig/engine/sys/proc"
	"jig/engine/work/mux"
)

// statusLine is drawn for each client: one that came from another session goes
// back to it, and any other detaches. The keys come first, to fit a narrow one.
const statusLine = " #[bold]#{?client_last_session,#{@jig_back},#{@jig_leave}} #[nobold]goes back" +
	"  #{session_name}#{?pane_dead, (ended),}"

// Attach implements mux.Mux.
func (*Mux) Attach(ctx context.Context, handle string, in, out *os.File) error {
	p, err := parseHandle(handle)
	if err != nil {
		return err
	}
	inside := p.server.is(enclosing())
	if !inside && !term.IsTerminal(in.Fd()) {
		return mux.ErrNoTerminal
	}
	keys := readKeys(ctx, p.server)
	// If the session is killed by hand, a client that jig attached must return
	// to jig, and one of the user's must stay in tmux.
	detach := "on"
	if inside {
		detach = "off"
	}
	prepare := p.when(p.atHome(),
		p.cmd("set-option", "@jig_back", keys.back),
		p.cmd("set-option", "@jig_leave", keys.leave),
		p.cmd("set-option", "status", "on"),
		p.cmd("set-option", "status-format[0]", statusLine),
		p.cmd("set-option", "status-interval", "1"), // a program's end does not redraw it
		p.cmd("set-option", "detach-on-destroy", detach),
		p.followClient())
	if inside {
		return p.do(ctx, prepare, p.cmd("switch-client"))
	}
	if err := p.do(ctx, prepare); err != nil {
		return err
	}
	return p.attach(ctx, in, out)
}

func (p pane) attach(ctx context.Context, in, out *os.File) error {
	c := p.server.client(p.when(p.exists(), p.cmd("attach-session")))
	c.Env = proc.Without(c.Env, "TMUX", "TMUX_PANE")
	// A client that is asked to end restores the terminal; a killed one cannot.
	client, err := proc.Foreground(context.WithoutCancel(ctx), c, in, out)
	if err != nil {
		return err
	}
	stop := context.AfterFunc(ctx, func() { _ = proc.Signal(client.Pid(), syscall.SIGTERM) })
	code := client.Wait()
	stop()
	if code == 0 || ctx.Err() != nil {
		return ctx.Err()
	}
	if p.do(ctx) != nil {
		return nil // the terminal ended under them, which is one way to leave
	}
	return fmt.Errorf("tmux could not attach, and exited with code %d", code)
}

// sendViewersBack returns each client that switched here to where it came from.
// tmux would pick the latest session, which may be another worker's.
func (p pane) sendViewersBack(ctx context.Context) {
	const onlyPane = "#{==:#{session_windows}#{window_panes},11}"
	out, _ := p.server.run(ctx, "", p.when(and(p.atHome(), onlyPane),
		p.cmd("list-clients", "-F", "#{?client_last_session,"+p.token+" #{client_name},}")))
	for _, client := range marked(out, p.token) {
		// One that has left meanwhile needs no help.
		_, _ = p.server.run(ctx, "", command{"switch-client", "-c", client, "-l"})
	}
}

// waysOut holds what this user presses to switch back, and to detach.
type waysOut struct{ back, leave string }

func readKeys(ctx context.Context, s server) waysOut {
	prefix := prefixOf(ctx, s)
	bindings, _ := s.run(ctx, "", command{"list-keys"})
	back := keysFor(bindings, prefix, "switch-client -l")
	// An enclosing tmux with the same prefix keeps the first press for itself.
	if outer := enclosing(); outer != "" && !outer.is(s) && prefixOf(ctx, outer) == prefix {
		prefix += " " + prefix
	}
	return waysOut{back, keysFor(bindings, prefix, "detach-client")}
}

func prefixOf(ctx context.Context, s server) string {
	out, _ := s.run(ctx, "", command{"show-options", "-gv", "prefix"}, command{"show-options", "-gv", "prefix2"})
	for key := range strings.FieldsSeq(out) {
		if key != "None" {
			return key
		}
	}
	return "prefix"
}

// keysFor finds the keys that run action, and else spells it out for the prompt.
func keysFor(bindings, prefix, action string) string {
	for line := range strings.SplitSeq(bindings, "\n") {
		_, binding, _ := strings.Cut(line, " -T ")
		words := strings.Fields(binding)
		if len(words) < 3 || strings.Join(words[2:], " ") != action {
			continue
		}
		switch key := strings.TrimPrefix(words[1], `\`); words[0] {
		case "prefix":
			return prefix + " " + key
		case "root":
			return key
		}
	}
	return prefix + " :" + action
}
