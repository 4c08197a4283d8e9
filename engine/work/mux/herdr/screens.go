package herdr

import (
	"context"
	"errors"
	"strings"

	"github.com/charmbracelet/x/ansi"

	"jig/engine/work/mux"
	"jig/models"
)

// Screens implements mux.Mux, and starts no process. Beside an error, it
// returns the screens that it did get.
func (*Mux) Screens(ctx context.Context, handles ...string) (map[string]models.Screen, error) {
	terminals := map[string][]string{}
	for _, handle := range handles {
		if terminal, socket, ok := parseHandle(handle); ok {
			terminals[socket] = append(terminals[socket], terminal)
		}
	}
	screens := map[string]models.Screen{}
	var failures error
	for socket, wanted := range terminals {
		if err := readScreens(ctx, socket, wanted, screens); !errors.Is(err, mux.ErrGone) {
			failures = errors.Join(failures, err)
		}
	}
	return screens, failures
}

// readScreens stops at a server's first silence, so a hung one costs one timeout.
func readScreens(ctx context.Context, socket string, terminals []string, into map[string]models.Screen) error {
	panes, failures := panesAt(ctx, socket)
	for _, terminal := range terminals {
		p, found := panes[terminal]
		if !found {
			continue
		}
		var refused *refusal
		switch screen, err := p.screen(ctx); {
		case err == nil:
			into[p.handle()] = screen
		case errors.As(err, &refused):
			failures = errors.Join(failures, err)
		case !errors.Is(err, mux.ErrGone):
			return errors.Join(failures, err)
		}
	}
	return failures
}

func (p pane) screen(ctx context.Context) (models.Screen, error) {
	request := params{"pane_id": p.ID, "source": "visible", "format": "ansi", "strip_ansi": false}
	// Someone has scrolled back, and what they see may hide an open dialog.
	if p.Scroll.Back > 0 {
		request["source"], request["lines"] = "recent", p.Scroll.Rows
	}
	var got struct{ Read struct{ Text string } }
	if err := p.call(ctx, "pane.read", request, &got); err != nil {
		return models.Screen{}, err
	}
	screen := models.Screen{Title: p.Title, Lines: mux.SelfContained(strings.Split(strings.TrimSuffix(got.Read.Text, "\n"), "\n"))}
	// herdr leaves out blank rows at the end, and does not tell a terminal's width.
	for i, line := range screen.Lines {
		screen.Lines[i] = strings.TrimRight(line, " ")
		screen.Cols = max(screen.Cols, ansi.StringWidth(line))
	}
	for len(screen.Lines) < p.Scroll.Rows {
		screen.Lines = append(screen.Lines, "")
	}
	return screen, nil
}
