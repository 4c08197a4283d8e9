package mcp

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"

	"github.com/modelcontextprotocol/go-sdk/jsonrpc"
)

// maxWarnings keeps a server that logs to its stdout from filling the agent's log.
const maxWarnings = 20

// relay passes on what the server sends, until its output ends.
func (s *session) relay(ctx context.Context) {
	for warnings := 0; ; {
		message, err := s.server.read()
		var bad *badMessage
		if errors.As(err, &bad) {
			if warnings++; warnings <= maxWarnings {
				s.warn("withheld a line from the MCP server: %s", bad.reason)
			}
			s.withhold(ctx, bad)
			continue
		}
		if err != nil {
			return
		}
		s.watch.heard.Store(true)
		switch m := message.(type) {
		case *jsonrpc.Response:
			s.respond(m)
		case *jsonrpc.Request:
			s.passServerRequest(ctx, m)
		}
	}
}

// withhold tells whoever waits for a message that it will not come.
func (s *session) withhold(ctx context.Context, bad *badMessage) {
	switch {
	case !bad.id.IsValid() || ctx.Err() != nil:
	case bad.request:
		// The server may be writing, and will not read until the proxy has read from it.
		go s.send(failure(bad.id, "jig withheld this request: "+bad.reason))
	default:
		if x := s.take(bad.id, wasSent); x != nil {
			s.abandon(bad.id, x, withheld(bad))
		}
	}
}

func withheld(reason error) string { return fmt.Sprint("jig withheld the server's answer: ", reason) }

// respond drops a response that nobody waits for, since there is no telling
// how it would have to be cleaned.
func (s *session) respond(r *jsonrpc.Response) {
	x := s.take(r.ID, wasSent)
	if x == nil {
		return
	}
	defer saveMemory(len(r.Result))()
	var (
		clean   = &jsonrpc.Response{ID: r.ID}
		result  raw
		problem *jsonrpc.Error
		err     error
	)
	switch {
	case errors.As(r.Error, &problem):
		clean.Error, err = s.cleanError(x, problem)
	case !raw(r.Result).IsObject() && (r.Result == nil || x.method == methodCall):
		err = errors.New("it holds no result")
	default:
		result, err = s.redact(s.result(x, raw(r.Result)))
		clean.Result = json.RawMessage(result)
	}
	switch {
	case err != nil:
		s.abandon(r.ID, x, withheld(err))
	case x.own != nil:
		x.own <- result
	default:
		_ = s.client.write(clean)
	}
}

// result learns from a result, and cleans what belongs to a call.
func (s *session) result(x *exchange, result raw) raw {
	s.tools.setReportedName(result.Get("_meta", protocolKey+"serverInfo", "name").Text())
	switch x.method {
	case "initialize":
		s.tools.setReportedName(result.Get("serverInfo", "name").Text())
	case methodList:
		return s.list(result)
	case methodCall:
		return s.callResult(x, result)
	case "tasks/result":
		return s.taskResult(x.params.Get("taskId").Text(), result)
	case "tasks/get", "tasks/cancel":
		return s.task(result)
	case "tasks/list":
		return result.At("tasks", func(tasks raw) raw {
			return tasks.Edit(func(_ string, task raw) raw { return s.task(task) })
		})
	}
	return result
}

func (s *session) callResult(x *exchange, result raw) raw {
	task := result.Get("task", "taskId").Text()
	if result.Get("resultType").Text() == "task" {
		task = result.Get("taskId").Text()
	}
	paused := result.Get("resultType").Text() == "input_required"
	if task == "" && !paused {
		defer x.call.done(result.Get("isError").IsTrue())
		return x.call.result(result)
	}
	s.mu.Lock()
	if paused {
		s.paused.put(resumeKey(x.params, result.Get("requestState")), x.call)
	} else {
		s.tasks.put(task, x.call)
	}
	s.mu.Unlock()
	return x.call.result(result)
}

func (s *session) cleanError(x *exchange, cleanError *jsonrpc.Error) (*jsonrpc.Error, error) {
	c, body := x.call, encode(cleanError)
	if x.method == "tasks/result" {
		c = s.owner(x.params.Get("taskId").Text())
	}
	if c != nil {
		defer c.done(true)
		body = c.cleanError(body)
	}
	body, err := s.redact(body)
	return &jsonrpc.Error{Code: cleanError.Code, Message: body.Get("message").Text(), Data: json.RawMessage(body.Get("data"))}, err
}

// passServerRequest passes on a request or a notification.
func (s *session) passServerRequest(ctx context.Context, r *jsonrpc.Request) {
	params := raw(r.Params)
	switch r.Method {
	case "notifications/tools/list_changed":
		s.tools.forget()
	case methodCancelled:
		s.watch.setAsked(idOf(params.Get("requestId")), false)
	case "notifications/progress":
		params = params.At("message", s.callByProgress(idOf(params.Get("progressToken"))).cleanProgress)
	case "notifications/tasks/status", "notifications/tasks":
		params = s.task(params)
	}
	clean, err := s.redact(params)
	if err != nil {
		s.withhold(ctx, &badMessage{reason: err.Error(), id: r.ID, request: true})
		return
	}
	// This address is for a person's browser, and a sign-in fails without its token.
	if url := params.Get("url"); r.Method == "elicitation/create" && url.IsString() {
		clean = clean.With("url", url)
	}
	if r.IsCall() {
		s.watch.setAsked(r.ID, true)
	}
	_ = s.client.write(&jsonrpc.Request{ID: r.ID, Method: r.Method, Params: json.RawMessage(clean)})
}

// callByProgress returns the call that a progress token belongs to, if any.
func (s *session) callByProgress(token jsonrpc.ID) *call {
	s.mu.Lock()
	defer s.mu.Unlock()
	for _, x := range s.pending {
		if x.progress == token && x.call != nil {
			return x.call
		}
	}
	for _, c := range s.tasks.calls {
		if c.progress == token {
			return c
		}
	}
	return nil
}
