package tmux

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"jig/engine/work/mux"
	"jig/models"
)

// Screens implements mux.Mux, with one tmux process for each server. Beside an
// error, it returns the screens of the servers that did answer.
func (*Mux) Screens(ctx context.Context, handles ...string) (map[string]models.Screen, error) {
	// A program cannot print the line that starts a screen: the mark is new each
	// time, and appears in no argument list.
	mark := mux.NewToken()
	scripts := map[server][]command{}
	for i, handle := range handles {
		p, err := parseHandle(handle)
		if err != nil {
			continue
		}
		header := fmt.Sprintf("%s %d #{pane_dead} #{pane_width} #{pane_height}\t#{pane_title}", mark, i)
		// tmux has no hook for a client leaving one session, so this is where a
		// window gets its own size back.
		scripts[p.server] = append(scripts[p.server], p.settle(),
			p.when(p.exists(), p.cmd("display-message", "-p", header), p.cmd("capture-pane", "-p", "-e")))
	}
	screens := map[string]models.Screen{}
	var failures error
	for s, script := range scripts {
		out, err := s.script(ctx, script...)
		if err != nil && !errors.Is(err, mux.ErrGone) {
			failures = errors.Join(failures, err)
		}
		for _, text := range strings.Split(out, mark+" ")[1:] {
			if i, screen, ok := parseScreen(text); ok && i < len(handles) {
				screens[handles[i]] = screen
			}
		}
	}
	return screens, failures
}

func parseScreen(text string) (index int, screen models.Screen, ok bool) {
	lines := strings.Split(text, "\n")
	header, title, _ := strings.Cut(lines[0], "\t")
	var rows int
	if _, err := fmt.Sscan(header, &index, &screen.Dead, &screen.Cols, &rows); err != nil || index < 0 || rows < 0 || len(lines) <= rows {
		return 0, screen, false
	}
	screen.Title, screen.Lines = title, mux.SelfContained(lines[1:1+rows])
	return index, screen, true
}

// Attached implements mux.Audience. The window may be linked into another session.
func (*Mux) Attached(ctx context.Context, handle string) (bool, error) {
	p, err := parseHandle(handle)
	if err != nil {
		return false, err
	}
	out, err := p.server.run(ctx, "", p.when(p.alive(), p.cmd("display-message", "-p", p.token+" #{session_attached}+#{window_active_clients}"), p.confirm()))
	return !slices.Contains(marked(out, p.token), "0+0"), p.confirmed(out, err)
}
