package pty

import (
	"fmt"
	"slices"
	"strings"

	uv "github.com/charmbracelet/ultraviolet"
	"github.com/charmbracelet/x/vt"
)

const (
	// historyRows is how much of what has scrolled away a new viewer gets.
	historyRows = 500
	// altBudget is how many bytes the alternate screen takes between two purges.
	altBudget = 64 << 10
)

// emulator is vt, made safe to feed with whatever a program prints.
type emulator struct {
	*vt.Emulator
	// past holds the rows that have scrolled away. As vt's cells they would take 100 bytes a character.
	past     []string
	replies  []byte
	altBytes int
}

func newEmulator(s size) *emulator {
	e := &emulator{Emulator: vt.NewEmulator(s.cols, s.rows)}
	e.SetScrollbackSize(historyRows)
	// vt blocks on a query until its reply has been read.
	go func() {
		buffer := make([]byte, 256)
		for {
			n, err := e.Read(buffer)
			if err != nil {
				return
			}
			if n > 0 {
				e.replies = append(e.replies, buffer[:n]...)
			}
		}
	}()
	return e
}

// takeReplies returns the answers to all queries fed so far.
func (e *emulator) takeReplies() []byte {
	// The reader takes this empty write only after storing what came before.
	_, _ = e.InputPipe().Write(nil)
	replies := e.replies
	e.replies = nil
	return replies
}

func (e *emulator) feed(piece []byte) {
	// A wrong picture is better than an agent that dies with its terminal.
	defer func() { _ = recover() }()
	_, _ = e.Write(piece)
	if !e.IsAltScreen() {
		e.keepHistory()
		return
	}
	if e.altBytes += len(piece); e.altBytes > altBudget {
		e.altBytes = 0
		e.forget()
	}
}

func (e *emulator) keepHistory() {
	lines := e.Scrollback().Lines()
	for _, line := range lines {
		e.past = append(e.past, strings.Clone(strings.TrimRight(line.Render(), " ")))
	}
	e.past = slices.Delete(e.past, 0, max(0, len(e.past)-historyRows))
	clear(lines)
	e.Scrollback().Clear()
}

// forget drops the history of the current screen. vt keeps one for the
// alternate screen too, with no way to limit it, and the one sequence that
// clears it also clears the screen.
func (e *emulator) forget() {
	if !e.IsAltScreen() {
		e.past = nil
	}
	saved := uv.NewBuffer(e.Width(), e.Height())
	for y, row := range saved.Lines {
		for x := range row {
			row[x] = *e.CellAt(x, y)
		}
	}
	_, _ = e.WriteString("\x1b[3J")
	for y, row := range saved.Lines {
		for x := range row {
			*e.CellAt(x, y) = row[x]
		}
	}
}

// resize keeps the cursor's row on screen, where vt would cut off the bottom.
func (e *emulator) resize(to size) {
	if at := e.CursorPosition(); at.Y >= to.rows {
		e.feed(fmt.Appendf(nil, "\x1b[r\x1b[%dS\x1b[%d;%dH", at.Y+1-to.rows, to.rows, at.X+1))
	}
	e.Resize(to.cols, to.rows)
}

func (e *emulator) rows() []string { return trimRows(strings.Split(e.Render(), "\n")) }

func (e *emulator) history() []string { return slices.Clone(e.past) }

func trimRows(rows []string) []string {
	for i, row := range rows {
		rows[i] = strings.TrimRight(row, " ")
	}
	return rows
}
