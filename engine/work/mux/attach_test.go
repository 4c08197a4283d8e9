package mux_test

import (
	"errors"
	"os"
	"strings"
	"syscall"
	"testing"

	"jig/engine/sys/proc"
	"jig/engine/sys/testkit"
	"jig/engine/work/mux"
)

func TestAttachShowsTheScreenAndHandsTheTerminalBack(t *testing.T) {
	eachBackEnd(t, func(_ *testing.T, r *rig) {
		p := r.probe("api")
		p.print(askForBrackets+"\x1b[?1000h\x1b[?1006h\x1b[?25l", "from before")
		w := p.attach(80, 24)
		w.awaitText("from before")
		w.await(func() error { return same(w.modes[2004] && w.modes[1000] && w.modes[1006] && !w.modes[25], true) })
		w.press("hé\x03")
		p.await("input", "hé\x03")
		p.print("", ", and live")
		w.awaitText("from before, and live")

		w.press(r.leaveKeys())
		w.awaitText(cleanReturn)
		w.await(func() error {
			return same(w.modes[2004] || w.modes[1000] || w.modes[1006] || !w.modes[25] || w.screen.IsAltScreen(), false)
		})
		w.press("mine\r")
		w.awaitText(`then read "mine"`)
		p.await("input", "hé\x03")
	})
}

// herdr chooses sizes itself.
func TestSizeFollowsTheViewerAndThenReturns(t *testing.T) {
	eachBackEndBut(t, "herdr", func(t *testing.T, r *rig) {
		p := r.probe("api")
		testkit.Must(t, r.Resize(t.Context(), p.handle, 50, 12))
		p.await("size", "50x12")
		w := p.attach(90, 20)
		p.await("size", "90x19") // the last row shows the way back
		testkit.Must(t, r.Resize(t.Context(), p.handle, 60, 15))
		testkit.Must(t, same(r.screens(p.handle)[p.handle].Cols, 90))
		w.resize(120, 40)
		p.await("size", "120x39")
		w.press(r.leaveKeys())
		w.awaitText(cleanReturn)
		testkit.Eventually(t, func() error { return same(r.screens(p.handle)[p.handle].Cols, 60) })
		p.await("size", "60x15")
	})
}

// herdr leaves no row for the way back.
func TestWayBackStaysWhateverTheProgramDraws(t *testing.T) {
	eachBackEndBut(t, "herdr", func(_ *testing.T, r *rig) {
		p := r.probe("api")
		w := p.attach(36, 10)
		p.await("size", "36x9")
		for word, sequences := range map[string]string{
			"cleared":   "\x1b[2J\x1b[H",
			"scrolled":  "\x1b[r" + strings.Repeat("row\r\n", 30),
			"far-down":  "\x1b[999;1H",
			"alternate": "\x1b[?1049h",
			"reset":     "\x1bc" + strings.Repeat("row\r\n", 30),
		} {
			want := plain(p.print(sequences, word))
			w.await(func() error {
				rows := strings.Split(w.screen.String()+strings.Repeat("\n", 9), "\n")
				return errors.Join(same(strings.Join(rows[:9], "\n"), want), holds(rows[9], "goes back"))
			})
		}
	})
}

func TestAttachRestoresTheTerminalOnEveryWayOut(t *testing.T) {
	for name, end := range map[string]func(probe, *window) error{
		"closed":    func(p probe, _ *window) error { return p.r.Close(p.r.t.Context(), p.handle) },
		"cancelled": func(_ probe, w *window) error { return proc.Signal(w.pid, syscall.SIGUSR1) },
	} {
		t.Run(name, func(t *testing.T) {
			eachBackEnd(t, func(t *testing.T, r *rig) {
				r.probe("bystander")
				p := r.probe("api")
				p.print("\x1b[?1049h", "full screen")
				w := p.attach(80, 24)
				testkit.Must(t, end(p, w))
				w.awaitText("returned restored=true")
				w.await(func() error { return same(w.screen.IsAltScreen(), false) })
			})
		})
	}
}

func TestAttachNeedsATerminal(t *testing.T) {
	eachBackEnd(t, func(t *testing.T, r *rig) {
		null, err := os.OpenFile(os.DevNull, os.O_RDWR, 0)
		testkit.Must(t, err)
		defer null.Close()
		testkit.Must(t, same(r.Attach(t.Context(), r.probe("api").handle, null, null), mux.ErrNoTerminal))
	})
}

// With herdr this would test only the stand-in.
func TestStuckViewerDoesNotHoldUpTheProgram(t *testing.T) {
	eachBackEndBut(t, "herdr", func(_ *testing.T, r *rig) {
		p := r.probe("api")
		w := p.attach(80, 24)
		func() {
			w.mu.Lock() // the window stops reading
			defer w.mu.Unlock()
			p.print(strings.Repeat("\x1b]2;"+strings.Repeat("x", 1000)+"\a.", 10_000)+"\r\n", "the end")
		}()
		w.awaitText("the end")
	})
}
