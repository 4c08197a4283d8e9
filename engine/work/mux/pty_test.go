package mux_test

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"testing"

	"jig/engine/sys/proc"
	"jig/engine/sys/testkit"
	"jig/engine/work/mux"
	"jig/engine/work/mux/pty"
)

// These tests cover what the built-in back end does that tmux does for itself.

func TestPtyHolderIsPrivateAndEndsWithItsProgram(t *testing.T) {
	r := newRig(t, "pty")
	p := r.probe("api")
	info, err := os.Stat(filepath.Join(r.state, p.handle+".sock"))
	testkit.Must(t, err)
	testkit.Must(t, same(info.Mode().Perm(), 0o600))
	p.print("", "last words")
	w := p.attach(80, 24)
	_, holder := p.pids()
	p.exit()
	w.awaitText(cleanReturn)
	testkit.Eventually(t, func() error { return same[error](proc.Signal(holder, 0), syscall.ESRCH) })
	testkit.Must(t, holds(plain(r.awaitEnd(p.handle)), "last words"))

	testkit.Write(t, filepath.Join(r.state, p.handle+".json"), `{"v":99}`)
	_, err = r.Screens(t.Context(), p.handle)
	testkit.Must(t, holds(fmt.Sprint(err), "upgrade jig"))
}

func TestPtyKeepsTheWordsOfAProgramThatExitsAtOnce(t *testing.T) {
	r := newRig(t, "pty")
	for range 10 {
		testkit.Must(t, same(r.awaitEnd(r.shell("echo last words; exit 3")).Lines[0], "last words"))
	}
}

func TestPtyKilledHolderIsGone(t *testing.T) {
	r := newRig(t, "pty")
	p := r.probe("api")
	p.print("\x1b[?1049h\x1b[?1003h", "full screen")
	w := p.attach(80, 24)
	_, holder := p.pids()
	testkit.Must(t, proc.Signal(holder, syscall.SIGKILL))
	p.await("signal", "hangup")
	w.awaitText(cleanReturn)
	w.await(func() error { return same(w.modes[1003] || w.screen.IsAltScreen(), false) })
	testkit.Must(t, same(len(r.screens(p.handle)), 0))
}

func TestPtyStartReportsAFailureAndLeavesNothing(t *testing.T) {
	r := newRig(t, "pty")
	garbage := filepath.Join(r.root, "garbage")
	testkit.Program(t, garbage, "no program")
	spec := mux.Spec{Dir: r.root, Argv: []string{garbage}}
	_, err := r.Start(t.Context(), spec)
	testkit.Must(t, holds(fmt.Sprint(err), "exec format error"))
	_, err = pty.New(r.state, []string{"false"}).Start(t.Context(), spec)
	testkit.Must(t, holds(fmt.Sprint(err), "ended before the terminal was ready"))
	left, _ := os.ReadDir(r.state)
	testkit.Must(t, same(len(left), 0))
}

func TestPtyRestoresKeyboardModesAndLeavesOnTheirCtrlQ(t *testing.T) {
	r := newRig(t, "pty")
	p := r.probe("api")
	p.print("\x1b[>1u\x1b[>4;2m\x1b[?1049h\x1b[>3u\x1b[5;9H", "here")
	for _, ctrlQ := range []string{"\x1b[113;5u", "\x1b[27;5;113~"} {
		w := p.attach(80, 24)
		w.await(func() error {
			raw, at := w.raw.String(), w.screen.CursorPosition()
			return errors.Join(holds(raw, "\x1b[>1u\x1b[?1049h\x1b[>3u"), holds(raw, "\x1b[>4;2m"), same(fmt.Sprint(at.X, at.Y), "12 4"))
		})
		w.press("a" + ctrlQ)
		w.awaitText(cleanReturn)
		w.await(func() error {
			_, after, _ := strings.Cut(w.raw.String(), "goes back")
			return holds(after, "\x1b[<99u\x1b[?1049l\x1b[<99u\x1b[>4m")
		})
	}
	p.await("input", "aa")
}

func TestPtyLaterViewerTakesOverAndGetsTheHistory(t *testing.T) {
	r := newRig(t, "pty")
	p := r.probe("api")
	var all strings.Builder
	for i := range 60 {
		fmt.Fprintf(&all, "row %d\n", i)
	}
	p.print(strings.ReplaceAll(all.String(), "\n", "\r\n"), "prompt")
	first := p.attach(80, 24)
	second := p.attach(70, 20)
	first.awaitText(cleanReturn)
	p.await("size", "70x19")
	second.await(func() error {
		var seen strings.Builder
		for _, line := range second.screen.Scrollback().Lines() {
			seen.WriteString(line.String() + "\n")
		}
		return holds(seen.String()+second.screen.String(), all.String()+"prompt")
	})
}
