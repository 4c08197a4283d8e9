package lend

import (
	"errors"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"jig/engine/sys/socket"
)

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

// frame is a message as it crosses the socket. Its texts are bytes, since JSON
// would damage an argument that is not UTF-8. Each ends in NUL, which none can hold.
type frame struct {
	Kind           kind
	ID, Number     int
	Pass           string
	Dir, Argv, Env []byte
}

// wire is one end of a connection between a stand-in and the broker.
type wire struct{ *socket.Conn }

func (w wire) send(m message) error {
	join := func(texts []string) []byte { return []byte(strings.Join(append(slices.Clip(texts), ""), "\x00")) }
	f := frame{m.kind, m.id, m.number, m.pass, []byte(m.dir), join(m.argv), join(m.env)}
	if m.kind == kindRun {
		return w.Send(f, m.streams[:]...)
	}
	return w.Send(f)
}

var errGarbled = errors.New("not a message of jig's")

// receive returns the next message. The caller closes the streams of a kindRun.
func (w wire) receive() (message, error) {
	var f frame
	if err := w.Receive(&f); err != nil {
		return message{}, err
	}
	split := func(joined []byte) []string {
		texts := strings.Split(string(joined), "\x00")
		return texts[:len(texts)-1]
	}
	m := message{f.Kind, f.ID, f.Number, call{pass: f.Pass, dir: string(f.Dir), argv: split(f.Argv), env: split(f.Env)}}
	if m.kind == kindRun && (copy(m.streams[:], w.TakeFiles(len(m.streams))) < len(m.streams) || len(m.argv) == 0 || !filepath.IsAbs(m.dir)) {
		m.close()
		return message{}, errGarbled
	}
	return m, nil
}
