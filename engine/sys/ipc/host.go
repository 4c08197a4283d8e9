package ipc

import (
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
	_ = conn.SetDeadline(time.Now().Add(quickTimeout))
	err = errors.Join(conn.Send(message{V: version, Op: opHost, ID: name}), conn.Receive(&r))
	_ = conn.SetDeadline(time.Time{})
	switch {
	case err != nil:
		err = ErrNoDaemon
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
		share, err = h.Host(m.ID)
	}
	if err != nil {
		send(reply{Error: err.Error()})
		return
	}
	send(reply{})
	_ = conn.SetDeadline(time.Time{})
	share(ctx, conn.UnixConn)
}
