package worker

import (
	"fmt"
	"net"
	"path/filepath"
	"testing"

	"jig/engine/sys/store"
	"jig/engine/sys/testkit"
	"jig/models"
)

func TestPortsThatAProgramOrAWorkerHasArePassedOver(t *testing.T) {
	m := &Manager{Dirs: store.Dirs{State: t.TempDir()}}
	first := m.freePorts("api")
	listener, err := net.Listen("tcp", fmt.Sprint("127.0.0.1:", first+portsEach-1))
	testkit.Must(t, err)
	defer listener.Close()
	l := &Log{Folder: FolderOf(m.Dirs, "api")}
	testkit.Must(t, store.MakeDir(string(l.Folder)))
	testkit.Must(t, m.logSpawn(t.Context(), l, models.Origin{Name: "api"}))
	if second, third := l.Origin.Port, m.freePorts("api"); second == 0 || second == first || third == first || third == second {
		t.Errorf("got the blocks %d, %d and %d", first, second, third)
	}
}

func TestLosingARaceForANameIsSaidInWords(t *testing.T) {
	_, err := lockBusy(t.Context(), Folder(filepath.Join(t.TempDir(), "removed")), "api")
	testkit.Refused(t, err, "another jig has just removed api")
}
