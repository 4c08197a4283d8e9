package ipc

import (
	"context"
	"fmt"
	"io"
	"time"

	"jig/engine/sys/socket"
	"jig/models"
)

// ioTimeout bounds each read and write, so a client that stops holds nothing for long.
const ioTimeout = 30 * time.Second

// Handler is the daemon behind the socket. Pids come from the kernel.
type Handler interface {
	// CheckPerson returns an error if the process may not act for a person.
	CheckPerson(pid int) error
	// Ask queues a hook's request until it is answered or ctx ends.
	Ask(ctx context.Context, pid int, request models.Request, call models.Call) (models.Answer, error)
	// Watch calls show with the present snapshot and each new one, until ctx ends.
	Watch(ctx context.Context, show func(models.Snapshot)) error
	Preview(ctx context.Context, request string) (models.Preview, error)
	Answer(ctx context.Context, answer models.Answer) error
	Panel(ctx context.Context, pid int, m PanelMessage, send func(PanelReply)) error
	// Host returns what serves a connection with the daemon's link to another machine, or why that is down.
	Host(ctx context.Context, name string) (share func(context.Context, io.ReadWriteCloser), err error)
	Status() models.DaemonStatus
	Stop() error
}

// Serve answers connections until ctx ends, and then closes the listener.
func (l *Listener) Serve(ctx context.Context, h Handler) {
	defer l.Close()
	socket.Serve(ctx, l.socket, func(conn *socket.Conn) { serve(ctx, conn, h) })
}

func serve(ctx context.Context, conn *socket.Conn, h Handler) {
	ctx, hangUp := context.WithCancel(ctx)
	defer hangUp()
	defer conn.CloseWith(ctx)()
	var m message
	send := func(r reply) {
		r.V = m.Op.version()
		_ = conn.SetWriteDeadline(time.Now().Add(ioTimeout))
		if conn.Send(r) != nil {
			hangUp()
		}
	}

	_ = conn.SetReadDeadline(time.Now().Add(ioTimeout))
	err := conn.Receive(&m)
	_ = conn.SetReadDeadline(time.Time{})
	if err == nil && m.Op == opHost {
		shareHost(ctx, conn, m, h, send)
		return
	}
	go func() {
		_, _ = io.Copy(io.Discard, conn.UnixConn)
		hangUp()
	}()
	if err == nil {
		err = dispatch(ctx, conn, m, h, send)
	}
	// A daemon that is stopping says nothing, so that its clients look for the next.
	if err != nil && ctx.Err() == nil {
		send(reply{Error: err.Error()})
	}
}

// forAnyone reports whether a worker may send the message too.
func (m message) forAnyone() bool {
	return m.Op == opAsk || m.Op == opStatus || m.Op == opPanel && m.Panel != nil && m.Panel.Verb == PanelOffer
}

// admit returns the sender, if it may send the message.
func admit(conn *socket.Conn, m message, h Handler) (pid int, err error) {
	pid, err = conn.Peer()
	if err == nil && !m.forAnyone() {
		err = h.CheckPerson(pid)
	}
	if err == nil && m.V != m.Op.version() {
		err = ErrOtherVersion
	}
	return pid, err
}

func dispatch(ctx context.Context, conn *socket.Conn, m message, h Handler, send func(reply)) error {
	pid, err := admit(conn, m, h)
	if err != nil {
		return err
	}
	var r reply
	switch {
	case m.Op == opPanel && m.Panel != nil:
		return h.Panel(ctx, pid, *m.Panel, func(r PanelReply) { send(reply{Panel: &r}) })
	case m.Op == opAsk && m.Request != nil && m.Call != nil:
		r.Answer = new(models.Answer)
		*r.Answer, err = h.Ask(ctx, pid, *m.Request, *m.Call)
	case m.Op == opWatch:
		return h.Watch(ctx, func(s models.Snapshot) { send(reply{Snapshot: &s}) })
	case m.Op == opPreview:
		r.Preview = new(models.Preview)
		*r.Preview, err = h.Preview(ctx, m.ID)
	case m.Op == opAnswer && m.Answer != nil:
		err = h.Answer(ctx, *m.Answer)
	case m.Op == opStatus:
		r.Status, r.Speaks = new(h.Status()), version
	case m.Op == opStop:
		err = h.Stop()
	default:
		err = fmt.Errorf("%.40q is not a whole message that this jig knows", m.Op)
	}
	if err == nil {
		send(r)
	}
	return err
}
