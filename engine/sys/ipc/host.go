package ipc

import (
	"cmp"
	"context"
	"errors"
	"io"
	"time"

	"jig/engine/sys/socket"
)

// Host returns a stream to the daemon's link to another machine, so that one connection serves every jig here.
func (c Client) Host(ctx context.Context, name string) (io.ReadWriteCloser, error) {
	conn, err := c.dial(ctx)
	if err != nil {
		return nil, err
	}
	var r reply
	limited, cancel := context.WithTimeout(ctx, 2*ioTimeout) // the daemon may still be logging in
	defer cancel()
	waiting := context.AfterFunc(limited, func() { _ = conn.Close() })
	err = errors.Join(conn.Send(message{V: version, Op: opHost, ID: name}), conn.Receive(&r))
	switch {
	case !waiting() || err != nil:
		err = cmp.Or(ctx.Err(), ErrNoDaemon)
	case r.Error != "":
		err = errors.New(r.Error)
	default:
		return conn.UnixConn, nil
	}
	_ = conn.Close()
	return nil, err
}

// shareHost gives the connection over to the link. The client sends nothing more until it has the reply.
func shareHost(ctx context.Context, conn *socket.Conn, m message, h Handler, send func(reply)) {
	var share func(context.Context, io.ReadWriteCloser)
	_, err := admit(conn, m, h)
	if err == nil {
		share, err = h.Host(ctx, m.ID)
	}
	if err != nil {
		send(reply{Error: err.Error()})
		return
	}
	send(reply{})
	_ = conn.SetDeadline(time.Time{})
	share(ctx, conn.UnixConn)
}
