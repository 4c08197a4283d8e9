package pty

import (
	"fmt"
	"strings"
)

const wayBack = " ctrl+q goes back "

// repaint returns what takes a viewer's terminal, from any state, to the
// program's. On arrival it also scrolls away what the person had on screen and
// prints the history, so that both are in their terminal's own scrollback.
func (d *display) repaint(arriving bool) []byte {
	b := []byte(plainTerminal())
	if arriving {
		page := strings.Repeat("\n", d.size.rows+1)
		b = append(b, "\x1b[999H"+page+"\x1b[H"...)
		if history := d.history(); len(history) > 0 {
			b = append(b, strings.Join(history, "\r\n")+page...)
		}
	}
	b = append(b, d.modes.enterScreen()...)
	for y, row := range d.rows() {
		b = fmt.Appendf(b, "\x1b[%dH\x1b[2K%s", y+1, row)
	}
	if d.title != "" {
		b = append(b, "\x1b]2;"+d.title+"\a"...)
	}
	return append(b, d.modes.replay()+d.hint()...)
}

// hint draws the way back below the program's rows, fences it off from
// scrolling, and puts pen and cursor back. It does not save the cursor in the
// terminal, whose one slot for that belongs to the program.
func (d *display) hint() string {
	at := d.CursorPosition()
	return fmt.Sprintf("\x1b[%dH\x1b[m\x1b[2K\x1b[7m%.*s\x1b[m%s%s\x1b[%d;%dH",
		d.size.rows+1, d.size.cols-1, wayBack, d.margins(), d.pen.String(), at.Y+1, at.X+1)
}

func (d *display) margins() string { return fmt.Sprintf("\x1b[%d;%dr", d.top, d.bottom) }
