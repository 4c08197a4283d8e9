package worker

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net"
	"os"
	"path/filepath"
	"time"

	"jig/engine/sys/store"
)

// stopRequest is all that a keeper's socket takes. A keeper outlives an upgrade,
// so this never changes.
const stopRequest = "stop\n"

// socket returns the path of one of the worker's sockets. They lie among the
// terminals' own, which the sandbox hides from every command.
func (f Folder) socket(suffix string) (string, error) {
	dirs := store.Dirs{State: filepath.Dir(filepath.Dir(string(f)))}
	return store.SocketPath(filepath.Join(dirs.Terminals(), store.ShortHash(f.ID(), 12)+suffix))
}

const (
	// startSocket is where the spawning jig gives a keeper its order.
	startSocket = ".start"
	// stopSocket is where a keeper listens for as long as its agent runs.
	stopSocket = ".stop"
)

// listen opens one of the worker's sockets, over any that a killed process left.
func (f Folder) listen(suffix string) (*net.UnixListener, error) {
	path, err := f.socket(suffix)
	if err != nil {
		return nil, err
	}
	_ = os.Remove(path)
	return net.ListenUnix("unix", &net.UnixAddr{Net: "unix", Name: path})
}

// serveStop calls stop for each request, until the listener is closed.
func serveStop(listener net.Listener, stop func()) {
	for {
		conn, err := listener.Accept()
		if errors.Is(err, net.ErrClosed) {
			return
		}
		if err != nil {
			time.Sleep(100 * time.Millisecond) // out of descriptors
			continue
		}
		go func() {
			defer conn.Close()
			_ = conn.SetDeadline(time.Now().Add(stopGrace))
			request := make([]byte, len(stopRequest))
			if _, err := io.ReadFull(conn, request); err == nil && string(request) == stopRequest {
				stop()
			}
		}()
	}
}

// stop returns nil only once the agent is known to have ended. It sends no
// signal: the keeper's logged id may be another process's in this pid namespace.
//
// Either way alone is enough. The socket works when the multiplexer has lost the
// terminal, and closing the terminal works for a keeper that has no socket.
func (m *Manager) stop(ctx context.Context, l *Log) error {
	// Without a path, both the dial and the removal fail and change nothing.
	socket, _ := l.Folder.socket(stopSocket)
	if conn, err := net.DialTimeout("unix", socket, time.Second); err == nil {
		_, _ = io.WriteString(conn, stopRequest)
		_ = conn.Close()
	}
	if l.Terminal != nil {
		if x, err := named(m.Muxes, l.Terminal.Mux, "multiplexer"); err == nil {
			_ = x.Close(ctx, l.Terminal.Handle) // the multiplexer may be gone for good
		}
	}
	if !await(ctx, 10*time.Millisecond, func() bool { return !store.Held(l.Folder.aliveLock()) }) {
		return fmt.Errorf("%s did not stop; quit its agent, or end the process `jig %s %s`, and try again", l.Origin.Name, KeeperCommand, l.Folder)
	}
	_ = os.Remove(socket) // a keeper that was killed leaves it
	return nil
}
