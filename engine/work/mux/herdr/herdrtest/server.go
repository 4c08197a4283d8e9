// Package herdrtest is a stand-in for herdr 0.8.2: a server on a private
// socket that runs real programs on real terminals, and a herdr command.
//
// It knows only the methods that jig uses, with herdr's names for them and for
// their fields. Any other request fails the test, even one with an extra field
// that herdr would ignore.
package herdrtest

import (
	"bufio"
	"encoding/json"
	"io"
	"net"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"

	"jig/engine/sys/proc"
	"jig/engine/sys/testkit"
)

const maxRequest = 1 << 20

// Fault is a way for a method to go wrong.
type Fault int

// The faults. None but Lose lets the request take effect.
const (
	Healthy Fault = iota
	Hang          // never answer
	Fail          // answer with an error
	Drop          // hang up
	Lose          // act, and then hang up
	Garble        // answer with a result of another type
)

// Server is a running stand-in.
type Server struct {
	// Socket is the value for HERDR_SOCKET_PATH.
	Socket string

	t       testing.TB
	dir     string
	env     []string
	running sync.WaitGroup

	mu                    sync.Mutex
	listener              net.Listener
	cols, rows, protocol  int
	panes                 []*pane
	workspaces, terminals int
	focused               *pane
	faults                map[string]Fault
	after                 map[string]func()
	calls, notices        []string
}

// Start runs a server until the test ends. env is the environment of the
// throw-away machine, which its panes inherit; SHELL in it is their shell.
func Start(t testing.TB, env []string) *Server {
	t.Helper()
	dir := testkit.Dir(t)
	s := &Server{
		Socket: filepath.Join(dir, "herdr.sock"), t: t, dir: dir, env: slices.Clone(env),
		cols: 120, rows: 40, protocol: 20, faults: map[string]Fault{}, after: map[string]func(){},
	}
	stopViewers := s.serveViewers()
	s.listen()
	t.Cleanup(func() {
		s.Stop()
		stopViewers()
		s.running.Wait()
	})
	return s
}

// Env returns the machine's environment, changed so that jig finds this server
// and the herdr command. It is that of a terminal outside herdr.
func (s *Server) Env() []string {
	return append(proc.Without(s.env, "PATH", "HERDR_SOCKET_PATH"),
		"PATH="+filepath.Dir(s.program())+":"+s.getenv("PATH"), "HERDR_SOCKET_PATH="+s.Socket)
}

// Setenv gives this process the variables of Env until the test ends.
func (s *Server) Setenv() {
	for _, entry := range s.Env() {
		name, value, _ := strings.Cut(entry, "=")
		s.t.Setenv(name, value)
	}
}

func (s *Server) getenv(name string) string { return proc.Getenv(s.env, name) }

func (s *Server) listen() {
	_ = os.Remove(s.Socket)
	listener, err := net.ListenUnix("unix", &net.UnixAddr{Net: "unix", Name: s.Socket})
	if err != nil {
		s.t.Error(err)
		return
	}
	listener.SetUnlinkOnClose(false) // as after a crash
	s.listener = listener
	s.running.Go(func() {
		for {
			conn, err := listener.Accept()
			if err != nil {
				return
			}
			go s.serve(conn)
		}
	})
}

func (s *Server) serve(conn net.Conn) {
	defer conn.Close()
	line, err := bufio.NewReader(io.LimitReader(conn, maxRequest)).ReadBytes('\n')
	if err != nil {
		return
	}
	var request struct {
		ID     string          `json:"id"`
		Method string          `json:"method"`
		Params json.RawMessage `json:"params"`
	}
	if err := decode(line, &request, "id", "method", "params"); err != nil {
		s.t.Errorf("herdr got %.200s: %v", line, err)
		return
	}
	reply, fault, after := s.answer(request.Method, request.Params)
	if after != nil {
		after()
	}
	switch fault {
	case Hang:
		_, _ = io.Copy(io.Discard, conn)
	case Drop, Lose:
	default:
		reply["id"] = request.ID
		_ = json.NewEncoder(conn).Encode(reply)
	}
}

func (s *Server) answer(method string, params []byte) (reply object, fault Fault, after func()) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.calls = append(s.calls, method)
	fault, after = s.faults[method], s.after[method]
	delete(s.after, method)
	switch {
	case s.listener == nil:
		return nil, Drop, nil
	case fault == Garble:
		reply = result("ok", object{})
	case fault == Fail:
		reply = refuse("internal_error", "told to fail")
	case fault == Healthy, fault == Lose:
		var err error
		if reply, err = s.dispatch(method, params); err != nil {
			s.t.Errorf("herdr got %s %.200s: %v", method, params, err)
			reply = refuse("invalid_request", err.Error())
		}
	}
	return reply, fault, after
}
