// Package proc is the only place where jig starts programs. A program always
// gets an argument list, never a shell line, and only the environment that the
// caller names.
package proc

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"log/slog"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"
	"time"
)

const (
	// DefaultTimeout applies to a Cmd that sets none.
	DefaultTimeout = 60 * time.Second
	// DefaultLimit is how many bytes of each output stream a Result keeps.
	DefaultLimit = 10 << 20
	// CodeTimeout is the exit code reported for a program that ran out of time.
	CodeTimeout = 124
)

// Cmd describes a program to start.
type Cmd struct {
	Argv []string
	Dir  string
	// Env is the whole environment. Nil means BaseEnv().
	Env   []string
	Stdin io.Reader
	// Stdout, if set, receives the output uncapped instead of the Result.
	Stdout  io.Writer
	Timeout time.Duration
	// Limit caps each stream. Stdout keeps its head, stderr its tail.
	Limit int
	// NoTerminal keeps a piped program from this process's terminal, on which it could prompt.
	NoTerminal bool
	// Distrust lists folders that an agent can write. A program whose real
	// path is inside one is refused.
	Distrust []string
}

// Result is what a finished program left.
type Result struct {
	Stdout, Stderr []byte
	Code           int
	// Truncated is set when Stdout lost its end to the limit.
	Truncated bool
}

// Text returns stdout without its final newline.
func (r Result) Text() string { return strings.TrimSuffix(string(r.Stdout), "\n") }

// Runner runs a program to its end. Run is the real one; tests may wrap it.
type Runner func(context.Context, Cmd) (Result, error)

// Distrusting returns Run, with dir added to what every Cmd distrusts.
func Distrusting(dir string) Runner {
	return func(ctx context.Context, c Cmd) (Result, error) {
		c.Distrust = append([]string{dir}, c.Distrust...)
		return Run(ctx, c)
	}
}

// ExitError reports a program that ran and did not succeed.
type ExitError struct {
	Program string
	Code    int
	Stderr  string
}

func (e *ExitError) Error() string {
	if e.Stderr == "" {
		return fmt.Sprintf("%s exited with code %d", e.Program, e.Code)
	}
	return fmt.Sprintf("%s: %s", e.Program, e.Stderr)
}

// Run runs c with no terminal, in a session of its own. When the timeout
// passes or ctx ends, its whole process group is killed. A non-zero exit gives
// an *ExitError beside the Result.
func Run(ctx context.Context, c Cmd) (Result, error) {
	timeout := cmp.Or(c.Timeout, DefaultTimeout)
	limited, cancel := context.WithTimeout(ctx, timeout)
	defer cancel()
	cmd, err := c.command(limited)
	if err != nil {
		return Result{}, err
	}
	limit := cmp.Or(c.Limit, DefaultLimit)
	stdout, stderr := &head{limit: limit}, &tail{limit: limit}
	cmd.Stdin, cmd.Stdout, cmd.Stderr = c.Stdin, cmp.Or[io.Writer](c.Stdout, stdout), stderr
	cmd.SysProcAttr = &syscall.SysProcAttr{Setsid: true}
	cmd.Cancel = func() error { return SignalGroup(cmd.Process.Pid, syscall.SIGKILL) }
	// A child left in the background may hold the pipes open for ever.
	cmd.WaitDelay = time.Second

	began := time.Now()
	err = runInto(cmd, c.Stdout)
	// Arguments can hold a secret.
	slog.Debug("ran", "program", cmd.Path, "dir", c.Dir, "took", time.Since(began), "ok", err == nil)
	res := Result{Stdout: stdout.data, Stderr: stderr.bytes(), Truncated: stdout.cut}
	name := filepath.Base(c.Argv[0])
	var exit *exec.ExitError
	switch {
	case err == nil, errors.Is(err, exec.ErrWaitDelay):
		return res, nil
	case ctx.Err() != nil:
		return res, ctx.Err()
	case limited.Err() != nil:
		res.Code = CodeTimeout
		return res, &ExitError{name, res.Code, fmt.Sprintf("stopped after %s without finishing", timeout)}
	case errors.As(err, &exit):
		res.Code = exitCode(exit.Sys().(syscall.WaitStatus))
		return res, &ExitError{name, res.Code, strings.TrimSpace(string(res.Stderr))}
	default:
		return res, fmt.Errorf("run %s: %w", name, err)
	}
}

func (c Cmd) command(ctx context.Context) (*exec.Cmd, error) {
	if len(c.Argv) == 0 {
		return nil, errors.New("no program to run")
	}
	path, err := Look(c.Argv[0], c.Distrust...)
	if err != nil {
		return nil, err
	}
	cmd := exec.CommandContext(ctx, path, c.Argv[1:]...)
	cmd.Cancel = func() error { return Signal(cmd.Process.Pid, syscall.SIGKILL) }
	cmd.Args[0], cmd.Dir, cmd.Env = c.Argv[0], c.Dir, c.Env
	if c.Env == nil {
		cmd.Env = BaseEnv()
	}
	return cmd, nil
}

// exitCode reports a death by signal as shells do.
func exitCode(status syscall.WaitStatus) int {
	if status.Signaled() {
		return 128 + int(status.Signal())
	}
	return status.ExitStatus()
}
