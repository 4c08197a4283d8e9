// Package mcp stands between an agent and an MCP server, and serves jig's own
// tools. It is the only importer of the MCP SDK.
//
// The proxy relays JSON-RPC messages instead of being a client and a server,
// so the two ends agree on versions and capabilities themselves, and what jig
// does not know passes too. No call reaches the server unless it is admitted,
// and nothing from the server reaches the agent unless it is cleaned.
package mcp

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"path/filepath"
	"sync"
	"time"

	"github.com/modelcontextprotocol/go-sdk/jsonrpc"

	"jig/engine/agent"
	"jig/engine/guard/admission"
	"jig/engine/guard/mask"
	"jig/engine/guard/mcp/hints"
	"jig/engine/sys/store"
)

const (
	// DefaultTimeout is how long a server may answer nothing, a ping included.
	DefaultTimeout = 5 * time.Minute
	// shutdownWait is how long each step may take once the client has left.
	shutdownWait = 5 * time.Second
)

// Proxy describes one wrapped server.
type Proxy struct {
	Guard admission.Controller
	Dirs  store.Dirs
	Cwd   string
	Argv  []string
	// Via, if set, connects to the server that the last of Argv describes.
	Via agent.Connecting
	// Name is what rules call the server. If it is empty, the server says.
	Name    string
	Timeout time.Duration
}

// session is a running Proxy.
type session struct {
	Proxy
	client, server *wire
	cleaner        *mask.Cleaner
	log            io.Writer
	tools          *catalog
	watch          watchdog
	// fail ends the session, with the error that waiting requests get.
	fail context.CancelCauseFunc
	// admitting counts the calls that are neither refused nor sent yet.
	admitting sync.WaitGroup
	// sending keeps a cancellation from overtaking its call.
	sending sync.Mutex

	mu      sync.Mutex
	ended   bool
	pending map[jsonrpc.ID]*exchange
	// tasks and paused hold calls that have had a reply, and no result yet.
	tasks, paused callsByKey
}

var errClientLeft = errors.New("the client closed the connection before the server answered")

// Run starts the server, and relays until it, the client or ctx ends. The
// server does not outlive it.
func (p Proxy) Run(ctx context.Context, in io.Reader, out, log io.Writer) error {
	server, err := p.start()
	if err != nil {
		return err
	}
	live, fail := context.WithCancelCause(ctx)
	defer fail(nil)
	s := &session{
		Proxy: p, client: newWire(in, out), server: newWire(server.Out, server.In), cleaner: p.Guard.Cleaner(), log: log,
		tools: newCatalog(p.Name, filepath.Base(p.Argv[0]), &hints.Publisher{Dirs: p.Dirs, Root: p.Guard.Root()}),
		fail:  fail, pending: map[jsonrpc.ID]*exchange{}, watch: watchdog{asked: map[jsonrpc.ID]bool{}},
	}
	s.Timeout = cmp.Or(p.Timeout, DefaultTimeout)
	left := inBackground(func() {
		s.listen(live)
		waitAtMost(inBackground(s.admitting.Wait), shutdownWait)
	})
	closed := inBackground(func() { s.relay(live) })
	logged := inBackground(func() { s.passLog(server.Err) })
	go s.watchServer(live)
	go s.relistOnChange(live)

	patience := time.Duration(0)
	select {
	case <-left:
		fail(errClientLeft)
		patience = shutdownWait
	case <-closed:
		patience = time.Second
	case <-server.Ended():
	case <-live.Done():
	}
	s.tools.close()
	code := server.Stop(ctx, patience)
	// Something that the server detached may hold its pipes open.
	waitAtMost(closed, shutdownWait)
	_ = server.Out.Close()
	waitAtMost(logged, time.Second)
	_ = server.Err.Close()

	fail(fmt.Errorf("the MCP server %s ended with code %d; see its log, then restart it from the agent", s.tools.server(), code))
	cause := context.Cause(live)
	waitAtMost(inBackground(func() { s.end(cause); s.admitting.Wait() }), shutdownWait)
	if ctx.Err() != nil || errors.Is(cause, errClientLeft) {
		return nil
	}
	return cause
}

// end answers whatever still waits.
func (s *session) end(cause error) {
	s.mu.Lock()
	pending, unfinished := s.pending, append(s.tasks.clear(), s.paused.clear()...)
	s.pending, s.ended = nil, true
	s.mu.Unlock()
	for id, x := range pending {
		s.abandon(id, x, "jig: "+cause.Error())
	}
	for _, c := range unfinished {
		c.done(true)
	}
}

// passLog hands on the server's stderr. The stream holds back what could be
// the start of a secret.
func (s *session) passLog(stderr io.Reader) {
	clean := s.cleaner.Stream(s.log)
	_, _ = io.Copy(clean, stderr)
	_ = clean.Close()
	_, _ = io.Copy(io.Discard, stderr) // a log that nobody reads must not stall the server
}

func (s *session) warn(format string, args ...any) {
	_, _ = fmt.Fprintf(s.log, "jig: "+format+"\n", args...)
}

func inBackground(work func()) <-chan struct{} {
	done := make(chan struct{})
	go func() {
		defer close(done)
		work()
	}()
	return done
}

func waitAtMost(done <-chan struct{}, limit time.Duration) {
	select {
	case <-done:
	case <-time.After(limit):
	}
}
