package mcp

import (
	"context"
	"encoding/json"
	"errors"
	"io"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"github.com/modelcontextprotocol/go-sdk/jsonrpc"

	"jig/engine/agent"
)

// endpoint makes a server that an agent connects to look like one on stdio.
type endpoint struct {
	agent.Endpoint
	wire *wire
	live context.Context
	end  func()
	// running holds, by id, what ends each request that has no reply yet.
	running sync.Map
	// asked holds, by id, where the client's answer to each question goes.
	asked  sync.Map
	lastID atomic.Int64
}

func connect(via agent.Connecting, target string) (s server, err error) {
	requests, in := io.Pipe()
	out, replies := io.Pipe()
	live, cancel := context.WithCancel(context.Background())
	e := &endpoint{wire: newWire(requests, replies), live: live, end: func() { cancel(); _ = in.Close(); _ = replies.Close() }}
	if e.Endpoint, err = via.Endpoint(target, e); err != nil {
		e.end()
		return server{}, err
	}
	go e.serve()
	return server{process: e, In: in, Out: out, Err: io.NopCloser(strings.NewReader(""))}, nil
}

// Ended implements process.
func (e *endpoint) Ended() <-chan struct{} { return e.live.Done() }

// Stop implements process.
func (e *endpoint) Stop(context.Context, time.Duration) int {
	e.end()
	e.Close()
	return 0
}

func (e *endpoint) serve() {
	for {
		message, err := e.wire.read()
		if bad := new(badMessage); err != nil && !errors.As(err, &bad) {
			return
		}
		switch m := message.(type) {
		case *jsonrpc.Response:
			if answer, ok := e.asked.LoadAndDelete(m.ID); ok {
				answer.(chan raw) <- raw(m.Result)
			}
		case *jsonrpc.Request:
			if m.IsCall() {
				ctx, cancel := context.WithCancel(e.live)
				e.running.Store(m.ID, cancel)
				go e.answer(ctx, m)
			} else if m.Method == methodCancelled {
				e.drop(idOf(raw(m.Params).Get("requestId")))
			}
		}
	}
}

func (e *endpoint) answer(ctx context.Context, r *jsonrpc.Request) {
	result, err := e.Call(ctx, r.Method, raw(r.Params))
	reply := &jsonrpc.Response{ID: r.ID, Result: json.RawMessage(result)}
	if problem := new(agent.RPCError); errors.As(err, &problem) {
		reply.Error = &jsonrpc.Error{Code: problem.Code, Message: problem.Message, Data: json.RawMessage(problem.Data)}
	} else if err != nil {
		reply = failure(r.ID, err.Error())
	}
	if e.drop(r.ID) {
		_ = e.wire.write(reply)
	}
}

// drop ends a request, and reports whether it was still running.
func (e *endpoint) drop(id jsonrpc.ID) bool {
	cancel, ok := e.running.LoadAndDelete(id)
	if ok {
		cancel.(context.CancelFunc)()
	}
	return ok
}

// Ask implements agent.Client.
func (e *endpoint) Ask(ctx context.Context, method string, params raw) raw {
	id, answer := idOf(encode(e.lastID.Add(1))), make(chan raw, 1)
	e.asked.Store(id, answer)
	defer e.asked.Delete(id)
	_ = e.wire.write(&jsonrpc.Request{ID: id, Method: method, Params: json.RawMessage(params)})
	select {
	case result := <-answer:
		return result
	case <-ctx.Done():
		_ = e.wire.write(&jsonrpc.Request{Method: methodCancelled, Params: json.RawMessage(raw("{}").With("requestId", encode(id.Raw())))})
		return nil
	}
}

// Notify implements agent.Client.
func (e *endpoint) Notify(method string) { _ = e.wire.write(&jsonrpc.Request{Method: method}) }
