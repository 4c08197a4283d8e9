package mux_test

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"jig/engine/sys/testkit"
	"jig/engine/work/mux"
	"jig/engine/work/mux/herdr/herdrtest"
)

// untouched checks that nothing has been typed into any of count panes.
func (r *rig) untouched(count int) {
	r.t.Helper()
	panes := r.herdr.Panes()
	testkit.Must(r.t, same(len(panes), count))
	for _, p := range panes {
		testkit.Must(r.t, same(p.Received, ""))
	}
}

func TestHerdrRunsTheProgramInPlaceOfAnyShell(t *testing.T) {
	// cat stands for a shell that understands nothing, or is stuck on a question.
	for _, shell := range []string{"sh", "bash", "cat"} {
		t.Run(shell, func(t *testing.T) {
			r := newRig(t, "herdr")
			t.Setenv("SHELL", testkit.Need(t, shell, "install "+shell))
			r.startHerdr()
			p := r.probe("repo/\x1b[31mapi\n2")
			r.untouched(1)
			pane := r.herdr.Panes()[0]
			testkit.Must(t, same(fmt.Sprint(pane.Label, pane.Focused, pane.Command), fmt.Sprint("repo/[31mapi 2", false, self("probe"))))
			p.exit()
			r.awaitEnd(p.handle)
			testkit.Must(t, same(r.Paste(t.Context(), p.handle, "echo late"), mux.ErrGone))
			r.untouched(0)
		})
	}
}

func TestHerdrHandleFollowsAMovedPane(t *testing.T) {
	r := newRig(t, "herdr")
	p := r.probe("api")
	r.herdr.Move(r.herdr.Panes()[0].ID)
	p.print("", "moved")
	testkit.Must(t, r.Paste(t.Context(), p.handle, "found"))
	p.await("input", "found")
}

func TestHerdrHandleNeverReachesTheShellThatInheritsItsID(t *testing.T) {
	for name, restart := range map[string]func(*herdrtest.Server){
		"earlier":                func(s *herdrtest.Server) { s.Restart() },
		"just after the look-up": func(s *herdrtest.Server) { s.After("pane.list", s.Restart) },
	} {
		t.Run(name, func(t *testing.T) {
			for _, call := range []func(*rig, string) error{
				func(r *rig, h string) error { return same(r.Paste(t.Context(), h, "text"), mux.ErrGone) },
				func(r *rig, h string) error { return same(r.Enter(t.Context(), h), mux.ErrGone) },
				func(r *rig, h string) error { return same(len(r.screens(h)), 0) },
				func(r *rig, h string) error { return r.Close(t.Context(), h) },
			} {
				r := newRig(t, "herdr")
				handle := r.probe("api").handle
				id := r.herdr.Panes()[0].ID
				restart(r.herdr)
				testkit.Must(t, call(r, handle))
				r.untouched(1)
				testkit.Must(t, same(r.herdr.Panes()[0].ID, id))
			}
		})
	}
}

func TestHerdrCloseSparesTheUsersOwnPane(t *testing.T) {
	r := newRig(t, "herdr")
	p := r.probe("api")
	r.herdr.Split(r.herdr.Panes()[0].ID)
	testkit.Must(t, r.Close(t.Context(), p.handle))
	r.untouched(1)
	testkit.Must(t, same(len(r.herdr.Panes()[0].Command), 0))
}

func TestHerdrScreensTakeOneListAndNoProcess(t *testing.T) {
	r := newRig(t, "herdr")
	handles := []string{r.probe("a").handle, r.probe("b").handle, r.probe("c").handle}
	before := len(r.herdr.Calls())
	t.Setenv("PATH", "")
	t.Setenv("HERDR_SOCKET_PATH", filepath.Join(r.root, "other.sock")) // a handle knows its server
	testkit.Must(t, same(len(r.screens(handles...)), 3))
	testkit.Must(t, same(fmt.Sprint(r.herdr.Calls()[before:]), "[pane.list pane.read pane.read pane.read]"))
}

func TestHerdrScreenKeepsFaintTextAndIgnoresScrolling(t *testing.T) {
	r := newRig(t, "herdr")
	p := r.probe("api")
	s := p.print(strings.Repeat("old\r\n", 80)+"\x1b[2m", "suggestion")
	testkit.Must(t, same(s.Lines[29], "\x1b[2msuggestion\x1b[m"))
	r.herdr.ScrollBack(r.herdr.Panes()[0].ID, 40)
	testkit.Must(t, same(slices.Equal(r.screens(p.handle)[p.handle].Lines, s.Lines), true))
}

func TestHerdrResizeChangesNothing(t *testing.T) {
	r := newRig(t, "herdr")
	p := r.probe("api")
	testkit.Must(t, r.Resize(t.Context(), p.handle, 60, 10))
	testkit.Must(t, same(len(r.screens(p.handle)[p.handle].Lines), 30))
}

func TestHerdrRefusesWhatItCannotCarryWhole(t *testing.T) {
	r := newRig(t, "herdr")
	p := r.probe("api")
	testkit.Must(t, holds(fmt.Sprint(r.Paste(t.Context(), p.handle, strings.Repeat("x", 1<<20))), "at most 1 MiB"))
	_, err := r.Start(t.Context(), mux.Spec{Dir: r.root, Argv: []string{"/bin/sh", "\xff"}})
	testkit.Must(t, holds(fmt.Sprint(err), "not UTF-8"))
	r.untouched(1)
}

