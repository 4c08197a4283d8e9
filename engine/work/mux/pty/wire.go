package pty

import (
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"syscall"
	"time"

	"jig/engine/sys/socket"
	"jig/engine/sys/store"
	"jig/engine/work/mux"
	"jig/models"
)

const (
	// version covers the socket and the saved screen. A holder outlives upgrades
	// of jig, so change either only by adding to it.
	version = 1
	// answerTimeout is how long a holder may take to answer.
	answerTimeout = 10 * time.Second
)

type op string

// A connection carries one request and its reply, as JSON. After opAttach it
// goes on: opKeys and opResize one way, the program's output the other.
const (
	opScreen op = "screen"
	opPaste  op = "paste"
	opKeys   op = "keys"
	opResize op = "resize"
	opAttach op = "attach"
	opClose  op = "close"
)

type request struct {
	V    int    `json:"v,omitempty"`
	Op   op     `json:"op"`
	Data []byte `json:"data,omitempty"`
	Cols int    `json:"cols,omitempty"`
	Rows int    `json:"rows,omitempty"`
}

type reply struct {
	Error  string        `json:"error,omitempty"`
	Gone   bool          `json:"gone,omitempty"`
	Screen models.Screen `json:"screen,omitzero"`
	Data   []byte        `json:"data,omitempty"`
	// Alone comes with a screen that nobody is attached to. An older holder never sets it.
	Alone bool `json:"alone,omitempty"`
}

// exitRecord is what a holder saves when it exits: a last screen, or why there is none.
type exitRecord struct {
	V      int           `json:"v"`
	Error  string        `json:"error,omitempty"`
	Screen models.Screen `json:"screen"`
}

// terminal locates one holder's socket and exitRecord.
type terminal struct{ dir, handle string }

func (t terminal) socket() (string, error) {
	return store.SocketPath(filepath.Join(t.dir, t.handle+".sock"))
}

func (t terminal) exitFile() string { return filepath.Join(t.dir, t.handle+".json") }

func (t terminal) discard() error {
	socket, err := t.socket()
	for _, path := range []string{socket, t.exitFile()} {
		if failure := os.Remove(path); !errors.Is(failure, fs.ErrNotExist) {
			err = errors.Join(err, failure)
		}
	}
	return err
}

// screen relies on a holder saving its exitRecord before it stops answering.
func (t terminal) screen(ctx context.Context) (models.Screen, error) {
	live, err := t.ask(ctx, request{Op: opScreen})
	if !errors.Is(err, mux.ErrGone) || !mux.IsToken(t.handle) {
		return live.Screen, err
	}
	var last exitRecord
	switch err = store.ReadJSON(t.exitFile(), version, &last); {
	case errors.Is(err, fs.ErrNotExist):
		err = mux.ErrGone
	case last.Error != "":
		err = errors.New(last.Error)
	}
	return last.Screen, err
}

func (t terminal) ask(ctx context.Context, req request) (reply, error) {
	conn, first, err := t.open(ctx, req)
	if err == nil {
		_ = conn.Close()
	}
	return first, err
}

// open sends a request and reads the first reply. Without an error, the
// connection is the caller's to close.
func (t terminal) open(ctx context.Context, req request) (*socket.Conn, reply, error) {
	if !mux.IsToken(t.handle) {
		return nil, reply{}, mux.ErrGone
	}
	path, err := t.socket()
	if err != nil {
		return nil, reply{}, err
	}
	ctx, cancel := context.WithTimeout(ctx, answerTimeout)
	defer cancel()
	conn, err := socket.Dial(ctx, path)
	if err != nil {
		return nil, reply{}, explain(ctx, err)
	}
	defer context.AfterFunc(ctx, func() { _ = conn.Close() })()
	var first reply
	req.V = version
	if err = conn.Send(req); err == nil {
		err = conn.Receive(&first)
	}
	switch {
	case err != nil:
		err = explain(ctx, err)
	case first.Gone:
		err = mux.ErrGone
	case first.Error != "":
		err = errors.New(first.Error)
	}
	if err != nil {
		_ = conn.Close()
	}
	return conn, first, err
}

// explain tells a holder that has ended from one that is slow or out of reach,
// whose agent may well be running.
func explain(ctx context.Context, err error) error {
	if ctx.Err() != nil {
		return fmt.Errorf("the terminal did not answer: %w", ctx.Err())
	}
	for _, ended := range []error{
		fs.ErrNotExist, io.EOF, io.ErrUnexpectedEOF,
		syscall.ECONNREFUSED, syscall.ECONNRESET, syscall.ENOTCONN, syscall.EPIPE,
	} {
		if errors.Is(err, ended) {
			return mux.ErrGone
		}
	}
	return err
}
