// Package herdr runs each terminal as a workspace of the user's own herdr
// server, through its socket. It starts a process only to attach.
//
// Two parts of the contract are beyond herdr: it chooses each terminal's size
// itself, and it discards a terminal, last screen and all, when its program ends.
package herdr

import (
	"context"
	"errors"
	"fmt"

	"jig/engine/sys/proc"
	"jig/engine/work/mux"
)

const (
	installHint = "install herdr 0.8.2 or later, or set spawn.mux to \"pty\""
	// leastProtocol is what herdr 0.8.2 speaks.
	leastProtocol = 20
)

// Mux is the herdr back end. All of its state is in herdr and in the handles.
type Mux struct{}

var _ mux.Mux = (*Mux)(nil)

// New returns the herdr back end.
func New() *Mux { return &Mux{} }

// Name implements mux.Mux.
func (*Mux) Name() string { return "herdr" }

// Check implements mux.Mux. It leaves starting the server to the user, since a
// new one reopens their last session and may resume the agents in it.
func (*Mux) Check() error {
	if _, err := proc.Look("herdr"); err != nil {
		return fmt.Errorf("%w; %s", err, installHint)
	}
	_, err := usersServer(context.Background())
	return err
}

// Paste implements mux.Mux.
func (*Mux) Paste(ctx context.Context, handle, text string) error {
	p, err := find(ctx, handle)
	text = mux.CleanPaste(text)
	if err != nil || text == "" {
		return err
	}
	// Unlike pane.send_text, this brackets the text if the program asked for that.
	return p.call(ctx, "pane.send_input", params{"pane_id": p.ID, "text": text}, nil)
}

// Enter implements mux.Mux.
func (*Mux) Enter(ctx context.Context, handle string) error {
	p, err := find(ctx, handle)
	if err != nil {
		return err
	}
	return p.call(ctx, "pane.send_keys", params{"pane_id": p.ID, "keys": []string{"enter"}}, nil)
}

// Resize implements mux.Mux, and changes nothing: in herdr only a viewer sets a size.
func (*Mux) Resize(ctx context.Context, handle string, _, _ int) error {
	_, err := find(ctx, handle)
	return err
}

// Close implements mux.Mux. It ends the pane alone, so whatever the user opened
// beside it lives on. herdr closes a tab and a workspace with their last pane.
func (*Mux) Close(ctx context.Context, handle string) error {
	p, err := find(ctx, handle)
	if err == nil {
		err = p.call(ctx, "pane.close", params{"pane_id": p.ID}, nil)
	}
	if errors.Is(err, mux.ErrGone) {
		return nil
	}
	return err
}
