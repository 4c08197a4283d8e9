package ipc

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net"
	"sync"
	"time"

	"jig/models"
)

// ioTimeout bounds each read and write, so a client that stops holds nothing for long.
const ioTimeout = 30 * time.Second

// Desk is what a screen needs from the engine, in this process or over the socket.
type Desk interface {
	// Watch calls show with the present snapshot, and then with each new one,
	// until ctx ends or the host goes.
	Watch(ctx context.Context, show func(models.Snapshot)) error
	Preview(ctx context.Context, request string) (models.Preview, error)
	Answer(ctx context.Context, answer models.Answer) error
}

// Handler is the engine behind the socket. Pids come from the kernel.
type Handler interface {
	Desk
	// Ask queues a hook's request until it is answered or ctx ends.
	Ask(ctx context.Context, pid int, request models.Request, call models.Call) (models.Answer, error)
	// CheckPerson returns an error if the process may not act as a person's screen.
	CheckPerson(pid int) error
	Status() models.DaemonStatus
	Stop() error
}

// Serve answers connections until ctx ends, and then leaves the seat.
func (s *Listener) Serve(ctx context.Context, h Handler) {
	var conns sync.WaitGroup
	defer conns.Wait()
	defer s.Close()
	defer context.AfterFunc(ctx, func() { _ = s.socket.Close() })()
	for ctx.Err() == nil {
		conn, err := s.socket.Accept()
		if err != nil {
			time.Sleep(retryEvery) // out of descriptors, or closing
			continue
		}
		conns.Go(func() { serve(ctx, conn.(*net.UnixConn), h) })
	}
}

func serve(ctx context.Context, conn *net.UnixConn, h Handler) {
	ctx, hangUp := context.WithCancel(ctx)
	defer hangUp()
	context.AfterFunc(ctx, func() { _ = conn.Close() })
	var m message
	send := func(r reply) {
		r.V = min(max(m.V, first), version)
		_ = conn.SetWriteDeadline(time.Now().Add(ioTimeout))
		if encode(conn, r) != nil {
			hangUp()
		}
	}

	_ = conn.SetReadDeadline(time.Now().Add(ioTimeout))
	err := json.NewDecoder(io.LimitReader(conn, maxMessage)).Decode(&m)
	_ = conn.SetReadDeadline(time.Time{})
	go func() {
		_, _ = io.Copy(io.Discard, conn)
		hangUp()
	}()
	if err == nil {
		err = dispatch(ctx, conn, m, h, send)
	}
	// A host that is leaving says nothing, so that its clients look for the next.
	if err != nil && ctx.Err() == nil {
		send(reply{Error: err.Error()})
	}
}

func dispatch(ctx context.Context, conn *net.UnixConn, m message, h Handler, send func(reply)) error {
	if err := m.refusal(); err != nil {
		return err
	}
	pid, err := peer(conn)
	if err != nil {
		return err
	}
	if panels, ok := h.(PanelHandler); ok && m.Op == opPanel && m.Panel != nil {
		return servePanel(ctx, panels, pid, *m.Panel, send)
	}
	if m.Op != opAsk && m.Op != opStatus {
		if err := h.CheckPerson(pid); err != nil {
			return err
		}
	}
	var r reply
	switch {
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

// peer returns the id of the process at the other end.
func peer(conn *net.UnixConn) (pid int, err error) {
	raw, err := conn.SyscallConn()
	if err != nil {
		return 0, err
	}
	var optErr error
	err = raw.Control(func(fd uintptr) { pid, optErr = peerPid(int(fd)) })
	if err = errors.Join(err, optErr); err != nil {
		return 0, fmt.Errorf("cannot tell who is at the other end of the socket: %w", err)
	}
	return pid, nil
}
