package sshtest

import (
	"runtime"

	"golang.org/x/sys/unix"
)

// dropAmbient keeps a test's capabilities from what this goroutine starts, since
// bubblewrap refuses to run with any. The thread ends with the goroutine.
func dropAmbient() {
	runtime.LockOSThread()
	_ = unix.Prctl(unix.PR_CAP_AMBIENT, unix.PR_CAP_AMBIENT_CLEAR_ALL, 0, 0, 0)
}
