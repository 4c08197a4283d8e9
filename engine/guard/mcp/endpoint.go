package mcp

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"os"
	"strings"
	"sync"
	"time"

	"github.com/modelcontextprotocol/go-sdk/jsonrpc"

	"jig/engine/agent"
)

const sessionHeader, versionHeader = "Mcp-Session-Id", "Mcp-Protocol-Version"

var errSessionGone = errors.New("the server has ended the session")

// endpoint makes a server over HTTP look like one on stdio. The SDK's transport
// will not do: without the SDK's client it sends no version and opens no stream,
// and one failed request ends it.
type endpoint struct {
	url    string
	client http.Client
	out    *wire
	live   context.Context
	end    func()

	// greeting is held while a session begins, and hello is the request that begins one.
	greeting sync.Mutex
	hello    *jsonrpc.Request

	// running holds, by id, what ends each request that has no reply yet.
	running sync.Map

	mu     sync.Mutex
	header http.Header
}

// dial returns the server that a file describes, as yet unconnected.
func dial(file string) (server, error) {
	var at agent.Endpoint
	data, err := os.ReadFile(file)
	if err != nil || json.Unmarshal(data, &at) != nil || at.Version != agent.EndpointVersion {
		return server{}, fmt.Errorf("%s does not describe an MCP server; restart the worker with `jig kill` and `jig resume`", file)
	}
	header, err := headersOf(at)
	if err != nil {
		return server{}, err
	}
	requests, in := io.Pipe()
	out, replies := io.Pipe()
	live, cancel := context.WithCancel(context.Background())
	e := &endpoint{url: at.URL, header: header, out: newWire(nil, replies), live: live, end: func() { cancel(); _ = in.Close(); _ = replies.Close() }}
	e.client.CheckRedirect = func(next *http.Request, via []*http.Request) error {
		if first := via[0].URL; len(via) > 10 || next.URL.Host != first.Host || next.URL.Scheme != first.Scheme {
			return http.ErrUseLastResponse // the headers are for this server alone
		}
		return nil
	}
	go e.forward(newWire(requests, nil))
	return server{process: e, In: in, Out: out, Err: http.NoBody}, nil
}

func headersOf(at agent.Endpoint) (http.Header, error) {
	header := http.Header{"Accept": {"application/json, text/event-stream"}, "Content-Type": {"application/json"}}
	if at.Client != "" {
		header.Set("User-Agent", at.Client)
	}
	for name, value := range at.Headers {
		header.Set(name, value)
	}
	for name, variable := range at.Variables {
		if value := strings.TrimSpace(os.Getenv(variable)); value != "" {
			header.Set(name, value)
		}
	}
	if at.Bearer != "" {
		token := os.Getenv(at.Bearer)
		if token == "" {
			return nil, fmt.Errorf("the MCP server's token is missing; set %s before you spawn", at.Bearer)
		}
		header.Set("Authorization", "Bearer "+token)
	}
	return header, nil
}

// Ended implements process.
func (e *endpoint) Ended() <-chan struct{} { return e.live.Done() }

// Stop implements process. It tells the server that the session is over.
func (e *endpoint) Stop(ctx context.Context, _ time.Duration) int {
	e.end()
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), time.Second)
	defer cancel()
	if header := e.headers(); header.Get(sessionHeader) != "" {
		if reply, err := e.do(ctx, http.MethodDelete, header, nil); err == nil {
			_ = reply.Body.Close()
		}
	}
	return 0
}

// forward sends calls side by side, and all else in order.
func (e *endpoint) forward(in *wire) {
	for {
		message, err := in.read()
		var bad *badMessage
		if errors.As(err, &bad) {
			continue
		} else if err != nil {
			return
		}
		call, ok := message.(*jsonrpc.Request)
		if ok && call.IsCall() {
			ctx, cancel := context.WithCancel(e.live)
			e.running.Store(call.ID, cancel)
			go func() { e.call(ctx, call); e.drop(call.ID) }()
			continue
		}
		e.notify(message)
		if ok && call.Method == methodCancelled { // the server will not answer, so nothing else would end it
			e.drop(idOf(raw(call.Params).Get("requestId")))
		}
	}
}

func (e *endpoint) drop(id jsonrpc.ID) {
	if cancel, ok := e.running.LoadAndDelete(id); ok {
		cancel.(context.CancelFunc)()
	}
}

// call sees to it that a request gets a reply. A server that no longer knows
// the session has not run the request, so that is sent again in a new one.
func (e *endpoint) call(ctx context.Context, call *jsonrpc.Request) {
	var err error
	if header := e.headers(); call.Method == "initialize" {
		e.greeting.Lock()
		e.hello = call
		err = e.greet(e.pass)
		e.greeting.Unlock()
	} else if err = e.exchange(ctx, call, header, e.pass); errors.Is(err, errSessionGone) {
		if err = e.renew(header.Get(sessionHeader)); err == nil {
			err = e.exchange(ctx, call, e.headers(), e.pass)
		}
	}
	if err != nil && ctx.Err() == nil {
		_ = e.out.write(failure(call.ID, err.Error()))
	}
}

