package ipc

import (
	"cmp"
	"context"
	"errors"
	"time"

	"jig/engine/sys/socket"
	"jig/engine/sys/store"
	"jig/models"
)

const (
	retryEvery = 25 * time.Millisecond
	// quickTimeout is the timeout for messages that take the daemon no work.
	quickTimeout = 3 * time.Second
	// takeoverGrace is how long a waiting hook looks for the next daemon.
	takeoverGrace = 3 * time.Second
)

// Client reaches the daemon in another process.
type Client struct {
	Dirs store.Dirs
	// Admit returns an error if the listening process may not act as the daemon.
	Admit func(pid int) error
}

// Ask waits for a person's answer until ctx ends. With no daemon it returns
// ErrNoDaemon at once; when the daemon goes, it asks the next one.
func (c Client) Ask(ctx context.Context, request models.Request, call models.Call) (models.Answer, error) {
	var giveUp time.Time
	if store.Held(lockPath(c.Dirs)) {
		giveUp = time.Now().Add(takeoverGrace) // it may not be listening yet
	}
	for {
		var answer *models.Answer
		conn, err := c.dial(ctx)
		if err == nil {
			err = exchange(ctx, conn, message{Op: opAsk, Request: &request, Call: &call}, func(r reply) bool {
				answer = r.Answer
				return false
			})
			giveUp = time.Now().Add(takeoverGrace)
		}
		switch {
		case ctx.Err() != nil:
			return models.Answer{}, ctx.Err()
		case errors.Is(err, ErrNoDaemon) && time.Now().Before(giveUp):
			time.Sleep(retryEvery)
		case err != nil:
			return models.Answer{}, err
		case answer == nil || answer.Request != request.ID:
			return models.Answer{}, errors.New("the engine answered another request")
		default:
			return *answer, nil
		}
	}
}

// Watch calls show with the present snapshot and each new one, until ctx ends or the daemon goes.
func (c Client) Watch(ctx context.Context, show func(models.Snapshot)) error {
	return c.call(ctx, message{Op: opWatch}, func(r reply) bool {
		if r.Snapshot != nil {
			show(*r.Snapshot)
		}
		return true
	})
}

// Preview says what a waiting request would do.
func (c Client) Preview(ctx context.Context, request string) (models.Preview, error) {
	r, err := c.once(ctx, ioTimeout, message{Op: opPreview, ID: request})
	return *cmp.Or(r.Preview, &models.Preview{}), err
}

// Answer settles a request.
func (c Client) Answer(ctx context.Context, answer models.Answer) error {
	_, err := c.once(ctx, ioTimeout, message{Op: opAnswer, Answer: &answer})
	return err
}

// Status asks the daemon how it is.
func (c Client) Status(ctx context.Context) (models.DaemonStatus, error) {
	r, err := c.once(ctx, quickTimeout, message{Op: opStatus})
	if r.Status == nil {
		return models.DaemonStatus{}, err
	}
	r.Status.Older = r.Speaks < version
	return *r.Status, err
}

// Stop asks the daemon to stop. It may hang up instead of replying.
func (c Client) Stop(ctx context.Context) error {
	_, err := c.once(ctx, quickTimeout, message{Op: opStop})
	return err
}

func (c Client) once(ctx context.Context, timeout time.Duration, m message) (only reply, err error) {
	ctx, cancel := context.WithTimeout(ctx, timeout)
	defer cancel()
	err = c.call(ctx, m, func(r reply) bool {
		only = r
		return false
	})
	return only, err
}

func (c Client) call(ctx context.Context, m message, each func(reply) (more bool)) error {
	conn, err := c.dial(ctx)
	if err != nil {
		return err
	}
	return exchange(ctx, conn, m, each)
}

func (c Client) dial(ctx context.Context) (*socket.Conn, error) {
	conn, err := socket.Dial(ctx, readLockInfo(c.Dirs).Socket)
	if err != nil {
		return nil, cmp.Or(ctx.Err(), ErrNoDaemon)
	}
	pid, err := conn.Peer()
	if err == nil {
		err = c.Admit(pid)
	}
	if err != nil {
		_ = conn.Close()
		return nil, err
	}
	return conn, nil
}

// exchange sends one message, passes on replies while more are wanted, and
// closes the connection.
func exchange(ctx context.Context, conn *socket.Conn, m message, each func(reply) (more bool)) error {
	defer conn.CloseWith(ctx)()
	m.V = m.Op.version()
	// If the write fails, the read below finds the daemon's reason or its absence.
	_ = conn.Send(m)
	for {
		var r reply
		switch err := conn.Receive(&r); {
		case err != nil:
			return cmp.Or(ctx.Err(), ErrNoDaemon)
		case r.V != m.V:
			return ErrOtherVersion
		case r.Error != "":
			return errors.New(r.Error)
		case !each(r):
			return nil
		}
	}
}
