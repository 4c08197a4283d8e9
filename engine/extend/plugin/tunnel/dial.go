package tunnel

import (
	"context"
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"net"
)

// Dialer returns a function that connects through a tunnel, and holds that open
// until the connection is closed. A forward leads to its target whatever addr is.
func (p *Pool) Dialer(s Spec) func(ctx context.Context, network, addr string) (net.Conn, error) {
	return func(ctx context.Context, _, addr string) (net.Conn, error) {
		local, release, err := p.Open(ctx, s)
		if err != nil {
			return nil, err
		}
		raw, err := new(net.Dialer).DialContext(ctx, "tcp4", local)
		if err != nil {
			release()
			return nil, fmt.Errorf("the tunnel through %s has closed; try again", s.Via)
		}
		c := conn{raw, release}
		if s.Kind == Forward {
			return c, nil
		}
		stop := context.AfterFunc(ctx, func() { _ = c.Close() })
		if err = socksConnect(c, addr); !stop() {
			return nil, ctx.Err()
		}
		if err != nil {
			_ = c.Close()
			return nil, fmt.Errorf("the tunnel through %s does not lead there (%w); check that the server allows forwarding", s.Via, err)
		}
		return c, nil
	}
}

type conn struct {
	net.Conn
	release func()
}

func (c conn) Close() error {
	defer c.release()
	return c.Conn.Close()
}

// socksConnect speaks SOCKS 5. It sends the host's name, which only the far end may be able to resolve.
func socksConnect(c net.Conn, addr string) error {
	const version, noAuth, connect, byName = 5, 0, 1, 3
	host, port, ok := splitAddress(addr)
	if !ok {
		return errors.New("not a host and a port")
	}
	request := append([]byte{version, connect, 0, byName, byte(len(host))}, host...)
	for _, step := range []struct {
		say   []byte
		reply int
	}{
		{[]byte{version, 1, noAuth}, 2},
		{binary.BigEndian.AppendUint16(request, port), 10}, // ssh always answers with an IPv4 address
	} {
		reply := make([]byte, step.reply)
		_, err := c.Write(step.say)
		if err == nil {
			_, err = io.ReadFull(c, reply)
		}
		if err != nil || reply[0] != version || reply[1] != 0 {
			return errors.New("ssh refused the connection")
		}
	}
	return nil
}
