// Package socket is how jig's processes talk to each other: one JSON value a
// line over a Unix socket, with open files passed alongside if need be.
package socket

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net"
	"os"
	"sync"
	"syscall"
	"time"

	"jig/engine/sys/store"
)

const (
	// maxMessage has room for the largest hook payload, which travels twice in one
	// request and may grow when escaped.
	maxMessage = 256 << 20
	// maxFiles bounds the files that a peer can leave waiting on one connection.
	maxFiles = 64
)

// Conn is one end of a connection. Any number of goroutines may send, and one may receive.
type Conn struct {
	*net.UnixConn
	sending sync.Mutex
	limited io.LimitedReader
	decoder *json.Decoder

	mu    sync.Mutex
	files []*os.File
}

func newConn(raw *net.UnixConn) *Conn {
	c := &Conn{UnixConn: raw}
	c.limited.R = reader{c}
	c.decoder = json.NewDecoder(&c.limited)
	return c
}

// Dial connects to the socket at path.
func Dial(ctx context.Context, path string) (*Conn, error) {
	raw, err := new(net.Dialer).DialContext(ctx, "unix", path)
	if err != nil {
		return nil, err
	}
	return newConn(raw.(*net.UnixConn)), nil
}

// Listen opens a socket at path, in place of any that a killed process left there.
func Listen(path string) (*net.UnixListener, error) {
	_ = os.Remove(path)
	return net.ListenUnix("unix", &net.UnixAddr{Net: "unix", Name: path})
}

// Accept waits for one connection.
func Accept(listener *net.UnixListener) (*Conn, error) {
	raw, err := listener.AcceptUnix()
	if err != nil {
		return nil, err
	}
	return newConn(raw), nil
}

// Serve calls handle for each connection until ctx ends or the listener is
// closed, and then waits for those calls. A connection is closed when handle
// returns or ctx ends.
func Serve(ctx context.Context, listener *net.UnixListener, handle func(*Conn)) {
	var handlers sync.WaitGroup
	defer handlers.Wait()
	defer context.AfterFunc(ctx, func() { _ = listener.Close() })()
	for {
		switch conn, err := Accept(listener); {
		case errors.Is(err, net.ErrClosed):
			return
		case err != nil:
			time.Sleep(25 * time.Millisecond) // out of descriptors, until a client leaves
		default:
			handlers.Go(func() {
				defer conn.CloseWith(ctx)()
				handle(conn)
			})
		}
	}
}

// CloseWith closes the connection when ctx ends or the returned function is called.
func (c *Conn) CloseWith(ctx context.Context) (closeNow func()) {
	stop := context.AfterFunc(ctx, func() { _ = c.Close() })
	return func() {
		stop()
		_ = c.Close()
	}
}

// Close also closes the files that were passed and not taken.
func (c *Conn) Close() error {
	err := c.UnixConn.Close()
	for _, f := range c.TakeFiles(maxFiles) {
		_ = f.Close()
	}
	return err
}

// Send writes one message, and passes copies of the files with it.
func (c *Conn) Send(message any, files ...*os.File) error {
	line := append(store.Marshal(message), '\n')
	c.sending.Lock()
	defer c.sending.Unlock()
	if len(files) > 0 {
		fds := make([]int, len(files))
		for i, f := range files {
			fds[i] = int(f.Fd())
		}
		if _, _, err := c.WriteMsgUnix(line[:1], syscall.UnixRights(fds...), nil); err != nil {
			return err
		}
		line = line[1:]
	}
	_, err := c.Write(line)
	return err
}

// Receive reads the next message.
func (c *Conn) Receive(message any) error {
	c.limited.N = maxMessage
	return c.decoder.Decode(message)
}

// TakeFiles returns up to n of the files that came with the messages so far,
// oldest first. The caller closes them.
func (c *Conn) TakeFiles(n int) (files []*os.File) {
	c.mu.Lock()
	defer c.mu.Unlock()
	n = min(n, len(c.files))
	files, c.files = c.files[:n:n], c.files[n:]
	return files
}

// Peer returns the id of the process at the other end, as the kernel tells it.
func (c *Conn) Peer() (pid int, err error) {
	raw, err := c.SyscallConn()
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

// reader reads a connection's bytes, and sets aside the files that come with them.
type reader struct{ *Conn }

func (r reader) Read(p []byte) (int, error) {
	control := make([]byte, syscall.CmsgSpace(maxFiles*4))
	n, size, _, _, err := r.ReadMsgUnix(p, control)
	if errors.Is(err, io.EOF) {
		return 0, io.EOF
	}
	messages, _ := syscall.ParseSocketControlMessage(control[:max(size, 0)])
	r.mu.Lock()
	defer r.mu.Unlock()
	for i := range messages {
		fds, _ := syscall.ParseUnixRights(&messages[i])
		for _, fd := range fds {
			if len(r.files) < maxFiles {
				r.files = append(r.files, os.NewFile(uintptr(fd), "passed"))
			} else {
				_ = syscall.Close(fd)
			}
		}
	}
	return max(n, 0), err
}
