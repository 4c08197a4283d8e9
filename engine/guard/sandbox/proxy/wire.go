package proxy

import (
	"bufio"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"math"
	"net"
	"net/http"
	"strconv"
	"strings"
	"time"
)

const (
	maxGreeting    = 256 << 10
	greetingTime   = time.Minute
	maxConnections = 512
)

// Serve answers HTTP and SOCKS5 clients, and closes l when the proxy ends.
func (p *Proxy) Serve(l net.Listener) {
	p.accept(l, func(client net.Conn) {
		limit := &io.LimitedReader{R: client, N: maxGreeting}
		in := bufio.NewReader(limit)
		_ = client.SetReadDeadline(time.Now().Add(greetingTime))
		greeted := func() {
			limit.N = math.MaxInt64
			_ = client.SetReadDeadline(time.Time{})
		}
		if first, err := in.Peek(1); err == nil && first[0] == socksVersion {
			if target, ok := socksTarget(client, in); ok {
				greeted()
				p.socks(client, in, target)
			}
		} else if request, err := http.ReadRequest(in); err == nil {
			greeted()
			p.http(client, in, request)
		}
	})
}

// Forward joins each client of l to the same port of this machine.
func (p *Proxy) Forward(l net.Listener) {
	_, port, _ := net.SplitHostPort(l.Addr().String())
	p.accept(l, func(client net.Conn) {
		if server, err := p.Dial("localhost:" + port); err == nil {
			p.join(client, client, server)
		}
	})
}

func (p *Proxy) accept(l net.Listener, handle func(net.Conn)) {
	defer l.Close()
	defer p.closeAtEnd(l)()
	slots := make(chan struct{}, maxConnections)
	for {
		slots <- struct{}{}
		client, err := l.Accept()
		if err != nil {
			return
		}
		go func() {
			defer func() { <-slots }()
			defer client.Close()
			defer p.closeAtEnd(client)()
			handle(client)
		}()
	}
}

func (p *Proxy) closeAtEnd(c io.Closer) (stop func() bool) {
	return context.AfterFunc(p.ctx, func() { _ = c.Close() })
}

// join copies both ways until both have ended, and closes server.
func (p *Proxy) join(client net.Conn, in io.Reader, server net.Conn) {
	defer server.Close()
	defer p.closeAtEnd(server)()
	sent := make(chan struct{})
	go func() {
		defer close(sent)
		copyAndClose(server, in)
	}()
	copyAndClose(client, server)
	<-sent
}

// copyAndClose passes an end of input on, for the protocols that answer only then.
func copyAndClose(to net.Conn, from io.Reader) {
	_, err := io.Copy(to, from)
	if tcp, ok := to.(*net.TCPConn); ok && err == nil {
		_ = tcp.CloseWrite()
	} else {
		_ = to.Close()
	}
}

func (p *Proxy) http(client net.Conn, in io.Reader, request *http.Request) {
	tunnel := request.Method == http.MethodConnect
	if !tunnel && request.URL.Scheme != "http" {
		reply(client, http.StatusBadRequest, "This is jig's sandbox proxy; send an http:// address, or CONNECT.")
		return
	}
	server, err := p.Dial(net.JoinHostPort(request.URL.Hostname(), cmp.Or(request.URL.Port(), "80")))
	switch {
	case Refused(err):
		reply(client, http.StatusForbidden, err.Error())
	case err != nil:
		reply(client, http.StatusBadGateway, err.Error())
	case tunnel:
		_, _ = io.WriteString(client, "HTTP/1.1 200 OK\r\n\r\n")
		p.join(client, in, server)
	default:
		// One request a connection, so that the next is judged by its own host.
		defer server.Close()
		defer p.closeAtEnd(server)()
		for _, name := range []string{"Proxy-Connection", "Proxy-Authorization", "Connection", "Keep-Alive"} {
			request.Header.Del(name)
		}
		request.Close = true
		go func() {
			if request.Write(server) != nil {
				_ = server.Close()
			}
		}()
		copyAndClose(client, server)
	}
}

func reply(client io.Writer, status int, text string) {
	_, _ = fmt.Fprintf(client, "HTTP/1.1 %d %s\r\nContent-Type: text/plain\r\nContent-Length: %d\r\nConnection: close\r\n\r\n%s\n",
		status, http.StatusText(status), len(text)+1, text)
}

// The numbers of RFC 1928.
const (
	socksVersion, socksConnect                          = 5, 1
	socksIPv4, socksName, socksIPv6                     = 1, 3, 4
	socksDone, socksRefused, socksFailed, socksNoSuchOp = 0, 2, 4, 7
)

// socksTarget reads a client's greeting and request.
func socksTarget(client io.Writer, in io.Reader) (target string, ok bool) {
	ok = true
	read := func(n byte) []byte {
		data := make([]byte, n)
		if ok {
			_, err := io.ReadFull(in, data)
			ok = err == nil
		}
		return data
	}
	read(read(2)[1])
	_, _ = client.Write([]byte{socksVersion, 0})
	head, host := read(4), ""
	switch head[3] {
	case socksIPv4:
		host = net.IP(read(net.IPv4len)).String()
	case socksIPv6:
		host = net.IP(read(net.IPv6len)).String()
	case socksName:
		host = string(read(read(1)[0]))
	}
	port := read(2)
	if ok && head[1] != socksConnect {
		socksReply(client, socksNoSuchOp)
		return "", false
	}
	return net.JoinHostPort(host, strconv.Itoa(int(port[0])<<8|int(port[1]))), ok
}

func socksReply(client io.Writer, code byte) {
	_, _ = client.Write([]byte{socksVersion, code, 0, socksIPv4, 0, 0, 0, 0, 0, 0})
}

func (p *Proxy) socks(client net.Conn, in io.Reader, target string) {
	switch server, err := p.Dial(target); {
	case Refused(err):
		socksReply(client, socksRefused)
	case err != nil:
		socksReply(client, socksFailed)
	default:
		socksReply(client, socksDone)
		p.join(client, in, server)
	}
}

// Tunnel is a client: it joins in and out to target, through the proxy at an address.
func Tunnel(address, target string, in io.Reader, out io.Writer) error {
	conn, err := net.DialTimeout("tcp", address, dialTimeout)
	if err != nil {
		return err
	}
	defer conn.Close()
	_, _ = fmt.Fprintf(conn, "CONNECT %s HTTP/1.1\r\n\r\n", target)
	answer, err := http.ReadResponse(bufio.NewReader(conn), nil)
	if err != nil {
		return err
	}
	defer answer.Body.Close()
	if answer.StatusCode != http.StatusOK {
		why, _ := io.ReadAll(answer.Body)
		return errors.New(strings.TrimSpace(string(why)))
	}
	go copyAndClose(conn, in)
	_, err = io.Copy(out, answer.Body)
	return err
}
