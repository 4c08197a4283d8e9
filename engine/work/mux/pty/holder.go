package pty

import (
	"os"
	"runtime/debug"
	"sync"
	"time"

	"github.com/creack/pty"

	"jig/engine/sys/socket"
	"jig/engine/sys/store"
	"jig/engine/work/mux"
)

const (
	// inputLimit is how much may wait for a program that is not reading.
	inputLimit = 8 << 20
	// backlogLimit is how far a viewer may fall behind before it skips ahead.
	backlogLimit = 4 << 20
	quietAfter   = 5 * time.Second
)

type size struct{ cols, rows int }

// viewer is the one person attached.
type viewer struct {
	output *queue
	// sent is closed when no more output will reach them.
	sent chan struct{}
}

// holder is the state of one terminal. Nothing waits for the program or for a
// client while it holds mu.
type holder struct {
	master  *os.File
	input   *queue
	closing chan struct{}
	close   func()

	mu      sync.Mutex
	display *display
	viewer  *viewer
	// alone is the size to have while there is no viewer.
	alone size
	ended bool
}

func newHolder(master *os.File, cols, rows int) *holder {
	h := &holder{
		master: master, input: newQueue(inputLimit), closing: make(chan struct{}),
		display: newDisplay(size{cols, rows}), alone: size{cols, rows},
	}
	h.close = sync.OnceFunc(func() { close(h.closing) })
	return h
}

func (h *holder) readOutput() {
	buffer := make([]byte, 32<<10)
	// Drawing leaves as much garbage as the holder needs in all, and an idle process never collects it.
	quiet := time.AfterFunc(quietAfter, debug.FreeOSMemory)
	defer quiet.Stop()
	for {
		n, err := h.master.Read(buffer)
		h.show(buffer[:n])
		quiet.Reset(quietAfter)
		if err != nil {
			return
		}
	}
}

func (h *holder) show(output []byte) {
	h.mu.Lock()
	defer h.mu.Unlock()
	shown := h.display.write(output)
	replies := h.display.takeReplies()
	if h.viewer == nil {
		h.input.push(replies)
		return
	}
	// The viewer's terminal sees the program's queries, and answers them itself.
	if !h.viewer.output.push(shown) {
		h.viewer.output.replace(h.display.repaint(false))
	}
}

func (h *holder) writeInput() {
	for {
		_, _ = h.master.Write(h.input.take()) // fails only once the program has gone
	}
}

func (h *holder) answer(req request) reply {
	h.mu.Lock()
	defer h.mu.Unlock()
	if h.ended {
		return reply{Gone: true}
	}
	switch req.Op {
	case opScreen:
		return reply{Screen: h.display.screen(), Alone: h.viewer == nil}
	case opPaste:
		return h.send(h.display.modes.pasted(req.Data))
	case opKeys:
		return h.send(req.Data)
	case opResize:
		h.alone.cols, h.alone.rows = mux.Fit(req.Cols, req.Rows)
		if h.viewer == nil {
			h.resize(h.alone)
		}
		return reply{}
	default:
		return reply{Error: "an older jig started this terminal; kill the worker and resume it"}
	}
}

func (h *holder) send(data []byte) reply {
	if !h.input.push(data) {
		return reply{Error: "the text does not fit: it is over 8 MiB, or the program is not reading its input"}
	}
	return reply{}
}

func (h *holder) resize(to size) {
	if to == h.display.size {
		return
	}
	h.display.resize(to)
	_ = pty.Setsize(h.master, &pty.Winsize{Cols: uint16(to.cols), Rows: uint16(to.rows)})
	h.input.push(h.display.takeReplies())
}

// serveViewer serves a viewer until they leave, or until a later one takes their place.
func (h *holder) serveViewer(conn *socket.Conn, window size) {
	v := &viewer{newQueue(backlogLimit), make(chan struct{})}
	if !h.addViewer(v, window) {
		_ = conn.Send(reply{Gone: true})
		return
	}
	go func() {
		defer h.removeViewer(v)
		for {
			var req request
			if conn.Receive(&req) != nil {
				return
			}
			h.handleViewer(v, req)
		}
	}()
	defer close(v.sent)
	for data := v.output.take(); len(data) > 0; data = v.output.take() {
		if conn.Send(reply{Data: data}) != nil {
			return
		}
	}
}

func (h *holder) addViewer(v *viewer, window size) bool {
	h.mu.Lock()
	defer h.mu.Unlock()
	if h.ended {
		return false
	}
	if h.viewer != nil {
		h.viewer.output.close()
	}
	h.viewer = v
	h.follow(window)
	v.output.replace(h.display.repaint(true))
	return true
}

// follow gives the program all of a viewer's window but the row of the hint.
func (h *holder) follow(window size) {
	cols, rows := mux.Fit(window.cols, window.rows)
	h.resize(size{cols, rows - 1})
}

func (h *holder) handleViewer(v *viewer, req request) {
	h.mu.Lock()
	defer h.mu.Unlock()
	switch {
	case h.viewer != v:
	case req.Op == opKeys:
		h.input.push(req.Data)
	case req.Op == opResize:
		h.follow(size{req.Cols, req.Rows})
		if screen := h.display.repaint(false); !v.output.push(screen) {
			v.output.replace(screen)
		}
	}
}

func (h *holder) removeViewer(v *viewer) {
	h.mu.Lock()
	defer h.mu.Unlock()
	v.output.close()
	if h.viewer == v {
		h.viewer = nil
		h.resize(h.alone)
	}
}

// finish saves the last screen before any client can hear that this is the end.
func (h *holder) finish(t terminal) error {
	h.mu.Lock()
	last := h.display.screen()
	last.Dead = true
	err := store.WriteJSON(t.exitFile(), exitRecord{V: version, Screen: last})
	h.ended = true
	v := h.viewer
	h.mu.Unlock()
	if v != nil {
		v.output.close()
		awaitBriefly(v.sent)
	}
	return err
}
