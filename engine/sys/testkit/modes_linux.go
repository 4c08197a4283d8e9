package testkit

import (
	"runtime"
	"testing"

	"golang.org/x/sys/unix"
)

// ObeyFileModes holds the test's own goroutine to file permissions, even as root.
func ObeyFileModes(t testing.TB) {
	t.Helper()
	runtime.LockOSThread() // capabilities belong to a thread
	header := unix.CapUserHeader{Version: unix.LINUX_CAPABILITY_VERSION_3}
	var had [2]unix.CapUserData
	Must(t, unix.Capget(&header, &had[0]))
	less := had
	less[0].Effective &^= 1<<unix.CAP_DAC_OVERRIDE | 1<<unix.CAP_DAC_READ_SEARCH
	Must(t, unix.Capset(&header, &less[0]))
	t.Cleanup(func() {
		Must(t, unix.Capset(&header, &had[0]))
		runtime.UnlockOSThread()
	})
}
