package lend

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"io/fs"
	"net"
	"os"
	"path/filepath"
	"runtime"
	"syscall"
	"time"

	"jig/engine/sys/socket"
	"jig/engine/sys/store"
)

// startTime is ample for Listen to get from making a folder to listening in it.
const startTime = time.Minute

// Listen makes a folder below the sandbox's scratch folder, with a socket that a
// confined command can Dial, however long its path is. The caller removes the folder.
func Listen(scratch string) (folder string, listener *net.UnixListener, err error) {
	parent := filepath.Join(scratch, "lend")
	removeStale(parent)
	folder = filepath.Join(parent, rand.Text()[:8])
	if err := store.MakeDir(folder); err != nil {
		return "", nil, err
	}
	listener, err = atSocket(folder, socket.Listen)
	if err != nil {
		return "", nil, errors.Join(err, os.RemoveAll(folder))
	}
	listener.SetUnlinkOnClose(false)
	return folder, listener, nil
}

// Dial connects to the socket that Listen made.
func Dial(folder string) (*socket.Conn, error) {
	return atSocket(folder, func(path string) (*socket.Conn, error) { return socket.Dial(context.Background(), path) })
}

// removeStale removes the folders of listeners that were killed. A socket says
// whether its listener lives, whichever pid namespace that is in.
func removeStale(parent string) {
	entries, _ := os.ReadDir(parent)
	for _, entry := range entries {
		if info, err := entry.Info(); err != nil || time.Since(info.ModTime()) < startTime {
			continue
		}
		folder := filepath.Join(parent, entry.Name())
		conn, err := Dial(folder)
		if err == nil {
			_ = conn.Close()
		} else if errors.Is(err, syscall.ECONNREFUSED) || errors.Is(err, fs.ErrNotExist) {
			_ = os.RemoveAll(folder)
		}
	}
}

// atSocket listens or dials in folder. A socket whose path is too long cannot
// move to /tmp, where any command could replace it.
func atSocket[T any](folder string, open func(path string) (T, error)) (none T, err error) {
	const longest = 103
	path := filepath.Join(folder, socketName)
	if len(path) > longest {
		if runtime.GOOS != "linux" {
			return none, fmt.Errorf("%s is too long for a socket; set JIG_STATE_DIR to a shorter path", path)
		}
		dir, err := os.Open(folder)
		if err != nil {
			return none, err
		}
		defer dir.Close()
		path = fmt.Sprintf("/proc/self/fd/%d/%s", dir.Fd(), socketName)
	}
	return open(path)
}
