package rig

import (
	"context"
	"fmt"
	"strconv"
	"strings"
	"time"

	"jig/engine/sys/proc"
	"jig/engine/sys/testkit"
)

// Terminal is a person's window: a pane on a tmux server of its own, which the
// program in it knows nothing of.
type Terminal struct {
	m    *Machine
	pane string
}

// Open runs a program in a new window.
func (m *Machine) Open(cols, rows int, argv ...string) *Terminal {
	m.T.Helper()
	t := &Terminal{m: m}
	// A server that ended with its last window would race the next Open.
	args := []string{"start-server", ";", "set", "-s", "exit-empty", "off", ";", "new-session", "-d", "-P", "-F", "#{pane_id}", "-x", strconv.Itoa(cols), "-y", strconv.Itoa(rows), "-c", m.Dir, "env", "-i"}
	args = append(append(args, m.Env...), "sh", "-c", `"$@"; echo "[exit $?]"; exec cat`, "sh")
	t.pane = t.tmux(append(args, argv...)...)
	return t
}

// App opens jig, and waits until it hosts the engine or has joined it.
func (m *Machine) App(cols, rows int, args ...string) *Terminal {
	m.T.Helper()
	t := m.Open(cols, rows, append([]string{"jig"}, args...)...)
	t.Await("? help")
	t.AwaitGone("Looking for")
	return t
}

func (t *Terminal) tmux(args ...string) string {
	t.m.T.Helper()
	tmux := testkit.Need(t.m.T, "tmux", "install tmux 3.2 or later")
	env := append(proc.Without(t.m.Env, "PATH"), "PATH=/usr/bin:/bin")
	res, err := proc.Run(context.Background(), proc.Cmd{Argv: append([]string{tmux, "-u", "-f", "/dev/null", "-L", "person"}, args...), Env: env})
	testkit.Must(t.m.T, err)
	return res.Text()
}

// Tmux runs tmux on the machine's default server, where workers live.
func (m *Machine) Tmux(args ...string) string {
	m.T.Helper()
	res, err := proc.Run(context.Background(), proc.Cmd{Argv: append([]string{m.Bin("tmux"), "-u"}, args...), Dir: m.Dir, Env: m.Env})
	testkit.Must(m.T, err)
	return res.Text()
}

// Text returns what the window shows.
func (t *Terminal) Text() string { return t.tmux("capture-pane", "-p", "-t", t.pane) }

// Press presses keys, by tmux's names for them.
func (t *Terminal) Press(keys ...string) {
	t.tmux(append([]string{"send-keys", "-t", t.pane}, keys...)...)
}

// PressIf presses keys only if the window shows text, with no time in between.
// Neither may hold anything that tmux would read as syntax.
func (t *Terminal) PressIf(text string, keys ...string) {
	t.tmux("if-shell", "-F", "-t", t.pane, "#{C:"+text+"}", "send-keys -t "+t.pane+" "+strings.Join(keys, " "))
}

// Type types text.
func (t *Terminal) Type(text string) { t.Press("-l", "--", text) }

// Answer presses keys on a request that is on screen, after as long a look as
// the app demands of a person. Pressing sooner and again would prolong that.
func (t *Terminal) Answer(keys ...string) {
	<-time.After(500 * time.Millisecond)
	t.Press(keys...)
}

// Resize changes the window's size.
func (t *Terminal) Resize(cols, rows int) {
	t.tmux("resize-window", "-t", t.pane, "-x", strconv.Itoa(cols), "-y", strconv.Itoa(rows))
}

// Close closes the window, as its close button would.
func (t *Terminal) Close() { t.tmux("kill-pane", "-t", t.pane) }

// Await waits until the window shows all the texts at once. A text may be
// wrapped between words.
func (t *Terminal) Await(texts ...string) { t.m.T.Helper(); t.await(true, texts) }

// AwaitGone waits until the window shows none of the texts.
func (t *Terminal) AwaitGone(texts ...string) { t.m.T.Helper(); t.await(false, texts) }

func (t *Terminal) await(shown bool, texts []string) {
	t.m.T.Helper()
	testkit.Eventually(t.m.T, func() error {
		screen := t.Text()
		for _, text := range texts {
			if strings.Contains(strings.Join(strings.Fields(screen), " "), text) != shown {
				return fmt.Errorf("want %q shown: %t, on\n%s", text, shown, screen)
			}
		}
		return nil
	})
}
