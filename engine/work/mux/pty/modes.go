package pty

import (
	"fmt"
	"slices"
	"strings"

	"github.com/charmbracelet/x/ansi"
)

const (
	modeWrap           = 7
	modeCursor         = 25
	modeBracketedPaste = 2004
	modeSizeReports    = 2048
	// kittyDepth bounds a stack of kitty keyboard flags, as terminals do.
	kittyDepth = 16
)

// switches lists the private modes that are off until a program asks: cursor
// keys, mouse and its encodings, focus, paste, graphemes and theme reports.
var switches = [...]int{1, 9, 1000, 1002, 1003, 1004, 1005, 1006, 1015, 1016, modeBracketedPaste, 2027, 2031}

// modes is what a program has asked of its terminal, apart from drawing. The
// zero value is a terminal that has been asked nothing.
type modes struct {
	on                                [len(switches)]bool
	alt, noWrap, hiddenCursor, keypad bool
	cursorShape, otherKeys            int
	// The main and the alternate screen each have a stack.
	mainKitty, altKitty []int
}

func (m *modes) set(mode int, on bool) {
	switch mode {
	case modeWrap:
		m.noWrap = !on
	case modeCursor:
		m.hiddenCursor = !on
	case 47, 1047, 1049:
		m.alt = on
	default:
		if i := slices.Index(switches[:], mode); i >= 0 {
			m.on[i] = on
		}
	}
}

// observe notes a control sequence, if it is one that changes a mode.
func (m *modes) observe(cmd ansi.Cmd, params ansi.Params) {
	first, second := param(params, 0, 0), param(params, 1, 0)
	switch int(cmd) {
	case ansi.Command('?', 0, 'h'), ansi.Command('?', 0, 'l'):
		for _, p := range params {
			m.set(p.Param(0), cmd.Final() == 'h')
		}
	case ansi.Command(0, ' ', 'q'):
		m.cursorShape = first
	case ansi.Command('>', 0, 'm'):
		if first == 4 || len(params) == 0 {
			m.otherKeys = second
		}
	case ansi.Command('>', 0, 'u'), ansi.Command('<', 0, 'u'), ansi.Command('=', 0, 'u'):
		stack := &m.mainKitty
		if m.alt {
			stack = &m.altKitty
		}
		*stack = changeKitty(*stack, cmd.Prefix(), first, second)
	}
}

func changeKitty(stack []int, action byte, value, how int) []int {
	switch action {
	case '>':
		return append(stack[max(0, len(stack)+1-kittyDepth):], value)
	case '<':
		return stack[:max(0, len(stack)-max(value, 1))]
	}
	if len(stack) == 0 {
		stack = []int{0}
	}
	switch top := &stack[len(stack)-1]; how {
	case 2:
		*top |= value
	case 3:
		*top &^= value
	default:
		*top = value
	}
	return stack
}

func param(params ansi.Params, i, fallback int) int {
	value, _, _ := params.Param(i, fallback)
	return value
}

// pasted brackets text if the program asked for that.
func (m *modes) pasted(text []byte) []byte {
	if len(text) == 0 || !m.on[slices.Index(switches[:], modeBracketedPaste)] {
		return text
	}
	return slices.Concat([]byte(ansi.BracketedPasteStart), text, []byte(ansi.BracketedPasteEnd))
}

// enterScreen takes a plain terminal to the screen that the program is on.
func (m *modes) enterScreen() string {
	var b strings.Builder
	push := func(stack []int) {
		for _, flags := range stack {
			fmt.Fprintf(&b, "\x1b[>%du", flags)
		}
	}
	push(m.mainKitty)
	if m.alt {
		b.WriteString("\x1b[?1049h")
		push(m.altKitty)
	}
	return b.String()
}

// replay asks a plain terminal for the modes that enterScreen does not cover.
func (m *modes) replay() string {
	var b strings.Builder
	add := func(wanted bool, sequence string) {
		if wanted {
			b.WriteString(sequence)
		}
	}
	for i, mode := range switches {
		add(m.on[i], fmt.Sprintf("\x1b[?%dh", mode))
	}
	add(m.noWrap, "\x1b[?7l")
	add(m.hiddenCursor, "\x1b[?25l")
	add(m.keypad, "\x1b=")
	add(m.cursorShape != 0, fmt.Sprintf("\x1b[%d q", m.cursorShape))
	add(m.otherKeys != 0, fmt.Sprintf("\x1b[>4;%dm", m.otherKeys))
	return b.String()
}

// plainTerminal undoes whatever a program may have asked for. It needs no
// record of what that was, so it also serves when the holder has died.
func plainTerminal() string {
	const popKitty = "\x1b[<99u"
	var b strings.Builder
	b.WriteString("\x1b[?2026l" + popKitty + "\x1b[?1049l" + popKitty + "\x1b[>4m")
	for _, mode := range switches {
		fmt.Fprintf(&b, "\x1b[?%dl", mode)
	}
	// Margins, origin, insertion, wrapping, cursor, keypad, character set, link, colours.
	b.WriteString("\x1b[?69l\x1b[r\x1b[?6l\x1b[4l\x1b[?7h\x1b[?25h\x1b[0 q\x1b>\x1b(B\x0f\x1b]8;;\x1b\\\x1b[m")
	return b.String()
}