func (e *endpoint) greet(pass func(raw)) error {
	header := e.headers()
	header.Del(sessionHeader)
	header.Del(versionHeader)
	return e.exchange(e.live, e.hello, header, func(message raw) {
		if version := message.Get("result", "protocolVersion").Text(); version != "" {
			e.setHeader(versionHeader, version)
		}
		pass(message)
	})
}

// renew begins a new session, unless another call has just done so.
func (e *endpoint) renew(gone string) error {
	e.greeting.Lock()
	defer e.greeting.Unlock()
	if e.headers().Get(sessionHeader) != gone {
		return nil
	}
	err := e.greet(func(raw) {})
	if err == nil {
		e.notify(&jsonrpc.Request{Method: "notifications/initialized"})
	}
	return err
}

// notify sends a message that has no reply.
func (e *endpoint) notify(message jsonrpc.Message) {
	ctx, cancel := context.WithTimeout(e.live, 30*time.Second)
	defer cancel()
	header := e.headers()
	if reply, err := e.do(ctx, http.MethodPost, header, message); err == nil {
		_ = reply.Body.Close()
	}
	if r, ok := message.(*jsonrpc.Request); ok && r.Method == "notifications/initialized" {
		go e.listen(header)
	}
}

// listen passes on what the server says unasked, until that refuses the stream.
func (e *endpoint) listen(header http.Header) {
	for stream := new(events); e.resume(e.live, stream, header, func(message raw) bool { e.pass(message); return true }) == nil; {
		stream.pause(e.live)
	}
}

// exchange posts a request, and passes on each message up to its reply.
func (e *endpoint) exchange(ctx context.Context, call *jsonrpc.Request, header http.Header, pass func(raw)) error {
	reply, err := e.do(ctx, http.MethodPost, header, call)
	if err != nil {
		return err
	}
	if id := reply.Header.Get(sessionHeader); id != "" && call.Method == "initialize" {
		e.setHeader(sessionHeader, id)
		header.Set(sessionHeader, id)
	}
	answered, stream := false, new(events)
	each := func(message raw) bool {
		answered = message.Get("method") == nil && idOf(message.Get("id")) == call.ID
		pass(message)
		return !answered
	}
	// A server may close the stream of a slow call, for the client to come back.
	for err = stream.read(reply, each); err == nil && !answered && stream.last != ""; {
		stream.pause(ctx)
		if err = e.resume(ctx, stream, header, each); err != nil {
			return fmt.Errorf("the call may have run, but its answer was lost: %s", err.Error())
		}
	}
	if err == nil && !answered {
		return errors.New("the server closed the connection without an answer")
	}
	return err
}

func (e *endpoint) resume(ctx context.Context, stream *events, header http.Header, each func(raw) bool) error {
	header = header.Clone()
	header.Set("Accept", "text/event-stream")
	if stream.last != "" {
		header.Set("Last-Event-Id", stream.last)
	}
	reply, err := e.do(ctx, http.MethodGet, header, nil)
	if err != nil {
		return err
	}
	if !isStream(reply) {
		_ = reply.Body.Close()
		return errors.New("the server offers no stream")
	}
	return stream.read(reply, each)
}

// do returns a reply that reports success. Its errors leave out the address, which may hold a key.
func (e *endpoint) do(ctx context.Context, method string, header http.Header, message jsonrpc.Message) (reply *http.Response, err error) {
	var body []byte
	if message != nil {
		body, _ = jsonrpc.EncodeMessage(message) // it was decoded a moment ago
	}
	request, err := http.NewRequestWithContext(ctx, method, e.url, bytes.NewReader(body))
	if err == nil {
		request.Header, request.Host = header, header.Get("Host")
		reply, err = e.client.Do(request)
	}
	if failed := new(url.Error); errors.As(err, &failed) {
		return nil, fmt.Errorf("the server cannot be reached: %w", failed.Err)
	}
	if err != nil || reply.StatusCode < http.StatusMultipleChoices {
		return reply, err
	}
	defer reply.Body.Close()
	if reply.StatusCode == http.StatusNotFound && header.Get(sessionHeader) != "" {
		return nil, errSessionGone
	}
	said, _ := io.ReadAll(io.LimitReader(reply.Body, 64<<10))
	return nil, fmt.Errorf("the server answered %s: %s", reply.Status, bytes.ToValidUTF8(said, nil))
}

// pass writes a message as one line. The proxy checks it as it would a program's.
func (e *endpoint) pass(message raw) {
	e.out.mu.Lock()
	defer e.out.mu.Unlock()
	_, _ = e.out.out.Write(append(bytes.ReplaceAll(message, []byte("\n"), []byte(" ")), '\n'))
}

func (e *endpoint) headers() http.Header {
	e.mu.Lock()
	defer e.mu.Unlock()
	return e.header.Clone()
}

func (e *endpoint) setHeader(name, value string) {
	e.mu.Lock()
	defer e.mu.Unlock()
	e.header.Set(name, value)
}
