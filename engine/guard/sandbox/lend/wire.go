package lend

import (
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"net"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strconv"
	"strings"
	"sync"
	"syscall"
)

// maxMessage is more than the arguments and environment that a kernel allows.
const maxMessage = 8 << 20

// kind says what a message is for.
type kind string

const (
	// kindRun asks for a program to be run: of the broker by a stand-in, or of
	// the line's stand-in by the broker.
	kindRun    kind = "run"
	kindExit   kind = "exit"
	kindSignal kind = "signal"
	// kindDecline leaves a call to the stand-in.
	kindDecline kind = "decline"
)

// message crosses the socket as fields that end in NUL, which no argument can
// hold. JSON would damage those that are not UTF-8.
type message struct {
	kind kind
	// id pairs a handed-back call with its exit. number is a code or a signal.
	id, number int
	call
}

// call is a program's start.
type call struct {
	argv, env []string
	dir       string
	// pass names the lease that the caller runs under, if any.
	pass    string
	streams [3]*os.File
	signals chan os.Signal
}

func (c call) close() {
	for _, f := range c.streams {
		_ = f.Close()
	}
}

// wire is one end of a connection. Any number may send, and one receives.
type wire struct {
	*net.UnixConn
	sending sync.Mutex
}

func (w *wire) send(m message) error {
	head := []string{string(m.kind), strconv.Itoa(m.id), strconv.Itoa(m.number), m.pass, m.dir, strconv.Itoa(len(m.argv))}
	body := strings.Join(slices.Concat(head, m.argv, m.env), "\x00")
	var rights []byte
	if m.kind == kindRun {
		rights = syscall.UnixRights(int(m.streams[0].Fd()), int(m.streams[1].Fd()), int(m.streams[2].Fd()))
	}
	w.sending.Lock()
	defer w.sending.Unlock()
	if _, _, err := w.WriteMsgUnix(binary.BigEndian.AppendUint32(nil, uint32(len(body))), rights, nil); err != nil {
		return err
	}
	_, err := io.WriteString(w, body)
	return err
}

var errGarbled = errors.New("not a message of jig's")

// receive returns the next message. The caller closes the streams of a kindRun.
func (w *wire) receive() (m message, err error) {
	var size [4]byte
	control := make([]byte, syscall.CmsgSpace(3*4))
	n, controlSize, _, _, err := w.ReadMsgUnix(size[:], control)
	if err != nil {
		return m, err
	}
	files := passedFiles(control[:controlSize])
	if length := binary.BigEndian.Uint32(size[:]); n != len(size) || length > maxMessage {
		err = errGarbled
	} else {
		body := make([]byte, length)
		if _, err = io.ReadFull(w, body); err == nil {
			m, err = decode(string(body))
		}
	}
	if err == nil && m.kind == kindRun {
		if len(files) == len(m.streams) && len(m.argv) > 0 && filepath.IsAbs(m.dir) {
			copy(m.streams[:], files)
			return m, nil
		}
		err = errGarbled
	}
	for _, f := range files {
		_ = f.Close()
	}
	return m, err
}

func decode(body string) (message, error) {
	const head = 6
	f := strings.Split(body, "\x00")
	if len(f) < head {
		return message{}, errGarbled
	}
	id, err1 := strconv.Atoi(f[1])
	number, err2 := strconv.Atoi(f[2])
	count, err3 := strconv.Atoi(f[5])
	if errors.Join(err1, err2, err3) != nil || count < 0 || count > len(f)-head {
		return message{}, errGarbled
	}
	return message{kind(f[0]), id, number, call{pass: f[3], dir: f[4], argv: slices.Clip(f[head : head+count]), env: f[head+count:]}}, nil
}

func passedFiles(control []byte) (files []*os.File) {
	messages, _ := syscall.ParseSocketControlMessage(control)
	for i := range messages {
		fds, _ := syscall.ParseUnixRights(&messages[i])
		for _, fd := range fds {
			files = append(files, os.NewFile(uintptr(fd), "stream"))
		}
	}
	return files
}

// atSocket listens or dials in folder. A socket whose path is too long cannot
// move to /tmp, where any command could replace it.
func atSocket[T any](folder string, open func(string, *net.UnixAddr) (T, error)) (none T, err error) {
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
	return open("unix", &net.UnixAddr{Net: "unix", Name: path})
}
