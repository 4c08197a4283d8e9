package mcp

import (
	"context"
	"fmt"
	"sync"
	"sync/atomic"
	"time"

	"github.com/modelcontextprotocol/go-sdk/jsonrpc"
)

// watchdog tells a server that hangs from one that is slow: a slow one still
// answers a ping, or has put a question to the client.
type watchdog struct {
	// heard is set by each message from the server, and cleared at each tick.
	heard atomic.Bool

	mu sync.Mutex
	// asked holds the server's requests that the client has yet to answer.
	asked map[jsonrpc.ID]bool
}

// ticks is how often the watchdog looks within one timeout.
const ticks = 20

// setAsked notes that a request of the server's was opened, or closed.
func (w *watchdog) setAsked(id jsonrpc.ID, open bool) {
	w.mu.Lock()
	defer w.mu.Unlock()
	delete(w.asked, id)
	if open && len(w.asked) < maxOpen {
		w.asked[id] = true
	}
}

// alive reports whether the server has spoken since the last tick, or waits for the client.
func (w *watchdog) alive() bool {
	w.mu.Lock()
	defer w.mu.Unlock()
	return w.heard.Swap(false) || len(w.asked) > 0
}

// watchServer counts ticks instead of reading the clock, so that a laptop's
// sleep is not held against the server.
func (s *session) watchServer(ctx context.Context) {
	ticker := time.NewTicker(max(s.Timeout/ticks, time.Millisecond))
	defer ticker.Stop()
	for silent := 0; silent < ticks; {
		select {
		case <-ctx.Done():
			return
		case <-ticker.C:
		}
		silent++
		if s.watch.alive() || !s.awaitsServer() {
			silent = 0
		}
		if silent == ticks/2 {
			go s.ask(ctx, "ping", nil)
		}
	}
	s.fail(s.hung())
}

func (s *session) hung() error {
	return fmt.Errorf("the MCP server %s answered nothing for %s, not even a ping, and was stopped; restart it from the agent, or raise --timeout", s.tools.server(), s.Timeout)
}

func (s *session) awaitsServer() bool {
	s.mu.Lock()
	defer s.mu.Unlock()
	for _, x := range s.pending {
		// A subscription is a request that is meant to stay open, and a server
		// that has come back need not answer an old ping.
		if x.sent && x.method != "subscriptions/listen" && x.method != "ping" {
			return true
		}
	}
	return false
}

// send writes to the server. If that fails the server is gone, and Run says so.
func (s *session) send(message jsonrpc.Message) {
	stuck := time.AfterFunc(s.Timeout, func() { s.fail(s.hung()) })
	defer stuck.Stop()
	_ = s.server.write(message)
}
