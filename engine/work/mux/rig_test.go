package mux_test

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"syscall"
	"testing"

	"github.com/charmbracelet/x/ansi"
	"github.com/charmbracelet/x/vt"
	"github.com/creack/pty"

	"jig/engine/sys/proc"
	"jig/engine/sys/testkit"
	"jig/engine/work/mux"
	"jig/engine/work/mux/herdr/herdrtest"
	"jig/models"
)

// rig is one back end on a throw-away machine.
type rig struct {
	mux.Mux
	t           *testing.T
	root, state string
	herdr       *herdrtest.Server
}

func newRig(t *testing.T, name string) *rig {
	t.Helper()
	if name == "tmux" {
		testkit.Need(t, "tmux", "apt install tmux, or brew install tmux")
	}
	root := testkit.Isolate(t)
	state := filepath.Join(root, "terminals")
	r := &rig{Mux: backEnd(name, state), t: t, root: root, state: state}
	if name == "herdr" {
		r.startHerdr()
	}
	return r
}

// startHerdr points the machine at a new stand-in, whose panes have a probe's size.
func (r *rig) startHerdr() {
	r.herdr = herdrtest.Start(r.t, os.Environ())
	r.herdr.SetSize(100, 30)
	r.herdr.Setenv()
}

func eachBackEnd(t *testing.T, test func(*testing.T, *rig)) { eachBackEndBut(t, "", test) }

func eachBackEndBut(t *testing.T, except string, test func(*testing.T, *rig)) {
	for _, name := range []string{"tmux", "pty", "herdr"} {
		if name != except {
			t.Run(name, func(t *testing.T) { test(t, newRig(t, name)) })
		}
	}
}

func (r *rig) start(spec mux.Spec) string {
	r.t.Helper()
	spec.ID = "worker"
	handle, err := r.Start(r.t.Context(), spec)
	testkit.Must(r.t, err)
	r.closeLater(handle)
	return handle
}

func (r *rig) closeLater(handle string) {
	r.t.Cleanup(func() { testkit.Must(r.t, r.Close(context.Background(), handle)) })
}

func (r *rig) shell(script string) string {
	r.t.Helper()
	return r.start(mux.Spec{Title: "shell", Dir: r.root, Argv: []string{"/bin/sh", "-c", script}, Cols: 80, Rows: 24})
}

// paused starts a shell that runs one script, and the other after resume.
func (r *rig) paused(before, after string) (handle string, resume func()) {
	r.t.Helper()
	fifo := filepath.Join(r.root, mux.NewToken())
	testkit.Must(r.t, syscall.Mkfifo(fifo, 0o600))
	pipe, err := os.OpenFile(fifo, os.O_RDWR, 0) // which waits for no reader
	testkit.Must(r.t, err)
	r.t.Cleanup(func() { _ = pipe.Close() })
	return r.shell(before + "; read -r line <" + proc.Quote(fifo) + "; " + after), func() {
		_, err := pipe.WriteString("\n")
		testkit.Must(r.t, err)
	}
}

func (r *rig) screens(handles ...string) map[string]models.Screen {
	r.t.Helper()
	screens, err := r.Screens(r.t.Context(), handles...)
	testkit.Must(r.t, err)
	return screens
}

func (r *rig) await(handle string, check func(models.Screen) error) (screen models.Screen) {
	r.t.Helper()
	testkit.Eventually(r.t, func() error {
		screen = r.screens(handle)[handle]
		return check(screen)
	})
	return screen
}

func (r *rig) awaitText(handle, want string) models.Screen {
	r.t.Helper()
	return r.await(handle, func(s models.Screen) error { return holds(plain(s), want) })
}

func (r *rig) awaitEnd(handle string) models.Screen {
	r.t.Helper()
	if r.herdr != nil { // it keeps no last screen
		return r.await(handle, func(s models.Screen) error { return same(len(s.Lines), 0) })
	}
	return r.await(handle, func(s models.Screen) error { return same(s.Dead, true) })
}

// tmux runs a command on the machine's private server.
func (r *rig) tmux(args ...string) string {
	r.t.Helper()
	res, err := proc.Run(r.t.Context(), proc.Cmd{Argv: append([]string{"tmux", "-u"}, args...), Env: os.Environ()})
	testkit.Must(r.t, err)
	return res.Text()
}

func plain(s models.Screen) string { return ansi.Strip(strings.Join(s.Lines, "\n")) }

func holds(text, want string) error {
	if !strings.Contains(text, want) {
		return fmt.Errorf("no %q in %q", want, text[max(0, len(text)-4000):])
	}
	return nil
}

