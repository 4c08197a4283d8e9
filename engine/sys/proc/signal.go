package proc

import (
	"errors"
	"fmt"
	"math"
	"syscall"
)

// ErrBadPid refuses an id that the kernel would not take for one ordinary
// process or group.
var ErrBadPid = errors.New("not the id of a process that jig may signal")

// Signal sends sig to one process.
func Signal(pid int, sig syscall.Signal) error { return send(pid, false, sig) }

// SignalGroup sends sig to the process group that leader began.
func SignalGroup(leader int, sig syscall.Signal) error { return send(leader, true, sig) }

// Alive reports whether a process with this id exists in this pid namespace.
// An id that was read from a file may be another namespace's: use a lock there.
func Alive(pid int) bool {
	err := Signal(pid, 0)
	return pid == 1 || err == nil || errors.Is(err, syscall.EPERM)
}

// send is the only place where jig or its tests send a signal.
func send(pid int, group bool, sig syscall.Signal) error {
	if err := checkPid(pid); err != nil {
		return err
	}
	if group {
		pid = -pid
	}
	return syscall.Kill(pid, sig)
}

// checkPid refuses what a failed parse or an unset field leaves. To the kernel,
// 0 is the caller's group, 1 is init, and -1 or the group of 1 is every
// process. It reads only 32 bits, so a larger number can be any of those.
func checkPid(pid int) error {
	if pid <= 1 || pid > math.MaxInt32 {
		return fmt.Errorf("%d is %w", pid, ErrBadPid)
	}
	return nil
}
