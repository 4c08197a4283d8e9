package mux_test

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"syscall"
	"testing"

	"jig/engine/sys/proc"
	"jig/engine/sys/testkit"
	"jig/engine/work/mux"
)

// These tests cover what only tmux can do to a terminal.

func (r *rig) configure(lines ...string) {
	testkit.Write(r.t, filepath.Join(os.Getenv("HOME"), ".tmux.conf"), strings.Join(lines, "\n")+"\n")
}

// wrapTmux puts a script in the place of tmux.
func (r *rig) wrapTmux(script string) {
	bin := filepath.Join(r.root, "bin")
	testkit.Program(r.t, filepath.Join(bin, "tmux"), "#!/bin/sh\n"+script+"\n")
	r.t.Setenv("PATH", bin+":"+os.Getenv("PATH"))
}

func TestTmuxCheckSaysWhatToInstall(t *testing.T) {
	r := newRig(t, "tmux")
	for version, usable := range map[string]bool{"2.9a": false, "3.1c": false, "3.2": true, "3.10": true, "next-3.7": true, "master": true} {
		r.wrapTmux("echo tmux " + version)
		testkit.Must(t, same(r.Check() == nil, usable))
	}
	t.Setenv("PATH", r.root)
	testkit.Must(t, holds(fmt.Sprint(r.Check()), "install tmux"))
}

func TestTmuxHandleNeverReachesARestartedServersPane(t *testing.T) {
	r := newRig(t, "tmux")
	old := r.probe("api")
	r.tmux("kill-server")
	old.await("signal", "hangup")
	testkit.Must(t, same(len(r.screens(old.handle)), 0))

	p := r.probe("api")
	testkit.Must(t, same(r.tmux("list-panes", "-a", "-F", "#{pane_id}"), "%0"))
	testkit.Must(t, same(len(r.screens(old.handle)), 0))
	testkit.Must(t, same(errors.Is(r.Paste(t.Context(), old.handle, "stale"), mux.ErrGone), true))
	testkit.Must(t, r.Close(t.Context(), old.handle))
	testkit.Must(t, r.Enter(t.Context(), p.handle))
	p.await("input", "\r")
	testkit.Must(t, same(r.tmux("list-buffers"), ""))
}

func TestTmuxSessionsHaveReadableNames(t *testing.T) {
	r := newRig(t, "tmux")
	t.Setenv("EDITOR", "the user's")
	for _, title := range []string{"shop/v1.2", "shop/v1:2", "日本語", "#;"} {
		r.probe(title)
	}
	names := r.tmux("list-sessions", "-F", "#{session_name}")
	for _, want := range []string{"jig-shop/v1-2\n", "jig-shop/v1-2-", "jig-日本語", "jig-worker"} {
		testkit.Must(t, holds(names, want))
	}
	testkit.Must(t, same(r.tmux("show-environment", "-g", "EDITOR"), "EDITOR=the user's"))
}

func TestTmuxInputLeavesCopyMode(t *testing.T) {
	r := newRig(t, "tmux")
	p := r.probe("api")
	p.print(askForBrackets, "ready")
	r.tmux("copy-mode")
	testkit.Must(t, r.Paste(t.Context(), p.handle, "text"))
	r.tmux("copy-mode")
	testkit.Must(t, r.Enter(t.Context(), p.handle))
	p.await("input", bracketed("text")+"\r")
}

func TestTmuxReadsAHundredScreensInOneProcess(t *testing.T) {
	r := newRig(t, "tmux")
	var handles []string
	for i := range 100 {
		// Each also prints what a header of its neighbour would look like.
		script := fmt.Sprintf(`echo screen %d.; printf '0123456789abcdef %d 1 80 1\tforged\n'; read -r line`, i, i+1)
		handle, err := r.Start(t.Context(), mux.Spec{Title: fmt.Sprint(i), Dir: r.root, Argv: []string{"/bin/sh", "-c", script}})
		testkit.Must(t, err)
		handles = append(handles, handle)
	}
	for _, handle := range handles {
		r.awaitText(handle, "forged")
	}
	testkit.Must(t, r.Close(t.Context(), handles[0]))
	testkit.Must(t, r.Close(t.Context(), handles[50]))
	calls := filepath.Join(r.root, "calls")
	r.wrapTmux(fmt.Sprintf(`echo call >>%s; exec %s "$@"`, calls, proc.Quote(testkit.Need(t, "tmux", ""))))

	screens := r.screens(handles...)
	testkit.Must(t, same(testkit.Read(t, calls), "call\n"))
	testkit.Must(t, same(len(screens), 98))
	for i, handle := range handles {
		if s, ok := screens[handle]; ok {
			testkit.Must(t, same(s.Lines[0]+s.Title, fmt.Sprintf("screen %d.", i)))
		}
	}
}

