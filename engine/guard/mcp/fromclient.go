package mcp

import (
	"context"
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"

	"github.com/modelcontextprotocol/go-sdk/jsonrpc"

	"jig/engine/guard/mcp/hints"
	"jig/models"
)

const (
	methodCall      = "tools/call"
	methodList      = "tools/list"
	methodCancelled = "notifications/cancelled"
)

// listen passes on what the client sends, until it leaves.
func (s *session) listen(ctx context.Context) {
	for {
		message, err := s.client.read()
		var bad *badMessage
		switch {
		case errors.As(err, &bad) && bad.id.IsValid() && !bad.request:
			s.watch.setAsked(bad.id, false)
			s.send(failure(bad.id, "jig refused the client's answer: "+bad.reason))
		case bad != nil:
			s.client.refuse(bad)
		case err != nil:
			return
		}
		switch m := message.(type) {
		case *jsonrpc.Response:
			s.watch.setAsked(m.ID, false)
			s.send(m)
		case *jsonrpc.Request:
			s.request(ctx, m)
		}
	}
}

func (s *session) request(ctx context.Context, r *jsonrpc.Request) {
	params := raw(r.Params)
	if !r.IsCall() {
		s.notify(r)
		return
	}
	s.tools.keepClientMeta(params.Get("_meta"))
	x := &exchange{method: r.Method, params: params, progress: idOf(params.Get("_meta", "progressToken")), sent: r.Method != methodCall}
	ctx, x.cancel = context.WithCancel(ctx)
	if err := s.open(r.ID, x); err != nil {
		x.cancel()
		_ = s.client.write(failure(r.ID, "jig: "+err.Error()))
		return
	}
	if r.Method != methodCall {
		x.cancel()
		s.send(r)
		return
	}
	// A call that waits for a person holds up nothing else.
	s.admitting.Go(func() {
		defer x.cancel()
		s.forward(ctx, r, x)
	})
}

func (s *session) notify(r *jsonrpc.Request) {
	switch r.Method {
	case methodCall:
		s.warn("dropped a tool call that has no id")
		return
	case methodCancelled:
		s.sending.Lock()
		defer s.sending.Unlock()
		if x := s.take(idOf(raw(r.Params).Get("requestId")), func(x *exchange) bool { return x.own == nil }); x != nil {
			x.cancel()
			x.call.done(true)
			if !x.sent {
				return
			}
		}
	}
	s.send(r)
}

// forward sends a call on once it is admitted.
func (s *session) forward(ctx context.Context, r *jsonrpc.Request, x *exchange) {
	c, err := s.admit(ctx, x.params)
	if err != nil {
		if s.take(r.ID, func(open *exchange) bool { return open == x }) != nil {
			s.abandon(r.ID, x, err.Error())
		}
		return
	}
	s.sending.Lock()
	defer s.sending.Unlock()
	s.mu.Lock()
	wanted := s.pending[r.ID] == x
	if wanted {
		x.call, x.sent = c, true
	}
	s.mu.Unlock()
	if !wanted {
		c.done(true)
		return
	}
	s.send(r)
}

func (s *session) admit(ctx context.Context, params raw) (*call, error) {
	name := params.Get("name").Text()
	if name == "" {
		return nil, errors.New("jig refused this call: it names no tool")
	}
	input, err := inputOf(params.Get("arguments"))
	if err != nil {
		return nil, err
	}
	if params.Get("requestState") != nil || params.Get("inputResponses") != nil {
		s.mu.Lock()
		c := s.paused.remove(resumeKey(params, params.Get("requestState")))
		s.mu.Unlock()
		if c != nil {
			return c, nil
		}
	}
	known := s.lookUp(ctx, name)
	admitted, err := s.Guard.Admit(ctx, models.Call{Tool: hints.Name(s.tools.server(), name), Input: input, Cwd: s.Cwd, Hints: known.hints})
	if err != nil {
		return nil, err
	}
	return &call{admitted: admitted, schema: known.output, progress: idOf(params.Get("_meta", "progressToken"))}, nil
}

func inputOf(arguments raw) (json.RawMessage, error) {
	switch {
	case len(arguments) == 0 || string(arguments) == "null":
		return json.RawMessage("{}"), nil
	case !arguments.IsObject():
		return nil, errors.New("jig refused this call: its arguments must be a JSON object")
	}
	return json.RawMessage(arguments), nil
}

// resumeKey identifies a call that the server has paused for input. The
// client sends it again with that input, and it needs no second approval.
func resumeKey(params, state raw) string {
	sum := sha256.Sum256(fmt.Appendf(nil, "%s %s %q", params.Get("name"), params.Get("arguments"), state.Text()))
	return string(sum[:])
}
