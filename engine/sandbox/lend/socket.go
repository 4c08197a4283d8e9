package lend

import (
	"net"

	"jig/engine/store"
)

// Listen makes a folder with a socket that a confined command can Dial, however
// long its path is. The caller removes the folder.
func Listen(folder string) (*net.UnixListener, error) {
	if err := store.MakeDir(folder); err != nil {
		return nil, err
	}
	listener, err := atSocket(folder, net.ListenUnix)
	if err == nil {
		listener.SetUnlinkOnClose(false)
	}
	return listener, err
}

// Dial connects to the socket that Listen made.
func Dial(folder string) (*net.UnixConn, error) {
	return atSocket(folder, func(network string, to *net.UnixAddr) (*net.UnixConn, error) { return net.DialUnix(network, nil, to) })
}