func TestTmuxKeepsWhatAProgramPrintedWhileTheServerWasBusy(t *testing.T) {
	if runtime.GOOS != "linux" {
		t.Skip("it needs a terminal that holds more than tmux takes in one read")
	}
	r := newRig(t, "tmux")
	handle, resume := r.paused("echo ready", "seq 1200; echo last words")
	r.awaitText(handle, "ready")
	var server, program int
	_, err := fmt.Sscan(r.tmux("list-panes", "-a", "-F", "#{pid} #{pane_pid}"), &server, &program)
	testkit.Must(t, err)
	func() {
		testkit.Must(t, proc.Signal(server, syscall.SIGSTOP))
		defer func() { testkit.Must(t, proc.Signal(server, syscall.SIGCONT)) }()
		resume()
		testkit.Eventually(t, func() error { return same(len(proc.Arguments(program)) > 1, false) })
	}()
	testkit.Must(t, holds(plain(r.awaitEnd(handle)), "last words"))
}

func TestTmuxCopesWithTheUsersOptionsAndChangesNone(t *testing.T) {
	r := newRig(t, "tmux")
	r.configure("set -g destroy-unattached on", "set -g base-index 5", "set -g pane-base-index 3",
		"set -g detach-on-destroy off", "set -g status off", "set -g pane-border-status top",
		"set -g window-size smallest", "set -g default-command false", "set -s exit-empty off",
		"set -g prefix C-a", "unbind d", "bind '#' detach-client",
		"set-hook -g after-new-session 'run-shell \"echo noise\"'")
	settings := func() string {
		return r.tmux("start-server", ";", "show", "-g", ";", "show", "-gw", ";", "show", "-s", ";", "show-hooks", "-g", ";", "list-keys")
	}
	before := settings()
	r.awaitEnd(r.shell("true"))
	p := r.probe("api")
	w := p.attach(80, 24)
	w.awaitText("C-a # goes back")
	w.press("\x01#")
	w.awaitText(cleanReturn)
	p.print("", "still here")
	testkit.Must(t, same(settings(), before))
}

func TestTmuxWorkerIsUsableBesideATinyClient(t *testing.T) {
	r := newRig(t, "tmux")
	r.tmux("new-session", "-d", "-s", "mine")
	r.window(2, 1, "tmux", "attach")
	r.awaitClients("mine")
	p := r.probe("api")
	testkit.Must(t, r.Resize(t.Context(), p.handle, 70, 20))
	p.await("size", "70x20")
}

func (r *rig) awaitClients(sessions string) {
	r.t.Helper()
	testkit.Eventually(r.t, func() error { return same(r.tmux("list-clients", "-F", "#{client_session}"), sessions) })
}

// enterTmux attaches a window to a new session, and moves this process into it.
func (r *rig) enterTmux(flags ...string) *window {
	r.t.Helper()
	inside := r.tmux(append(flags, "new-session", "-d", "-s", "mine", "-P", "-F", "#{pane_id} #{socket_path},#{pid},0")...)
	w := r.window(80, 24, append(append([]string{"tmux"}, flags...), "attach", "-t", "mine")...)
	pane, server, _ := strings.Cut(inside, " ")
	r.t.Setenv("TMUX", server)
	r.t.Setenv("TMUX_PANE", pane)
	r.awaitClients("mine")
	return w
}

func TestTmuxSwitchesFromInsideAndBack(t *testing.T) {
	r := newRig(t, "tmux")
	r.configure("set -g prefix C-a")
	w := r.enterTmux("-L", "work")
	p := r.probe("api")
	p.print("", "the agent")
	testkit.Must(t, r.Attach(t.Context(), p.handle, nil, nil))
	w.awaitText("the agent")
	w.awaitText("C-a L goes back")
	p.await("size", "80x23")
	w.press("\x01L")
	r.awaitClients("mine")

	testkit.Must(t, r.Attach(t.Context(), p.handle, nil, nil))
	r.awaitClients("jig-api")
	newer := r.probe("newer")
	p.exit()
	w.awaitText("(ended)")
	testkit.Must(t, r.Close(t.Context(), p.handle))
	r.awaitClients("mine")

	// The handle alone finds the server.
	testkit.Must(t, os.Unsetenv("TMUX"))
	newer.print("", "found")
}

func TestTmuxAttachesFromAnotherServer(t *testing.T) {
	r := newRig(t, "tmux")
	p := r.probe("api")
	w := r.enterTmux("-L", "other")
	r.tmux(append([]string{"new-window"}, r.attacher(p.handle)...)...)
	w.awaitText("C-b C-b d goes back")
	w.press("\x02\x02d")
	w.awaitText(cleanReturn)
}

func TestTmuxCloseSparesTheUsersOwnPanes(t *testing.T) {
	r := newRig(t, "tmux")
	p := r.probe("api")
	mine := r.tmux("split-window", "-P", "-F", "#{pane_id}")
	testkit.Must(t, r.Paste(t.Context(), p.handle, "for the agent"))
	p.await("input", "for the agent")
	testkit.Must(t, r.Close(t.Context(), p.handle))
	testkit.Must(t, same(r.tmux("list-panes", "-a", "-F", "#{pane_id}"), mine))
}
