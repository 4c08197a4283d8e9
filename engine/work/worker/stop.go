package worker

import (
	"context"
	"fmt"
	"net"
	"os"
	"path/filepath"
	"strings"
	"time"

	"jig/engine/sys/socket"
	"jig/engine/sys/store"
	"jig/models"
)

// stopRequest is the message that every keeper and waiter takes. A keeper outlives an upgrade, so it never changes.
const stopRequest = "stop"

// stoppedNote is how a keeper logs the end of an agent that it has stopped.
const stoppedNote = "stopped"

// socket returns the path of one of the worker's sockets. They lie among the
// terminals' own, which the sandbox hides from every command.
func (f Folder) socket(suffix string) (string, error) {
	return store.SocketPath(filepath.Join(f.dirs().Terminals(), store.ShortHash(f.ID(), 12)+suffix))
}

const (
	// startSocket is where the spawning jig sends a keeper its launchRequest.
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
	return socket.Listen(path)
}

// serveStop calls stop for each request, until the listener is closed.
func serveStop(listener *net.UnixListener, stop func()) {
	socket.Serve(context.Background(), listener, func(conn *socket.Conn) {
		_ = conn.SetDeadline(time.Now().Add(stopGrace))
		var request string
		if conn.Receive(&request) == nil && request == stopRequest {
			stop()
		}
	})
}

// stop ends a worker on purpose, so that it does not count as cut off.
func (m *Manager) stop(ctx context.Context, l *Log) error {
	m.noteCleared(ctx, l)
	if l.Stage == launched || l.cutOff(false) != "" {
		_ = l.Folder.Append(models.Event{Type: models.EventStopping}) // a full disk must not keep it running
	}
	return m.closeTerminal(ctx, l)
}

// noteCleared logs a conversation as cleared if only the agent's screen says so.
func (m *Manager) noteCleared(ctx context.Context, l *Log) {
	if l.Session == "" || l.Origin.Agent == "" || l.Sleep.Asleep || !l.alive() {
		return
	}
	a, err := m.agent(l.Origin.Agent)
	if err != nil || !a.Traits().Quiet {
		return
	}
	screen, _ := m.Screen(ctx, l) // what cannot be seen changes nothing
	if !strings.HasPrefix(l.Session, a.Read(screen).Blank) {
		_ = l.Folder.Append(models.Event{Type: models.EventSession, Cleared: true})
	}
}

// closeTerminal returns nil only once the agent is known to have ended. It sends no
// signal: the keeper's logged id may be another process's in this pid namespace.
//
// Either way alone is enough. The socket works when the multiplexer has lost the
// terminal, and closing the terminal works for a keeper that has no socket.
func (m *Manager) closeTerminal(ctx context.Context, l *Log) error {
	// Without a path, both the dial and the removal fail and change nothing.
	path, _ := l.Folder.socket(stopSocket)
	if conn, err := socket.Dial(ctx, path); err == nil {
		_ = conn.Send(stopRequest)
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
	_ = os.Remove(path) // a keeper that was killed leaves it
	return nil
}
