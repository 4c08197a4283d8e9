package proc

import (
	"errors"
	"fmt"

	"golang.org/x/sys/unix"
)

// Tether kills a process group if this process dies before calling release.
// A command that runs in another session then still ends when someone kills
// this process's group.
//
// No watcher process is needed. When one end of a pipe closes, the kernel sends
// the owner of the other a signal of our choice, and we hold both.
func Tether(group int) (release func(), err error) {
	if err := checkPid(group); err != nil {
		return nil, err
	}
	var ends [2]int
	if err := unix.Pipe2(ends[:], unix.O_CLOEXEC); err != nil {
		return nil, err
	}
	set := func(command, value int) (err error) {
		for _, fd := range ends {
			_, failed := unix.FcntlInt(uintptr(fd), command, value)
			err = errors.Join(err, failed)
		}
		return err
	}
	release = func() {
		_ = set(unix.F_SETFL, 0)
		_, _ = unix.Close(ends[0]), unix.Close(ends[1])
	}
	err = errors.Join(set(unix.F_SETSIG, int(unix.SIGKILL)), set(unix.F_SETOWN, -group), set(unix.F_SETFL, unix.O_ASYNC))
	if err != nil && !errors.Is(err, unix.ESRCH) { // which means that it has already ended
		release()
		return nil, fmt.Errorf("tether a process group: %w", err)
	}
	return release, nil
}
