package proc

import (
	"errors"
	"iter"
	"syscall"
)

// Lineage yields the arguments and id of a process, then of its parent, and so
// on up. The arguments are nil where they cannot be read.
func Lineage(pid int) iter.Seq2[[]string, int] {
	return func(yield func([]string, int) bool) {
		for ; pid > 0; pid = parent(pid) {
			if !yield(arguments(pid), pid) || pid == 1 {
				return
			}
		}
	}
}

// Alive reports whether a process with this id exists.
func Alive(pid int) bool { return pid > 0 && !errors.Is(syscall.Kill(pid, 0), syscall.ESRCH) }

// WaitReaping is Wait for a process that has called AdoptOrphans: it also
// collects every other child that ends meanwhile.
func (p *Process) WaitReaping() int {
	for {
		var status syscall.WaitStatus
		pid, err := syscall.Wait4(-1, &status, 0, nil)
		if pid == p.Pid() {
			return exitCode(status)
		}
		if err != nil && !errors.Is(err, syscall.EINTR) {
			return -1
		}
	}
}
