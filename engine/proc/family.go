package proc

import (
	"context"
	"errors"
	"iter"
	"os"
	"syscall"
)

// Lineage yields the arguments and id of a process, then of its parent, and so
// on up. The arguments are nil where they cannot be read.
func Lineage(pid int) iter.Seq2[[]string, int] {
	return func(yield func([]string, int) bool) {
		for ; pid > 0; pid = parent(pid) {
			if !yield(Arguments(pid), pid) || pid == 1 {
				return
			}
		}
	}
}

// Ward starts c on this process's terminal. On Linux, all that c starts stays
// below this process even when orphaned, and c dies if this process is killed.
func Ward(c Cmd) (*Process, error) {
	cmd, err := c.command(context.Background())
	if err != nil {
		return nil, err
	}
	cmd.Stdin, cmd.Stdout, cmd.Stderr, cmd.SysProcAttr = os.Stdin, os.Stdout, os.Stderr, &syscall.SysProcAttr{}
	adoptOrphans()
	return &Process{cmd}, startDependent(cmd)
}

// ReapUntil waits for a child and returns its exit code. It also collects the
// orphans that end meanwhile, so it is the way to wait for a Ward.
func ReapUntil(child int) int {
	for {
		var status syscall.WaitStatus
		pid, err := syscall.Wait4(-1, &status, 0, nil)
		if pid == child {
			return exitCode(status)
		}
		if err != nil && !errors.Is(err, syscall.EINTR) {
			return -1
		}
	}
}