func TestHerdrFaultIsNeverTakenForAGoneTerminal(t *testing.T) {
	r := newRig(t, "herdr")
	p := r.probe("api")
	for _, fault := range []herdrtest.Fault{herdrtest.Hang, herdrtest.Fail, herdrtest.Drop, herdrtest.Garble} {
		r.herdr.Break("pane.list", fault)
		for i, call := range []func(context.Context) error{
			func(ctx context.Context) error { return r.Paste(ctx, p.handle, "text") },
			func(ctx context.Context) error { return r.Close(ctx, p.handle) },
			func(ctx context.Context) error { _, err := r.Screens(ctx, p.handle); return err },
		} {
			ctx, cancel := context.WithCancel(t.Context())
			if fault == herdrtest.Hang {
				r.herdr.After("pane.list", cancel)
			}
			if err := call(ctx); err == nil || errors.Is(err, mux.ErrGone) {
				t.Errorf("fault %d, call %d: %v", fault, i, err)
			}
			cancel()
		}
	}
	r.herdr.Break("pane.list", herdrtest.Healthy)
	r.untouched(1)
}

func TestHerdrSilentServerDoesNotHideAnother(t *testing.T) {
	r := newRig(t, "herdr")
	silent := r.herdr
	a, b := r.probe("a").handle, r.probe("b").handle
	r.startHerdr()
	c := r.probe("c").handle
	silent.Break("pane.read", herdrtest.Drop)
	before := len(silent.Calls())
	screens, err := r.Screens(t.Context(), a, b, c)
	testkit.Must(t, holds(fmt.Sprint(err), "hung up"))
	testkit.Must(t, same(fmt.Sprint(len(screens), len(screens[c].Lines), silent.Calls()[before:]), "1 30 [pane.list pane.read]"))
}

func TestHerdrUnansweredInputIsNotSentAgain(t *testing.T) {
	r := newRig(t, "herdr")
	p := r.probe("api")
	r.herdr.Break("pane.send_keys", herdrtest.Lose)
	testkit.Must(t, holds(fmt.Sprint(r.Enter(t.Context(), p.handle)), "hung up"))
	testkit.Must(t, same(r.herdr.Panes()[0].Received, "\r"))
}

func TestHerdrFailedStartLeavesNothing(t *testing.T) {
	for _, method := range []string{"ping", "workspace.create", "layout.apply", "pane.get"} {
		r := newRig(t, "herdr")
		r.herdr.Break(method, herdrtest.Fail)
		_, err := r.Start(t.Context(), mux.Spec{Dir: r.root, Argv: []string{"/bin/cat"}})
		testkit.Must(t, holds(fmt.Sprint(err), method+": told to fail"))
		r.untouched(0)
	}
}

func TestHerdrThatHasStoppedHasNoTerminals(t *testing.T) {
	r := newRig(t, "herdr")
	p := r.probe("api")
	r.herdr.Stop()
	for range 2 { // with its socket left behind, and without
		testkit.Must(t, same(len(r.screens(p.handle)), 0))
		testkit.Must(t, same(r.Enter(t.Context(), p.handle), mux.ErrGone))
		testkit.Must(t, r.Close(t.Context(), p.handle))
		testkit.Must(t, holds(fmt.Sprint(r.Check()), "start it with `herdr`"))
		_ = os.Remove(r.herdr.Socket)
	}
}

func TestHerdrCheckSaysWhatIsMissing(t *testing.T) {
	r := newRig(t, "herdr")
	r.herdr.SetProtocol(19)
	testkit.Must(t, holds(fmt.Sprint(r.Check()), "too old"))
	for _, step := range [][3]string{
		{"HERDR_SOCKET_PATH", "", "/home/.config/herdr/herdr.sock;"},
		{"XDG_CONFIG_HOME", filepath.Join(r.root, "xdg"), "/xdg/herdr/herdr.sock;"},
		{"HERDR_SESSION", "work", "/xdg/herdr/sessions/work/herdr.sock;"},
		{"HERDR_SESSION", "default", "/xdg/herdr/herdr.sock;"},
		{"PATH", r.root, "install herdr"},
	} {
		t.Setenv(step[0], step[1])
		testkit.Must(t, holds(fmt.Sprint(r.Check()), step[2]))
	}
}

func TestHerdrAttachFromInsideSwitchesTheView(t *testing.T) {
	r := newRig(t, "herdr")
	p := r.probe("api")
	r.probe("bystander")
	t.Setenv("HERDR_ENV", "1")
	testkit.Must(t, r.Attach(t.Context(), p.handle, nil, nil))
	panes := r.herdr.Panes()
	testkit.Must(t, same(panes[0].Focused && !panes[1].Focused, true))
	testkit.Must(t, holds(fmt.Sprint(r.herdr.Notices()), "goes back"))
}

func TestHerdrAttachFromAnotherServerShowsTheTerminal(t *testing.T) {
	r := newRig(t, "herdr")
	p := r.probe("api")
	p.print("", "over here")
	r.startHerdr()
	t.Setenv("HERDR_ENV", "1")
	w := p.attach(80, 24)
	w.awaitText("over here")
	w.press(r.leaveKeys())
	w.awaitText(cleanReturn)
}

func TestHerdrAttachReportsAClientThatFails(t *testing.T) {
	r := newRig(t, "herdr")
	p := r.probe("api")
	r.herdr.Break("terminal attach", herdrtest.Fail)
	w := r.window(120, 24, r.attacher(p.handle)...)
	w.awaitText("returned restored=true failed=true")
	w.awaitText("exited with code 1")
}
