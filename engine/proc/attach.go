package proc

import (
	"context"
	"fmt"
	"os"
	"syscall"
)

// Attach starts c in a session of its own, so with no controlling terminal.
// files become its descriptors from 0 up, and must be at least three; a nil
// standard stream is the null device. Cmd's Timeout, Limit and streams do not apply.
func Attach(c Cmd, files ...*os.File) (*Process, error) {
	cmd, err := c.command(context.Background())
	if err != nil {
		return nil, err
	}
	if files[0] != nil {
		cmd.Stdin = files[0]
	}
	if files[1] != nil {
		cmd.Stdout = files[1]
	}
	if files[2] != nil {
		cmd.Stderr = files[2]
	}
	cmd.ExtraFiles, cmd.SysProcAttr = files[3:], &syscall.SysProcAttr{Setsid: true}
	return &Process{cmd}, cmd.Start()
}

// A Tether kills a process group if this process dies without releasing it.
// Whoever ends a command by killing our group then ends it whole, although it
// runs in another session.
type Tether struct {
	line    *os.File
	watcher *Process
}

// NewTether starts a tether that holds nothing yet.
func NewTether() (*Tether, error) {
	r, w, err := os.Pipe()
	if err != nil {
		return nil, err
	}
	defer r.Close()
	const script = `read -r group && [ -n "$group" ] && ! read -r _ && kill -s KILL -- "-$group"`
	watcher, err := Attach(Cmd{Argv: []string{"/bin/sh", "-c", script}, Dir: "/", Env: []string{}}, r, nil, nil)
	if err != nil {
		_ = w.Close()
		return nil, err
	}
	return &Tether{w, watcher}, nil
}

// Hold names the group.
func (t *Tether) Hold(group int) { _, _ = fmt.Fprintln(t.line, group) }

// Release lets the group live on.
func (t *Tether) Release() {
	_, _ = fmt.Fprintln(t.line)
	_ = t.line.Close()
	go t.watcher.Wait()
}
