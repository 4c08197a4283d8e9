package ipc

import (
	"context"
	"errors"
	"fmt"
	"net"
	"os"
	"path/filepath"
	"strconv"

	"jig/engine/sys/socket"
	"jig/engine/sys/store"
)

// ErrRunning reports that another process is the daemon.
var ErrRunning = errors.New("another jig hosts the engine")

// lockInfo is the content of the lock file. It tells processes whose
// environments differ where the one socket is.
type lockInfo struct {
	V      int    `json:"v"`
	Pid    int    `json:"pid"`
	Socket string `json:"socket"`
}

const socketName = "daemon.sock"

func lockPath(dirs store.Dirs) string { return filepath.Join(dirs.State, "daemon.lock") }

// Listener is the socket and the lock that make a process the one daemon of a state folder.
type Listener struct {
	socket  *net.UnixListener
	unlock  func()
	pidFile string
}

// Listen makes this process the daemon, or returns ErrRunning. It replaces whatever
// a daemon that died left behind.
func Listen(dirs store.Dirs) (*Listener, error) {
	if err := store.MakeDir(dirs.State); err != nil {
		return nil, err
	}
	unlock, err := store.TryLock(lockPath(dirs))
	if errors.Is(err, store.ErrLocked) {
		return nil, ErrRunning
	} else if err != nil {
		return nil, err
	}
	l := &Listener{unlock: unlock}
	// The runtime folder may be unusable, or serve another state folder's daemon.
	if l.listen(dirs.Runtime) != nil {
		if err := l.listen(dirs.State); err != nil {
			l.Close()
			return nil, fmt.Errorf("open the engine's socket: %w", err)
		}
	}
	if err := (lockInfo{V: 1, Pid: os.Getpid(), Socket: l.socket.Addr().String()}).write(dirs); err != nil {
		l.Close()
		return nil, err
	}
	// jig never reads this one, so a full disk need not keep requests from a person.
	if store.WriteFile(l.pidFile, []byte(strconv.Itoa(os.Getpid())+"\n")) != nil {
		_ = os.Remove(l.pidFile)
	}
	return l, nil
}

// write overwrites the lock file in place. A new file would not have the lock,
// and a full disk might have no room for one.
func (n lockInfo) write(dirs store.Dirs) error {
	f, err := os.OpenFile(lockPath(dirs), os.O_WRONLY, 0)
	if err != nil {
		return err
	}
	size, err := f.Write(append(store.Marshal(n), '\n'))
	return errors.Join(err, f.Truncate(int64(size)), f.Close())
}

func (l *Listener) listen(dir string) error {
	path, err := store.SocketPath(filepath.Join(dir, socketName))
	if err != nil {
		return err
	}
	if conn, err := socket.Dial(context.Background(), path); err == nil {
		_ = conn.Close()
		return fmt.Errorf("%s is in use", path)
	}
	if l.socket, err = socket.Listen(path); err != nil {
		return err
	}
	l.pidFile = filepath.Join(dir, "daemon.pid")
	return os.Chmod(path, 0o600)
}

// Close releases the lock, and removes the socket and the pid file.
func (l *Listener) Close() {
	if l.socket != nil {
		_ = l.socket.Close()
		_ = os.Remove(l.pidFile)
	}
	l.unlock()
}

// Host returns the id that the daemon has in its own
// pid namespace, or 0 if there is no daemon.
func Host(dirs store.Dirs) int { return readLockInfo(dirs).Pid }

// DaemonPid returns the id that the daemon has in this pid namespace, which is the
// one to show a person. The kernel tells it, even of a daemon that is frozen. It is
// 0 if the daemon cannot be seen from here.
func DaemonPid(dirs store.Dirs) int {
	conn, err := socket.Dial(context.Background(), readLockInfo(dirs).Socket)
	if err != nil {
		return 0
	}
	defer conn.Close()
	pid, _ := conn.Peer()
	return pid
}

// Sockets returns the places where the daemon may listen, now or later.
func Sockets(dirs store.Dirs) []string {
	sockets := []string{filepath.Join(dirs.Runtime, socketName), filepath.Join(dirs.State, socketName), store.SpareSockets()}
	if current := readLockInfo(dirs).Socket; current != "" {
		sockets = append(sockets, current)
	}
	return sockets
}

// readLockInfo trusts the file only while its lock is held: a dead daemon's socket
// may by now be another daemon's.
func readLockInfo(dirs store.Dirs) (n lockInfo) {
	if store.Held(lockPath(dirs)) {
		_ = store.ReadJSON(lockPath(dirs), 1, &n)
	}
	return n
}
