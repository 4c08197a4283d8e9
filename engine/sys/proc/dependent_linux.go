package proc

import (
	"errors"
	"os/exec"
	"runtime"
	"syscall"

	"golang.org/x/sys/unix"
)

// startDependent starts cmd so that it is killed if this process dies. cmd must
// have a SysProcAttr.
//
// The kernel sends that signal when the thread that started the program ends,
// and Go ends any thread on which a locked goroutine returns. So the thread is
// kept from other goroutines until the program has ended.
func startDependent(cmd *exec.Cmd) error {
	cmd.SysProcAttr.Pdeathsig = syscall.SIGKILL
	started := make(chan error)
	go func() {
		runtime.LockOSThread()
		defer runtime.UnlockOSThread()
		if err := cmd.Start(); err != nil {
			started <- err
			return
		}
		pid := cmd.Process.Pid
		started <- nil
		awaitExit(pid)
	}()
	return <-started
}

// awaitExit returns when a child has ended, and leaves its status to be collected.
func awaitExit(pid int) {
	for {
		err := unix.Waitid(unix.P_PID, pid, new(unix.Siginfo), unix.WEXITED|unix.WNOWAIT, nil)
		if !errors.Is(err, unix.EINTR) {
			return
		}
	}
}
