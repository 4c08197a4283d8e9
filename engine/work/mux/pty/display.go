package pty

import (
	"bytes"
	"fmt"

	uv "github.com/charmbracelet/ultraviolet"
	"github.com/charmbracelet/x/ansi"

	"jig/engine/work/mux"
	"jig/models"
)

const (
	// pendingLimit bounds a sequence that never ends.
	pendingLimit = 1 << 20
	titleLimit   = 1024
	// repeatLimit bounds the counts that vt carries out one step at a time.
	repeatLimit = 1000
)

// display follows a program's output: it knows the picture and the modes, and
// passes the output on in a form that keeps off the row below the program's
// last, where a viewer sees the way back.
type display struct {
	*emulator
	size   size
	modes  modes
	title  string
	parser *ansi.Parser
	// pending is the start of a piece whose end has not arrived.
	pending []byte
	// vt does not tell its pen or its scrolling region, counted here from 1.
	pen, savedPen uv.Style
	top, bottom   int
	// hintLost is set by a sequence that may have erased the hint.
	hintLost bool
}

func newDisplay(s size) *display {
	return &display{emulator: newEmulator(s), size: s, parser: ansi.NewParser(), top: 1, bottom: s.rows}
}

func (d *display) screen() models.Screen {
	return models.Screen{Lines: d.rows(), Cols: d.size.cols, Title: d.title}
}

func (d *display) resize(to size) {
	d.emulator.resize(to)
	d.size, d.top, d.bottom = to, 1, to.rows
}

// write takes in output, and returns what to send to a viewer.
func (d *display) write(output []byte) []byte {
	var shown []byte
	d.pending = append(d.pending, output...)
	rest := d.pending
	for len(rest) > 0 {
		n := cut(rest)
		if n == 0 {
			break
		}
		shown = append(shown, d.apply(rest[:n:n])...)
		rest = rest[n:]
	}
	if len(rest) > pendingLimit {
		rest = nil
	}
	d.pending = append(d.pending[:0], rest...)
	if d.hintLost {
		d.hintLost = false
		shown = append(shown, d.hint()...)
	}
	return shown
}

// apply takes in one piece, and returns it as a viewer should get it.
func (d *display) apply(piece []byte) []byte {
	switch last := piece[len(piece)-1]; {
	case piece[0] != esc:
		// A stray byte such as 0x9b would start a sequence that cut did not see.
		piece = bytes.ToValidUTF8(piece, []byte("\ufffd"))
		d.feed(piece)
	case len(piece) == 1:
		return nil
	case opensString(piece[1]):
		// Of these the picture needs only the title, and vt would end one in the
		// middle of a character that holds the byte 0x9c.
		d.noteTitle(piece)
	case piece[1] != '[' && last >= '0':
		return d.escape(piece)
	case len(piece) > 2 && last >= '@':
		return d.control(piece)
	default:
		return nil // broken off
	}
	return piece
}

func (d *display) noteTitle(piece []byte) {
	if bytes.HasPrefix(piece, []byte("\x1b]0;")) || bytes.HasPrefix(piece, []byte("\x1b]2;")) {
		title := bytes.TrimSuffix(piece[4:], []byte("\x1b\\"))
		d.title = mux.CleanPaste(string(title[:min(len(title), titleLimit)]))
	}
}

func (d *display) escape(piece []byte) []byte {
	d.feed(piece)
	switch string(piece[1:]) {
	case "7":
		d.savedPen = d.pen
	case "8":
		d.pen = d.savedPen
	case "=", ">":
		d.modes.keypad = piece[1] == '='
	case "c":
		d.modes, d.pen, d.top, d.bottom, d.hintLost = modes{}, uv.Style{}, 1, d.size.rows, true
		return append(piece, d.margins()...)
	}
	return piece
}

func (d *display) control(piece []byte) []byte {
	d.parser.Reset()
	for _, b := range piece {
		d.parser.Advance(b)
	}
	cmd, params := ansi.Cmd(d.parser.Command()), d.parser.Params()
	first, wasAlt := param(params, 0, 0), d.modes.alt
	d.modes.observe(cmd, params)
	d.hintLost = d.hintLost || cmd.Final() == 'J' || d.modes.alt != wasAlt
	switch int(cmd) {
	case 'm':
		uv.ReadStyle(params, &d.pen)
	case 'r':
		d.setRegion(first, param(params, 1, 0))
		piece = []byte(d.margins())
	case 'H', 'f':
		if first > d.size.rows {
			piece = fmt.Appendf(nil, "\x1b[%d;%dH", d.size.rows, param(params, 1, 1))
		}
	case 'd':
		piece = fmt.Appendf(nil, "\x1b[%dd", min(max(first, 1), d.size.rows))
	case 'b', 'I', 'Z', '@', 'L', 'M', 'P', 'S', 'T', 'X':
		piece = fmt.Appendf(nil, "\x1b[%d%c", min(max(first, 1), repeatLimit), cmd.Final())
	case 'u':
		d.feed([]byte("\x1b8")) // vt saves the cursor in this spelling, but does not restore it
		return piece
	case 'J':
		if first == 3 {
			d.forget()
			return piece
		}
	case ansi.Command('?', 0, 'h'):
		d.feed(piece)
		return withoutSizeReports(params)
	case ansi.Command(0, '!', 'p'):
		d.hintLost = true // a soft reset takes the margins with it
	}
	d.feed(piece)
	return piece
}

// setRegion ignores a region that is upside down, as terminals do.
func (d *display) setRegion(top, bottom int) {
	if bottom <= 0 || bottom > d.size.rows {
		bottom = d.size.rows
	}
	if top = max(top, 1); top < bottom {
		d.top, d.bottom = top, bottom
	}
}

// withoutSizeReports sets the given modes but one. vt reports sizes to the
// program, since a viewer's terminal would count the row of the hint.
func withoutSizeReports(modes ansi.Params) []byte {
	var shown []byte
	for _, p := range modes {
		if mode := p.Param(0); mode != modeSizeReports {
			shown = fmt.Appendf(shown, "\x1b[?%dh", mode)
		}
	}
	return shown
}
