package ipc

import (
	"encoding/json"
	"errors"
	"fmt"
	"net"
	"os"
	"path/filepath"
	"strconv"

	"github.com/gofrs/flock"

	"jig/engine/sys/store"
)

// ErrRunning reports that another process hosts the engine.
var ErrRunning = errors.New("another jig hosts the engine")

// notice is the content of the lock file. It tells processes whose
// environments differ where the one socket is.
type notice struct {
	V      int    `json:"v"`
	Pid    int    `json:"pid"`
	Socket string `json:"socket"`
}

const socketName = "daemon.sock"

func lockPath(dirs store.Dirs) string { return filepath.Join(dirs.State, "daemon.lock") }

// Listener is the right to host the engine for one state folder.
type Listener struct {
	socket  net.Listener
	lock    *flock.Flock
	pidFile string
}

// Listen makes this process the host, or returns ErrTaken. It replaces whatever
// a host that died left behind.
func Listen(dirs store.Dirs) (*Listener, error) {
	if err := store.MakeDir(dirs.State); err != nil {
		return nil, err
	}
	l := &Listener{lock: flock.New(lockPath(dirs))}
	if locked, err := l.lock.TryLock(); err != nil {
		return nil, err
	} else if !locked {
		return nil, ErrRunning
	}
	// The runtime folder may be unusable, or serve another state folder's engine.
	if l.listen(dirs.Runtime) != nil {
		if err := l.listen(dirs.State); err != nil {
			l.Close()
			return nil, fmt.Errorf("open the engine's socket: %w", err)
		}
	}
	if err := (notice{V: 1, Pid: os.Getpid(), Socket: l.socket.Addr().String()}).post(dirs); err != nil {
		l.Close()
		return nil, err
	}
	// jig never reads this one, so a full disk need not keep requests from a person.
	if store.WriteFile(l.pidFile, []byte(strconv.Itoa(os.Getpid())+"\n")) != nil {
		_ = os.Remove(l.pidFile)
	}
	return l, nil
}

// post writes over the last notice, because the lock belongs to that very file.
// It keeps the file's block, which a full disk would not give back.
func (n notice) post(dirs store.Dirs) error {
	f, err := os.OpenFile(lockPath(dirs), os.O_WRONLY, 0)
	if err != nil {
		return err
	}
	text, _ := json.Marshal(n)
	size, err := f.Write(append(text, '\n'))
	return errors.Join(err, f.Truncate(int64(size)), f.Close())
}

func (s *Listener) listen(dir string) error {
	socket, err := store.SocketPath(filepath.Join(dir, socketName))
	if err != nil {
		return err
	}
	if conn, err := net.Dial("unix", socket); err == nil {
		_ = conn.Close()
		return fmt.Errorf("%s is in use", socket)
	}
	_ = os.Remove(socket)
	if s.socket, err = net.Listen("unix", socket); err != nil {
		return err
	}
	s.pidFile = filepath.Join(dir, "daemon.pid")
	return os.Chmod(socket, 0o600)
}

// Close gives up the seat, and removes the socket and the pid file.
func (s *Listener) Close() {
	if s.socket != nil {
		_ = s.socket.Close()
		_ = os.Remove(s.pidFile)
	}
	_ = s.lock.Unlock()
}

// Host returns the id that the process which hosts the engine has in its own
// pid namespace, or 0 if there is no host.
func Host(dirs store.Dirs) int { return readNotice(dirs).Pid }

// DaemonPid returns the id that the host has in this pid namespace, which is the
// one to show a person. The kernel tells it, even of a host that is frozen. It is
// 0 if the host cannot be seen from here.
func DaemonPid(dirs store.Dirs) int {
	conn, err := net.DialUnix("unix", nil, &net.UnixAddr{Net: "unix", Name: readNotice(dirs).Socket})
	if err != nil {
		return 0
	}
	defer conn.Close()
	pid, _ := peer(conn)
	return pid
}

// Sockets returns the places where the engine may listen, now or later.
func Sockets(dirs store.Dirs) []string {
	sockets := []string{filepath.Join(dirs.Runtime, socketName), filepath.Join(dirs.State, socketName), store.SpareSockets()}
	if current := readNotice(dirs).Socket; current != "" {
		sockets = append(sockets, current)
	}
	return sockets
}

// readNotice trusts the file only while its lock is held: a dead host's socket
// may by now be another engine's.
func readNotice(dirs store.Dirs) (n notice) {
	if store.Held(lockPath(dirs)) {
		_ = store.ReadJSON(lockPath(dirs), 1, &n)
	}
	return n
}
