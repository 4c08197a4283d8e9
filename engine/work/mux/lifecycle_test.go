package mux_test

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/charmbracelet/x/vt"

	"jig/engine/sys/proc"
	"jig/engine/sys/testkit"
	"jig/engine/work/mux"
)

func TestScreenHasRowsColoursAndTitle(t *testing.T) {
	eachBackEnd(t, func(t *testing.T, r *rig) {
		testkit.Must(t, r.Check())
		p := r.probe("api")
		testkit.Must(t, same(p.print("", "first").Title, ""))
		s := p.print("\x1b]0;✳ fix; #{pid} 日本\a\r\n\x1b[31mred\r\nstill red\x1b[m\r\n\x1b]8;;http://a.test\x1b\\", "日本語")
		if r.herdr != nil {
			// It tells no width, and gives the title a moment before the rows.
			s = r.screens(p.handle)[p.handle]
			testkit.Must(t, same(s.Cols, len("still red")))
			s.Cols = 100
		}
		testkit.Must(t, same(fmt.Sprint(s.Cols, len(s.Lines), s.Dead, " ", s.Title), "100 30 false ✳ fix; #{pid} 日本"))
		testkit.Must(t, same(s.Lines[3], "日本語"))
		// A row keeps its colour when drawn alone, and leaves none behind.
		alone := vt.NewEmulator(20, 1)
		_, _ = alone.WriteString(s.Lines[2] + "!")
		if alone.CellAt(0, 0).Style.Fg == nil || alone.CellAt(len("still red"), 0).Style.Fg != nil {
			t.Errorf("row %q does not stand alone", s.Lines[2])
		}
	})
}

// herdr keeps no last screen.
func TestEndedProgramKeepsItsLastScreenUntilClosed(t *testing.T) {
	eachBackEndBut(t, "herdr", func(t *testing.T, r *rig) {
		handle, resume := r.paused("echo last words", "exit 3")
		r.awaitText(handle, "last words")
		resume()
		testkit.Must(t, same(r.awaitEnd(handle).Lines[0], "last words"))
		testkit.Must(t, r.Close(t.Context(), handle))
		testkit.Must(t, same(len(r.screens(handle)), 0))
	})
}

// herdr keeps no last screen.
func TestProgramEndsThoughItsChildHoldsTheTerminal(t *testing.T) {
	eachBackEndBut(t, "herdr", func(t *testing.T, r *rig) {
		handle, resume := r.paused("trap '' HUP; cat <&2 & echo done", "exit")
		r.awaitText(handle, "done")
		resume()
		testkit.Must(t, holds(plain(r.awaitEnd(handle)), "done"))
	})
}

func TestEndedAndUnknownTerminalsAreGone(t *testing.T) {
	eachBackEnd(t, func(t *testing.T, r *rig) {
		bystander, dead, closed := r.probe("api-v2"), r.shell("true"), r.probe("api").handle
		r.awaitEnd(dead)
		testkit.Must(t, r.Close(t.Context(), closed))
		for _, handle := range []string{dead, closed, "", "../nonsense"} {
			for i, err := range []error{
				r.Paste(t.Context(), handle, "text"), r.Paste(t.Context(), handle, ""),
				r.Enter(t.Context(), handle), r.Resize(t.Context(), handle, 50, 20),
			} {
				if !errors.Is(err, mux.ErrGone) {
					t.Errorf("call %d on %q: %v", i, handle, err)
				}
			}
			r.window(80, 24, r.attacher(handle)...).awaitText(mux.ErrGone.Error())
			testkit.Must(t, r.Close(t.Context(), handle))
			testkit.Must(t, same(len(r.screens(handle)), 0))
		}
		testkit.Must(t, r.Paste(t.Context(), bystander.handle, "only this"))
		bystander.await("input", "only this")
		bystander.await("size", "100x30")
	})
}

func TestCloseHangsUp(t *testing.T) {
	eachBackEnd(t, func(t *testing.T, r *rig) {
		p := r.probe("api")
		testkit.Must(t, r.Close(t.Context(), p.handle))
		p.await("signal", "hangup")
		left, _ := os.ReadDir(r.state)
		testkit.Must(t, same(len(left), 0))
	})
}

