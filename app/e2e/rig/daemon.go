package rig

import (
	"encoding/json"
	"jig/engine/sys/proc"
	"jig/engine/sys/testkit"
	"syscall"
	"testing"
)

// Daemon starts one in a window of its own, and waits for its first tick.
func Daemon(m *Machine) *Terminal {
	m.T.Helper()
	window := m.Open(200, 200, "jig", "daemon", "start")
	window.Await("tick workers=")
	return window
}

// DaemonPid returns the daemon's process id.
func DaemonPid(t *testing.T, m *Machine) int {
	var status struct{ Host int }
	testkit.Must(t, json.Unmarshal([]byte(m.Jig("status", "--json")), &status))
	return status.Host
}

// SignalDaemon signals the daemon, and returns its process id.
func SignalDaemon(t *testing.T, m *Machine, signal syscall.Signal) (pid int) {
	t.Helper()
	if pid = DaemonPid(t, m); pid <= 1 {
		t.Fatal("nothing hosts the engine")
	}
	testkit.Must(t, proc.Signal(pid, signal))
	return pid
}

// KillDaemon kills the daemon.
func KillDaemon(t *testing.T, m *Machine) {
	t.Helper()
	AwaitEnd(t, SignalDaemon(t, m, syscall.SIGKILL))
}
