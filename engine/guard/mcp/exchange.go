package mcp

import (
	"context"
	"crypto/rand"
	"encoding/json"
	"errors"
	"fmt"
	"slices"

	"github.com/modelcontextprotocol/go-sdk/jsonrpc"
)

// maxOpen bounds each thing that a session remembers: requests, tasks, tools.
const maxOpen = 10_000

// exchange is a request on its way to the server, until the response.
type exchange struct {
	method string
	params raw
	// progress is the token that notifications about it carry.
	progress jsonrpc.ID
	// cancel withdraws a call that is being admitted.
	cancel context.CancelFunc
	// own takes the result of a request that the proxy has made itself.
	own chan raw

	// These change under the session's lock, while the exchange is pending.
	sent bool
	call *call
}

func (s *session) open(id jsonrpc.ID, x *exchange) error {
	s.mu.Lock()
	defer s.mu.Unlock()
	switch {
	case s.ended:
		return errors.New("the MCP server has ended")
	case s.pending[id] != nil:
		return errors.New("a request with this id is still open")
	case len(s.pending) >= maxOpen:
		return fmt.Errorf("%d requests are open already", maxOpen)
	}
	s.pending[id] = x
	return nil
}

// take closes an exchange. Only one caller gets it, and that caller must answer the request.
func (s *session) take(id jsonrpc.ID, when func(*exchange) bool) *exchange {
	s.mu.Lock()
	defer s.mu.Unlock()
	x := s.pending[id]
	if x == nil || !when(x) {
		return nil
	}
	delete(s.pending, id)
	return x
}

func wasSent(x *exchange) bool { return x.sent }

// abandon answers a request that will get no result. A tool's failure is a
// result, which every agent shows to its model.
func (s *session) abandon(id jsonrpc.ID, x *exchange, message string) {
	x.call.done(true)
	switch {
	case x.own != nil:
		close(x.own)
	case x.method == methodCall:
		_ = s.client.write(&jsonrpc.Response{ID: id, Result: json.RawMessage(failed(x.params, message))})
	default:
		_ = s.client.write(failure(id, message))
	}
}

// ask makes a request of the proxy's own, and returns nil if that fails.
func (s *session) ask(ctx context.Context, method string, params raw) raw {
	id, _ := jsonrpc.MakeID("jig-" + rand.Text())
	if meta := s.tools.clientMeta(); meta != nil {
		params = params.With("_meta", meta)
	}
	x := &exchange{method: method, own: make(chan raw, 1), sent: true}
	if s.open(id, x) != nil {
		return nil
	}
	s.send(&jsonrpc.Request{ID: id, Method: method, Params: json.RawMessage(params)})
	select {
	case result := <-x.own:
		return result
	case <-ctx.Done():
		return nil
	}
}

func idOf(value raw) jsonrpc.ID {
	var decoded any
	if !value.IsObject() && !value.IsArray() {
		_ = json.Unmarshal(value, &decoded)
	}
	id, _ := jsonrpc.MakeID(decoded)
	return id
}

// callsByKey keeps calls by a key. When it is full, the oldest goes.
type callsByKey struct {
	keys  []string
	calls map[string]*call
}

func (h *callsByKey) put(key string, c *call) {
	if h.calls == nil {
		h.calls = map[string]*call{}
	}
	h.remove(key).done(true)
	if len(h.keys) == maxOpen {
		h.remove(h.keys[0]).done(true)
	}
	h.keys, h.calls[key] = append(h.keys, key), c
}

func (h *callsByKey) remove(key string) *call {
	c := h.calls[key]
	if c != nil {
		delete(h.calls, key)
		h.keys = slices.DeleteFunc(h.keys, func(k string) bool { return k == key })
	}
	return c
}

func (h *callsByKey) clear() (all []*call) {
	for _, key := range h.keys {
		all = append(all, h.calls[key])
	}
	*h = callsByKey{}
	return all
}
