package lend

import (
	"crypto/rand"
	"errors"
	"io/fs"
	"net"
	"os"
	"path/filepath"
	"syscall"
	"time"

	"jig/engine/sys/store"
)

// startTime is ample for Listen to get from making a folder to listening in it.
const startTime = time.Minute

// Listen makes a folder below the sandbox's scratch folder, with a socket that a
// confined command can Dial, however long its path is. The caller removes the folder.
func Listen(scratch string) (folder string, listener *net.UnixListener, err error) {
	parent := filepath.Join(scratch, "lend")
	sweep(parent)
	folder = filepath.Join(parent, rand.Text()[:8])
	if err := store.MakeDir(folder); err != nil {
		return "", nil, err
	}
	listener, err = atSocket(folder, net.ListenUnix)
	if err != nil {
		return "", nil, errors.Join(err, os.RemoveAll(folder))
	}
	listener.SetUnlinkOnClose(false)
	return folder, listener, nil
}

// Dial connects to the socket that Listen made.
func Dial(folder string) (*net.UnixConn, error) {
	return atSocket(folder, func(network string, to *net.UnixAddr) (*net.UnixConn, error) { return net.DialUnix(network, nil, to) })
}

// sweep removes the folders of listeners that were killed. A socket says
// whether its listener lives, whichever pid namespace that is in.
func sweep(parent string) {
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
