package proc

import (
	"context"
	"errors"
	"iter"
	"os"
	"path/filepath"
	"slices"
	"syscall"

	"golang.org/x/sys/unix"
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

// RunBy finds the program of a name that runs a process, directly or through one shell. It returns 0 for none.
func RunBy(pid int, name string) int {
	depth := 0
	for argv, ancestor := range Lineage(pid) {
		// A script's interpreter comes before its name.
		if slices.ContainsFunc(argv[:min(len(argv), 2)], func(word string) bool { return filepath.Base(word) == name }) {
			return ancestor
		}
		if depth++; depth > 2 {
			break
		}
	}
	return 0
}

// LeadsSession reports whether a process began a session, as a terminal's shell or a desktop program does.
func LeadsSession(pid int) bool {
	leader, err := unix.Getsid(pid)
	return err == nil && leader == pid
}

// StartAsReaper starts c on this process's terminal. On Linux, all that c starts stays
// below this process even when orphaned, and c dies if this process is killed.
func StartAsReaper(c Cmd) (*Process, error) {
	cmd, err := c.command(context.Background())
	if err != nil {
		return nil, err
	}
	cmd.Stdin, cmd.Stdout, cmd.Stderr, cmd.SysProcAttr = os.Stdin, os.Stdout, os.Stderr, &syscall.SysProcAttr{}
	adoptOrphans()
	return &Process{cmd}, startDependent(cmd)
}

// ReapUntil waits for a child and returns its exit code. It also collects the
// orphans that end meanwhile, so it is the way to wait after StartAsReaper.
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
