package herdr

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"net"
	"os"
	"path/filepath"
	"syscall"
	"time"

	"jig/engine/sys/store"
	"jig/engine/work/mux"
)

const (
	socketVariable = "HERDR_SOCKET_PATH"
	callTimeout    = 10 * time.Second
	// maxRequest is the longest line that herdr reads.
	maxRequest = 1 << 20
	maxReply   = 32 << 20
)

// server is one run of a herdr server. Pane ids mean something else to the
// next run, so no call made through this value reaches that one.
type server struct {
	socket string
	bound  fs.FileInfo
}

func serverAt(socket string) (server, error) {
	bound, err := os.Stat(socket)
	return server{socket, bound}, goneIfAbsent(err)
}

func configDir() string {
	return filepath.Join(cmp.Or(os.Getenv("XDG_CONFIG_HOME"), filepath.Join(os.Getenv("HOME"), ".config")), "herdr")
}

// Sockets implements mux.Mux.
func (*Mux) Sockets() []string {
	if socket, err := usersSocket(); err == nil {
		return []string{configDir(), socket}
	}
	return []string{configDir()}
}

// usersSocket looks where the herdr command would.
func usersSocket() (string, error) {
	if socket := os.Getenv(socketVariable); socket != "" {
		return filepath.Abs(socket)
	}
	dir := configDir()
	if session := os.Getenv("HERDR_SESSION"); session != "" && session != "default" {
		dir = filepath.Join(dir, "sessions", session)
	}
	return filepath.Abs(filepath.Join(dir, "herdr.sock"))
}

// usersServer returns the server for new terminals, or says what to do about it.
func usersServer(ctx context.Context) (server, error) {
	socket, err := usersSocket()
	if err != nil {
		return server{}, err
	}
	var pong struct {
		Version  string
		Protocol int
	}
	s, err := serverAt(socket)
	if err == nil {
		err = s.call(ctx, "ping", params{}, &pong)
	}
	switch {
	case errors.Is(err, mux.ErrGone):
		return s, fmt.Errorf("herdr is not running at %s; start it with `herdr`, or set spawn.mux to \"pty\"", socket)
	case err == nil && pong.Protocol < leastProtocol:
		return s, fmt.Errorf("the running herdr %s is too old; %s", pong.Version, installHint)
	}
	return s, err
}

func goneIfAbsent(err error) error {
	if errors.Is(err, fs.ErrNotExist) || errors.Is(err, syscall.ECONNREFUSED) {
		return mux.ErrGone
	}
	return err
}

type params map[string]any

// refusal is an error that herdr answered with.
type refusal struct{ Code, Message string }

func (r *refusal) Error() string { return fmt.Sprintf("%s (%s)", r.Message, r.Code) }

// call makes one request, and decodes its result unless result is nil. It never
// tries twice, since input that got no answer may still have been typed.
func (s server) call(ctx context.Context, method string, p params, result any) error {
	request := append(store.Marshal(params{"id": "jig", "method": method, "params": p}), '\n')
	if len(request) > maxRequest {
		return errors.New("herdr takes at most 1 MiB at once; put the text in a file and send its path")
	}
	raw, err := s.exchange(ctx, request)
	if err == nil && result != nil {
		err = json.Unmarshal(raw, result)
	}
	var refused *refusal
	switch {
	case err == nil:
		return nil
	case errors.Is(err, mux.ErrGone), errors.As(err, &refused) && refused.Code == "pane_not_found":
		return mux.ErrGone
	case ctx.Err() != nil:
		return ctx.Err()
	case errors.Is(err, os.ErrDeadlineExceeded):
		return fmt.Errorf("herdr did not answer %s within %s", method, callTimeout)
	}
	return fmt.Errorf("herdr: %s: %w", method, err)
}

func (s server) exchange(ctx context.Context, request []byte) (json.RawMessage, error) {
	conn, err := (&net.Dialer{Timeout: callTimeout}).DialContext(ctx, "unix", s.socket)
	if err != nil {
		return nil, goneIfAbsent(err)
	}
	defer conn.Close()
	// Each run binds a new file. Looking after connecting leaves no gap.
	now, err := serverAt(s.socket)
	if err != nil {
		return nil, err
	}
	if !os.SameFile(now.bound, s.bound) || !now.bound.ModTime().Equal(s.bound.ModTime()) {
		return nil, mux.ErrGone
	}
	_ = conn.SetDeadline(time.Now().Add(callTimeout))
	defer context.AfterFunc(ctx, func() { _ = conn.SetDeadline(time.Now()) })()
	if _, err := conn.Write(request); err != nil {
		return nil, err
	}
	var reply struct {
		Result json.RawMessage
		Error  *refusal
	}
	switch err := json.NewDecoder(io.LimitReader(conn, maxReply)).Decode(&reply); {
	case errors.Is(err, io.EOF), errors.Is(err, io.ErrUnexpectedEOF):
		return nil, errors.New("the server hung up without answering")
	case err != nil:
		return nil, err
	case reply.Error != nil:
		return nil, reply.Error
	case reply.Result == nil:
		return nil, errors.New("the answer holds no result")
	}
	return reply.Result, nil
}
