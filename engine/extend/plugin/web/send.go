package web

import (
	"bytes"
	"context"
	"crypto/tls"
	"errors"
	"io"
	"net"
	"net/http"
	"net/http/httptrace"
	"slices"
	"sync/atomic"

	"jig/config"
)

const maxReplyHeader = 256 << 10

// stage is how far an exchange got. Nothing is sent before it is connected.
type stage = int32

const (
	shakingHands stage = iota + 1
	connected
)

// Do makes one request. Any status is a Response, and any error is an *Error.
func (c *Client) Do(ctx context.Context, r Request) (Response, error) {
	plain, err := c.prepare(r)
	switch {
	case err != nil:
		return Response{}, err
	case ctx.Err() != nil:
		return Response{}, interrupted(ctx, true)
	case c.service.Transport != nil:
		return c.relay(ctx, plain)
	case c.service.Auth.Type == AuthOAuth:
		return c.withToken(ctx, plain)
	}
	if err := c.authorise(ctx, &plain); err != nil {
		return Response{}, err
	}
	return c.send(ctx, plain)
}

// send makes one request within its timeout. Each has a connection of its own,
// since net/http silently repeats one that fails on a reused connection.
func (c *Client) send(ctx context.Context, out call) (Response, error) {
	ctx, cancel := context.WithTimeout(ctx, out.timeout)
	defer cancel()
	var reached atomic.Int32
	traced := httptrace.WithClientTrace(ctx, &httptrace.ClientTrace{
		TLSHandshakeStart: func() { reached.Store(shakingHands) },
		GotConn:           func(httptrace.GotConnInfo) { reached.Store(connected) },
	})
	req, err := http.NewRequestWithContext(traced, out.method, out.url.String(), bytes.NewReader(out.body))
	if err != nil {
		return Response{}, invalid("the request cannot be written as HTTP; check its path")
	}
	if req.Header = out.header.Clone(); req.UserAgent() == "" {
		req.Header.Set("User-Agent", "jig")
	}
	transport := &http.Transport{
		Proxy: http.ProxyFromEnvironment, DisableKeepAlives: true, MaxResponseHeaderBytes: maxReplyHeader,
		TLSClientConfig: &tls.Config{RootCAs: c.service.Roots, MinVersion: tls.VersionTLS12},
	}
	if c.service.Dial != nil && !out.direct {
		transport.Proxy = nil
		// net/http would let the dial outlive the request.
		transport.DialContext = func(_ context.Context, network, addr string) (net.Conn, error) {
			conn, err := c.service.Dial(ctx, network, addr)
			if err != nil {
				return nil, dialError{err}
			}
			return conn, nil
		}
	}
	defer transport.CloseIdleConnections()
	res, err := transport.RoundTrip(req) // unlike a Client, it follows no redirect
	if err != nil {
		return Response{}, out.failure(ctx, err, reached.Load())
	}
	defer res.Body.Close()
	s := newScrubber(out.credentials)
	body, err := io.ReadAll(io.LimitReader(res.Body, int64(out.limit+s.longest+1)))
	if err != nil {
		return Response{}, out.failure(ctx, err, connected)
	}
	return s.reply(res.StatusCode, res.Header, body, out.limit), nil
}

// relay hands the request to the company's transport, within the request's one timeout.
func (c *Client) relay(ctx context.Context, plain call) (Response, error) {
	ctx, cancel := context.WithTimeout(ctx, plain.timeout)
	defer cancel()
	answer, err := c.service.Transport(ctx, plain.outgoing())
	switch {
	case errors.Is(err, ErrNoTransport):
		return Response{}, &Error{NoTransport, ErrNoTransport.Error(), true}
	case err != nil && ctx.Err() != nil:
		return Response{}, interrupted(ctx, false)
	case err != nil:
		return Response{}, &Error{TransportFailed, "the transport failed: " + plain.quote(err.Error()), false}
	case answer.Refused != "":
		return Response{}, &Error{TransportRefused, "the transport refused: " + plain.quote(answer.Refused), answer.NotSent}
	case answer.Relay != nil:
		out, problem := plain.through(*answer.Relay)
		if problem != "" {
			return Response{}, &Error{TransportFailed, "the transport's relay " + problem, false}
		}
		return c.send(ctx, out)
	case answer.Response == nil || answer.Response.Status < 100 || answer.Response.Status > 599:
		return Response{}, &Error{TransportFailed, "the transport gave no reply; have it answer with response, relay or refused", false}
	}
	header := http.Header{}
	for name, value := range answer.Response.Header {
		header.Add(name, value)
	}
	res := newScrubber(nil).reply(answer.Response.Status, header, bytesOf(answer.Response.Body, answer.Response.BodyBase64), plain.limit)
	res.Truncated = res.Truncated || answer.Response.Truncated
	return res, nil
}

// through returns the call that goes to a relay. What the transport added to it may be a credential.
func (c call) through(relay Outgoing) (out call, problem string) {
	u, err := parseAddress(relay.URL)
	switch {
	case err != nil:
		return out, err.Error()
	case !config.Private(u):
		return out, "is not https; use https, or a relay on loopback"
	case !knownMethod(relay.Method):
		return out, "has no valid method; write one in capitals"
	}
	out = call{
		method: relay.Method, url: *u, header: http.Header{}, body: bytesOf(relay.Body, relay.BodyBase64),
		timeout: c.timeout, limit: c.limit, direct: true,
	}
	for name, value := range relay.Header {
		if value == c.header.Get(name) && validHeader(name, value) {
			out.header.Set(name, value)
		} else if !out.addHeader(name, value) {
			return out, "has a header that cannot be sent; remove it"
		}
	}
	own := c.url.Query()
	for name, values := range u.Query() {
		if !slices.Equal(values, own[name]) && !slices.Contains(values, c.url.String()) {
			out.credentials = append(out.credentials, values...)
		}
	}
	return out, ""
}