func same[T comparable](got, want T) error {
	if got != want {
		return fmt.Errorf("got %.2000q, want %.2000q", fmt.Sprint(got), fmt.Sprint(want))
	}
	return nil
}

// probe is the test's side of playProbe.
type probe struct {
	r           *rig
	handle, dir string
}

func (r *rig) probeDir() string {
	dir, err := os.MkdirTemp(r.root, "probe")
	testkit.Must(r.t, err)
	testkit.Must(r.t, syscall.Mkfifo(filepath.Join(dir, "output"), 0o600))
	return dir
}

func (r *rig) probe(title string) probe {
	r.t.Helper()
	p := probe{r: r, dir: r.probeDir()}
	p.handle = r.start(mux.Spec{Title: title, Dir: p.dir, Argv: self("probe"), Cols: 100, Rows: 30})
	p.await("size", "100x30")
	return p
}

func (p probe) await(file, want string) {
	p.r.t.Helper()
	testkit.Eventually(p.r.t, func() error {
		got, _ := os.ReadFile(filepath.Join(p.dir, file))
		return same(string(got), want)
	})
}

// print has the probe print sequences and then text, and waits for the text.
func (p probe) print(sequences, text string) models.Screen {
	p.r.t.Helper()
	testkit.Must(p.r.t, os.WriteFile(filepath.Join(p.dir, "output"), []byte(sequences+text), 0))
	return p.r.awaitText(p.handle, text)
}

func (p probe) pids() (own, parent int) {
	_, err := fmt.Sscan(testkit.Read(p.r.t, filepath.Join(p.dir, "pids")), &own, &parent)
	testkit.Must(p.r.t, err)
	return own, parent
}

func (p probe) exit() {
	pid, _ := p.pids()
	testkit.Must(p.r.t, proc.Signal(pid, syscall.SIGTERM))
}

// window is a person's terminal with a program running in it.
type window struct {
	t      *testing.T
	pid    int
	master *os.File

	mu     sync.Mutex
	screen *vt.Emulator
	modes  map[int]bool
	raw    strings.Builder
}

func (r *rig) window(cols, rows int, argv ...string) *window {
	r.t.Helper()
	program, master, err := proc.OnPTY(proc.Cmd{Argv: argv, Env: os.Environ()}, cols, rows)
	testkit.Must(r.t, err)
	w := &window{t: r.t, pid: program.Pid(), master: master, screen: vt.NewEmulator(cols, rows), modes: map[int]bool{}}
	w.screen.SetCallbacks(vt.Callbacks{
		EnableMode:  func(m ansi.Mode) { w.modes[m.Mode()] = true },
		DisableMode: func(m ansi.Mode) { w.modes[m.Mode()] = false },
	})
	go func() { _, _ = io.Copy(w, master) }()
	go func() {
		_, _ = io.Copy(master, w.screen)
		_, _ = io.Copy(io.Discard, w.screen)
	}()
	r.t.Cleanup(func() {
		_ = proc.SignalGroup(w.pid, syscall.SIGKILL)
		program.Wait()
		_ = master.Close()
	})
	return w
}

func (r *rig) attacher(handle string) []string { return self("attacher", r.Name(), r.state, handle) }

func (p probe) attach(cols, rows int) *window {
	p.r.t.Helper()
	w := p.r.window(cols, rows, p.r.attacher(p.handle)...)
	if p.r.herdr == nil {
		w.awaitText("goes back")
		return w
	}
	w.await(func() error {
		return errors.Join(holds(w.raw.String(), "\x1b]2;ctrl+b q goes back\a"), same(w.screen.IsAltScreen(), true))
	})
	return w
}

func (w *window) Write(output []byte) (int, error) {
	w.mu.Lock()
	defer w.mu.Unlock()
	w.raw.Write(output)
	return w.screen.Write(output)
}

func (w *window) await(check func() error) {
	w.t.Helper()
	testkit.Eventually(w.t, func() error {
		w.mu.Lock()
		defer w.mu.Unlock()
		return check()
	})
}

func (w *window) awaitText(want string) {
	w.t.Helper()
	w.await(func() error { return holds(w.screen.String(), want) })
}

func (w *window) press(keys string) {
	_, err := w.master.WriteString(keys)
	testkit.Must(w.t, err)
}

func (w *window) resize(cols, rows int) {
	w.mu.Lock()
	defer w.mu.Unlock()
	w.screen.Resize(cols, rows)
	testkit.Must(w.t, pty.Setsize(w.master, &pty.Winsize{Cols: uint16(cols), Rows: uint16(rows)}))
}

func (r *rig) leaveKeys() string {
	return map[string]string{"tmux": "\x02d", "pty": "\x11", "herdr": "\x02q"}[r.Name()]
}

const cleanReturn = "returned restored=true failed=false"
