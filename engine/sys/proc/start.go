package proc

import (
	"context"
	"os"
	"os/exec"
	"syscall"

	"github.com/creack/pty"
)

// The functions in this file start programs that last as long as a person
// wants them to, so Cmd's Timeout, Limit and streams do not apply.

// Process is a started program.
type Process struct{ cmd *exec.Cmd }

// Pid returns the process id.
func (p *Process) Pid() int { return p.cmd.Process.Pid }

// Wait waits for the program to end and returns its exit code.
func (p *Process) Wait() int {
	_ = p.cmd.Wait() // the state says all that the error does
	if p.cmd.ProcessState == nil {
		return -1
	}
	return exitCode(p.cmd.ProcessState.Sys().(syscall.WaitStatus))
}

// Detach starts c in a session of its own with no streams, so that it outlives
// this process. A caller that lives on must Wait for it.
func Detach(c Cmd) (*Process, error) {
	cmd, err := c.command(context.Background())
	if err != nil {
		return nil, err
	}
	cmd.SysProcAttr = &syscall.SysProcAttr{Setsid: true}
	return &Process{cmd}, cmd.Start()
}

// Foreground starts c on the terminal that in and out belong to. It is killed
// when ctx ends.
func Foreground(ctx context.Context, c Cmd, in, out *os.File) (*Process, error) {
	cmd, err := c.command(ctx)
	if err != nil {
		return nil, err
	}
	cmd.Stdin, cmd.Stdout, cmd.Stderr = in, out, out
	return &Process{cmd}, cmd.Start()
}

// OnPTY starts c as the session leader of a new pseudo-terminal, and returns
// the terminal's master side.
func OnPTY(c Cmd, cols, rows int) (*Process, *os.File, error) {
	cmd, err := c.command(context.Background())
	if err != nil {
		return nil, nil, err
	}
	master, err := pty.StartWithSize(cmd, &pty.Winsize{Cols: uint16(cols), Rows: uint16(rows)})
	return &Process{cmd}, master, err
}
