package herdr

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"strings"
	"unicode/utf8"

	"jig/engine/work/mux"
)

// Start implements mux.Mux. A new workspace always opens the user's shell, so
// its tab is then replaced by one that runs the program itself. Nothing is
// typed, which leaves nothing to quote and no prompt behind the program.
func (*Mux) Start(ctx context.Context, spec mux.Spec) (string, error) {
	spec, err := spec.Checked()
	if err != nil {
		return "", err
	}
	for _, word := range append([]string{spec.Dir}, spec.Argv...) {
		if !utf8.ValidString(word) { // JSON would turn it into another path
			return "", fmt.Errorf("herdr cannot take %q, which is not UTF-8; set spawn.mux to \"pty\"", word)
		}
	}
	s, err := usersServer(ctx)
	if err != nil {
		return "", err
	}
	// Giving up half-way would leave a tab that no handle names.
	p, err := s.open(context.WithoutCancel(ctx), spec)
	if err != nil {
		return "", fmt.Errorf("start a terminal: %w", err)
	}
	return p.handle(), nil
}

func (s server) open(ctx context.Context, spec mux.Spec) (pane, error) {
	label := cmp.Or(strings.Join(strings.Fields(mux.CleanPaste(spec.Title)), " "), spec.ID)
	var created struct {
		Tab struct {
			ID string `json:"tab_id"`
		}
		Shell pane `json:"root_pane"`
	}
	if err := s.call(ctx, "workspace.create", params{"cwd": spec.Dir, "label": label, "focus": false}, &created); err != nil {
		return pane{}, err
	}
	var applied struct{ Layout struct{ Root pane } }
	if err := s.call(ctx, "layout.apply", params{
		"tab_id": created.Tab.ID, "focus": false,
		"root": params{"type": "pane", "cwd": spec.Dir, "command": spec.Argv},
	}, &applied); err != nil {
		s.abandon(ctx, created.Shell)
		return pane{}, err
	}
	var got struct{ Pane pane }
	err := s.call(ctx, "pane.get", params{"pane_id": applied.Layout.Root.ID}, &got)
	// A program that has ended already gets a handle that names nothing.
	if err != nil && !errors.Is(err, mux.ErrGone) {
		s.abandon(ctx, applied.Layout.Root)
		return pane{}, err
	}
	got.Pane.server = s
	return got.Pane, nil
}

// abandon clears up after a failure, which is the error worth reporting.
func (s server) abandon(ctx context.Context, p pane) {
	_ = s.call(ctx, "pane.close", params{"pane_id": p.ID}, nil)
}
