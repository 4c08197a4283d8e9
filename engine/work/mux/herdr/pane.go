package herdr

import (
	"context"
	"errors"
	"path/filepath"
	"strings"

	"jig/engine/work/mux"
)

// pane is where a terminal is at this moment.
type pane struct {
	server `json:"-"`
	// ID changes when the pane moves, and after a restart it names a new shell.
	ID string `json:"pane_id"`
	// Terminal follows the program, and is never given out twice.
	Terminal string `json:"terminal_id"`
	Title    string `json:"terminal_title"`
	Scroll   struct {
		Back int `json:"offset_from_bottom"`
		Rows int `json:"viewport_rows"`
	}
}

// handle names the server too, as the daemon's environment may point at another.
func (p pane) handle() string { return p.Terminal + " " + p.socket }

func parseHandle(handle string) (terminal, socket string, ok bool) {
	terminal, socket, _ = strings.Cut(handle, " ")
	return terminal, socket, terminal != "" && filepath.IsAbs(socket)
}

// panesAt returns all panes of one server, by terminal.
func panesAt(ctx context.Context, socket string) (map[string]pane, error) {
	s, err := serverAt(socket)
	if err != nil {
		return nil, err
	}
	var list struct{ Panes []pane }
	if err := s.call(ctx, "pane.list", params{}, &list); err != nil {
		return nil, err
	}
	if list.Panes == nil { // an answer of another shape must not read as "all gone"
		return nil, errors.New("herdr: pane.list: the answer holds no panes")
	}
	panes := map[string]pane{}
	for _, p := range list.Panes {
		p.server = s
		panes[p.Terminal] = p
	}
	return panes, nil
}

// find looks a handle up afresh. A pane's id is never kept between calls.
func find(ctx context.Context, handle string) (pane, error) {
	terminal, socket, ok := parseHandle(handle)
	if !ok {
		return pane{}, mux.ErrGone
	}
	panes, err := panesAt(ctx, socket)
	p, found := panes[terminal]
	if err == nil && !found {
		err = mux.ErrGone
	}
	return p, err
}