func TestTerminalOutlivesItsKilledStarter(t *testing.T) {
	eachBackEnd(t, func(t *testing.T, r *rig) {
		p := probe{r: r, dir: r.probeDir()}
		res, _ := proc.Run(t.Context(), proc.Cmd{Argv: self("starter", r.Name(), r.state, p.dir), Env: os.Environ()})
		p.handle = res.Text()
		r.closeLater(p.handle)
		testkit.Must(t, same(res.Code, 137))
		if r.herdr == nil {
			p.await("size", "80x24")
		}
		p.print("", "still here")
	})
}

func TestOddCharactersStayText(t *testing.T) {
	eachBackEnd(t, func(t *testing.T, r *rig) {
		for _, odd := range []string{
			"v1.2", "0", "a:b", "日本語", "-t", "end;", `end\;`, ";", "#{pid} #(echo x) #[bold] ## #",
			`it's "$HOME" ~ %d \ {}`, "a=b\n # c",
		} {
			dir := filepath.Join(r.root, odd)
			program := filepath.Join(dir, "run "+odd)
			testkit.Must(t, os.Mkdir(dir, 0o700))
			testkit.Program(t, program, "#!/bin/sh\nprintf '[%s]' \"$(pwd -P)\" \"$@\" >seen\n")
			for _, args := range [][]string{nil, {odd, "", odd}} {
				r.awaitEnd(r.start(mux.Spec{Title: odd, Dir: dir, Argv: append([]string{program}, args...)}))
				want := "[" + strings.Join(append([]string{dir}, args...), "][") + "]"
				testkit.Must(t, same(testkit.Read(t, filepath.Join(dir, "seen")), want))
			}
		}
	})
}

func TestStartNamesWhatIsMissing(t *testing.T) {
	eachBackEnd(t, func(t *testing.T, r *rig) {
		absent := filepath.Join(r.root, "absent")
		for _, spec := range []mux.Spec{{Dir: absent, Argv: []string{"/bin/sh"}}, {Dir: r.root, Argv: []string{absent}}} {
			_, err := r.Start(t.Context(), spec)
			testkit.Must(t, holds(fmt.Sprint(err), absent))
		}
	})
}

func TestProgramGetsATermAndNoStaleVariables(t *testing.T) {
	eachBackEnd(t, func(t *testing.T, r *rig) {
		t.Setenv("TERM", "dumb")
		t.Setenv("TMUX_PANE", "%99")
		t.Setenv("JIG_WORKER", "parent")
		t.Setenv("JIG_WORKER_ID", "parent")
		r.awaitEnd(r.shell("env >seen"))
		env := "\n" + testkit.Read(t, filepath.Join(r.root, "seen"))
		testkit.Must(t, holds(env, "\nTERM="))
		for _, stale := range []string{"TERM=dumb", "%99", "JIG_WORKER"} {
			if strings.Contains(env, stale) {
				t.Errorf("%s is in %s", stale, env)
			}
		}
	})
}

// herdr chooses sizes itself.
func TestResizeReachesTheProgram(t *testing.T) {
	eachBackEndBut(t, "herdr", func(t *testing.T, r *rig) {
		p := r.probe("api")
		p.print("\x1b[30H", "prompt")
		testkit.Must(t, r.Resize(t.Context(), p.handle, 60, 10))
		p.await("size", "60x10")
		s := r.awaitText(p.handle, "prompt")
		testkit.Must(t, same(fmt.Sprint(s.Cols, len(s.Lines)), "60 10"))
		testkit.Must(t, r.Resize(t.Context(), p.handle, 2, 1))
		p.await("size", "20x5")
	})
}

func TestTerminalsStartTogether(t *testing.T) {
	eachBackEnd(t, func(t *testing.T, r *rig) {
		const count = 8
		type result struct {
			handle, word string
			err          error
		}
		results := make(chan result)
		for i := range count {
			go func() {
				word := fmt.Sprint("word", i)
				handle, err := r.Start(t.Context(), mux.Spec{Title: "same", Dir: r.root, Argv: []string{"/bin/sh", "-c", "echo $0; read -r line", word}})
				results <- result{handle, word, err}
			}()
		}
		for range count {
			res := <-results
			r.closeLater(res.handle)
			testkit.Must(t, res.err)
			r.awaitText(res.handle, res.word)
		}
	})
}
