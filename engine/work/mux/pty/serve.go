package pty

import (
	"context"
	"errors"
	"net"
	"os/signal"
	"strconv"
	"syscall"
	"time"

	"jig/engine/sys/proc"
	"jig/engine/sys/socket"
	"jig/engine/sys/store"
	"jig/engine/work/mux"
)

// linger bounds each wait at the end: for output, which a child left in the
// background can hold open, and for a viewer to take the last of it.
const linger = time.Second

// Serve is a holder's main function, given the arguments that Start appended. The
// process must exit when it returns, since that is what hangs up the terminal.
func Serve(args []string) error {
	if len(args) < 6 || !mux.IsToken(args[1]) {
		return errors.New("this command is for jig's own use; start a worker with jig spawn")
	}
	t := terminal{args[0], args[1]}
	cols, _ := strconv.Atoi(args[2])
	rows, _ := strconv.Atoi(args[3])
	cols, rows = mux.Fit(cols, rows)
	// Catching SIGHUP also spares the program from inheriting it as ignored.
	ctx, stop := signal.NotifyContext(context.Background(), syscall.SIGHUP, syscall.SIGINT, syscall.SIGTERM)
	defer stop()

	listener, err := listen(t)
	if err != nil {
		return t.fail(err)
	}
	defer listener.Close()
	env := append(proc.BaseEnv(), "TERM=xterm-256color")
	program, master, err := proc.OnPTY(proc.Cmd{Argv: args[5:], Dir: args[4], Env: env}, cols, rows)
	if err != nil {
		return t.fail(err)
	}

	h := newHolder(master, cols, rows)
	drained := make(chan struct{})
	go func() {
		h.readOutput()
		close(drained)
	}()
	go h.writeInput()
	go socket.Serve(context.Background(), listener, h.serveConn)
	ended := make(chan struct{})
	go func() {
		program.Wait()
		close(ended)
	}()
	select {
	case <-ended:
		awaitBriefly(drained)
	case <-h.closing:
	case <-ctx.Done():
	}
	return h.finish(t)
}

func listen(t terminal) (*net.UnixListener, error) {
	path, err := t.socket()
	if err != nil {
		return nil, err
	}
	// The socket is private from its first moment, and the program keeps the user's mask.
	defer syscall.Umask(syscall.Umask(0o177))
	return socket.Listen(path)
}

// fail leaves err where Start will find it: a holder has no stderr.
func (t terminal) fail(err error) error {
	return errors.Join(err, store.WriteJSON(t.exitFile(), exitRecord{V: version, Error: err.Error()}))
}

func awaitBriefly(done <-chan struct{}) {
	select {
	case <-done:
	case <-time.After(linger):
	}
}

func (h *holder) serveConn(conn *socket.Conn) {
	var req request
	_ = conn.SetDeadline(time.Now().Add(answerTimeout))
	if conn.Receive(&req) != nil {
		return
	}
	switch req.Op {
	case opAttach:
		_ = conn.SetDeadline(time.Time{})
		h.serveViewer(conn, size{req.Cols, req.Rows})
	case opClose:
		h.close()
		select {} // the caller waits for this connection to end with the process
	default:
		_ = conn.Send(h.answer(req))
	}
}
