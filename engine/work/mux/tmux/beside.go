package tmux

import (
	"context"
	"errors"
	"fmt"
	"os"
	"strconv"
	"time"

	"jig/engine/sys/proc"
	"jig/engine/work/mux"
)

// leastBeside is the narrowest popup, with its border, in which an agent is usable.
const leastBeside = 60

var _ mux.Sidebar = (*Mux)(nil)

// Beside implements mux.Sidebar with a popup, which leaves the user's panes as
// they are, and gives its program every key, the prefix too.
func (*Mux) Beside(ctx context.Context, argv []string) (shown bool, err error) {
	s, own := enclosing(), os.Getenv("TMUX_PANE")
	if s == "" || own == "" {
		return false, nil
	}
	const mark = "jig-pane"
	out, _ := s.run(ctx, "", command{"display-message", "-p", "-t", own,
		mark + " #{session_attached} #{pane_left} #{pane_width} #{window_width} #{window_height}"})
	var viewers, left, width, cols, rows int
	for _, line := range marked(out, mark) {
		_, _ = fmt.Sscan(line, &viewers, &left, &width, &cols, &rows) // what cannot be read is no side pane
	}
	x, room := left+width, cols-left-width
	if left > room {
		x, room = 0, left
	}
	if viewers == 0 || room < leastBeside || room <= width+1 {
		return false, nil
	}
	// -EE keeps a failure on screen. Without TMUX, a program that attaches does so in the popup.
	c := s.client(append(command{
		"display-popup", "-EE", "-t", own, "-x", strconv.Itoa(x), "-y", "S", "-w", strconv.Itoa(room), "-h", strconv.Itoa(rows),
		"/usr/bin/env", "-u", "TMUX", "-u", "TMUX_PANE",
	}, argv...))
	c.Timeout = 365 * 24 * time.Hour // a person is at it
	_, err = proc.Run(ctx, c)
	if exit := new(proc.ExitError); errors.As(err, &exit) && exit.Stderr == "" {
		err = nil // the code is the program's, which has had its say in the popup
	}
	return true, err
}
