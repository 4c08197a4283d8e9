package ipc

import (
	"testing"

	"jig/engine/sys/store"
	"jig/engine/sys/testkit"
)

func TestAVersion1LockNamesItsHostOnlyWhileItIsHeld(t *testing.T) {
	dirs := store.Dirs{State: t.TempDir()}
	testkit.Write(t, lockPath(dirs), testkit.Read(t, "testdata/lock-v1.json"))
	if got := readLockInfo(dirs); got != (lockInfo{}) {
		t.Errorf("a dead host left %+v", got)
	}
	unlock, err := store.Lock(t.Context(), lockPath(dirs))
	testkit.Must(t, err)
	defer unlock()
	if got := readLockInfo(dirs); got != (lockInfo{V: 1, Pid: 4821, Socket: "/run/user/1000/jig/daemon.sock"}) {
		t.Errorf("got %+v", got)
	}
}
