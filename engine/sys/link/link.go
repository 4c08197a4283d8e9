// Package link lets one jig call the methods of another's parts, over any stream
// of bytes. HTTP/2 carries the calls side by side, cancels them, and notices a dead
// peer. Calls go one way: the serving end can only answer, and its answers are bounded.
//
// A call's arguments travel as JSON, but for these: an io.Reader is streamed to the
// method, and what it writes to an io.Writer or passes to a function is streamed back.
package link

import (
	"context"
	"errors"
	"io"
	"log"
	"net"
	"net/http"
	"net/http/httputil"
	"time"
)

const (
	// After pingAfter of silence one end pings the other, and gives up if that stays silent for pingTimeout.
	pingAfter, pingTimeout = 5 * time.Second, 10 * time.Second
	// mostCalls may be under way at once, on one link.
	mostCalls = 1000
	// callBuffer is how much input may wait for one call. The link has room for that of all, so that none holds up another.
	callBuffer = 1 << 20
)

// ErrBroken reports that a link broke during a call, which may or may not have had its effect.
var ErrBroken = errors.New("the link broke")

func protocols() *http.Protocols {
	var p http.Protocols
	p.SetUnencryptedHTTP2(true)
	return &p
}

func settings() *http.HTTP2Config {
	return &http.HTTP2Config{
		SendPingTimeout: pingAfter, PingTimeout: pingTimeout, MaxConcurrentStreams: mostCalls,
		MaxReceiveBufferPerStream: callBuffer, MaxReceiveBufferPerConnection: mostCalls * callBuffer,
	}
}

// Link is the calling end. It is safe for concurrent use.
type Link struct{ conn *http.ClientConn }

// Open starts a link over a stream, which it owns from then on.
func Open(ctx context.Context, stream io.ReadWriteCloser) (*Link, error) {
	transport := &http.Transport{
		Protocols: protocols(), HTTP2: settings(), DisableCompression: true, MaxResponseHeaderBytes: 4 << 10,
		DialContext: func(context.Context, string, string) (net.Conn, error) { return streamConn{stream}, nil },
	}
	conn, err := transport.NewClientConn(ctx, "http", "host:80")
	if err != nil {
		return nil, errors.Join(err, stream.Close())
	}
	return &Link{conn}, nil
}

// Close ends every call, and closes the stream.
func (l *Link) Close() { _ = l.conn.Close() }

// Broken reports whether the link has ended.
func (l *Link) Broken() bool { return l.conn.Err() != nil }

// Share passes the calls that come over another stream on to this link, until that stream or ctx ends.
func (l *Link) Share(ctx context.Context, stream io.ReadWriteCloser) {
	serve(ctx, stream, &httputil.ReverseProxy{
		Transport: l.conn, FlushInterval: -1, ErrorLog: quiet(),
		Rewrite: func(r *httputil.ProxyRequest) {
			// The proxy's own body cannot be closed, so a call that waits for input would outlast the link.
			r.Out.URL.Scheme, r.Out.URL.Host, r.Out.Body = "http", "host", r.In.Body
			context.AfterFunc(r.In.Context(), func() { _ = r.In.Body.Close() })
		},
		ErrorHandler: func(http.ResponseWriter, *http.Request, error) { panic(http.ErrAbortHandler) },
	})
}

func quiet() *log.Logger { return log.New(io.Discard, "", 0) }

func serve(ctx context.Context, stream io.ReadWriteCloser, handler http.Handler) {
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	server := &http.Server{
		Handler: handler, Protocols: protocols(), HTTP2: settings(), ErrorLog: quiet(), ReadHeaderTimeout: pingTimeout,
		BaseContext: func(net.Listener) context.Context { return ctx },
	}
	defer server.Close()
	listener := &oneConn{conns: make(chan net.Conn, 1), done: ctx.Done()}
	listener.conns <- streamConn{closing{stream, cancel}}
	_ = server.Serve(listener) // which says only that the listener has ended
}

// oneConn is a listener with a single connection.
type oneConn struct {
	conns chan net.Conn
	done  <-chan struct{}
}

func (l *oneConn) Accept() (net.Conn, error) {
	select {
	case conn := <-l.conns:
		return conn, nil
	case <-l.done:
		return nil, net.ErrClosed
	}
}

func (l *oneConn) Close() error   { return nil }
func (l *oneConn) Addr() net.Addr { return &net.UnixAddr{} }

type closing struct {
	io.ReadWriteCloser
	closed func()
}

func (c closing) Close() error {
	c.closed()
	return c.ReadWriteCloser.Close()
}

// streamConn needs no deadlines, since pings find a stream that has gone silent.
type streamConn struct{ io.ReadWriteCloser }

func (streamConn) LocalAddr() net.Addr              { return &net.UnixAddr{} }
func (streamConn) RemoteAddr() net.Addr             { return &net.UnixAddr{} }
func (streamConn) SetDeadline(time.Time) error      { return nil }
func (streamConn) SetReadDeadline(time.Time) error  { return nil }
func (streamConn) SetWriteDeadline(time.Time) error { return nil }
