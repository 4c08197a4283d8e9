// Package mux is the contract between jig and a terminal multiplexer. Each
// back end is a package below this one, and one suite tests them all.
package mux

import (
	"context"
	"errors"
	"os"

	"jig/models"
)

// ErrGone reports a terminal that no longer exists, or whose program has ended.
var ErrGone = errors.New("the terminal is gone")

// ErrNoTerminal reports an attempt to attach from a pipe or a file.
var ErrNoTerminal = errors.New("attaching needs a terminal; run this in one, with nothing redirected")

// Spec describes a new terminal.
type Spec struct {
	// ID is unique to the worker, and made of ASCII letters, digits, - and _.
	ID string
	// Title is for people. It may hold any text.
	Title string
	Dir   string
	// Argv is short, and its first word is an absolute path. The program can
	// count on TERM and the multiplexer's own variables, and on no others.
	Argv       []string
	Cols, Rows int
}

// Mux runs programs in terminals that outlive the process that started them.
// A handle is valid in any process, and never reaches another terminal, even
// after the multiplexer has restarted. Sizes and last screens are as far as the
// multiplexer allows: a back end that lacks them says so, and does no harm.
type Mux interface {
	// Name is the value of spawn.mux that chooses this back end.
	Name() string
	// Check returns nil if the back end can run here, or says what to install.
	Check() error
	// Sockets names the sockets, or folders of them, through which a process in
	// this environment could reach the multiplexer's terminals.
	Sockets() []string
	// Start runs a program in a new terminal and returns the terminal's handle.
	Start(ctx context.Context, spec Spec) (handle string, err error)
	// Screens returns what each terminal shows, by handle, at a cost in
	// processes that does not grow with their number. A terminal whose program
	// has ended keeps its last screen until Close. One that is gone is left out.
	// With an error the map may be partial, and says nothing of those it lacks.
	//
	// tmux can lose what a program prints in the instant that it ends, so one
	// whose last words matter stays a moment longer.
	Screens(ctx context.Context, handles ...string) (map[string]models.Screen, error)
	// Paste delivers text as one paste, without submitting it. No character in
	// it acts as a key or an escape sequence, though a program that reads line
	// by line takes each line as it comes.
	Paste(ctx context.Context, handle, text string) error
	// Enter presses the Enter key.
	Enter(ctx context.Context, handle string) error
	// Resize sets the size that the terminal has while nobody is attached.
	Resize(ctx context.Context, handle string, cols, rows int) error
	// Attach puts the terminal in front of the person at in and out, shows the
	// way back, and follows their window's size. It returns when they leave,
	// or at once if it only had to switch their view.
	Attach(ctx context.Context, handle string, in, out *os.File) error
	// Close hangs up on the program and discards the terminal. Closing one that
	// is gone succeeds.
	Close(ctx context.Context, handle string) error
}

// Audience is a multiplexer that can tell whether a person has a terminal in front of them.
type Audience interface {
	Attached(ctx context.Context, handle string) (bool, error)
}

// Sidebar is a multiplexer in a side pane of which jig can run.
type Sidebar interface {
	// Beside runs a program over the rest of the window, with the multiplexer's
	// environment, and returns when that ends. It does nothing and reports false
	// unless this process is in a side pane, with room to work beside it.
	Beside(ctx context.Context, argv []string) (shown bool, err error)
}

// PlainModes switches off what a program that has gone may have left on in a terminal.
const PlainModes = "\x1b[<u\x1b[>4m\x1b[?1049;1000;1002;1003;1004;1006;2004;2026l\x1b[?25h\x1b[m\x1b[r"
