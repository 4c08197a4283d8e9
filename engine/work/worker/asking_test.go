package worker

import (
	"math"
	"os"
	"path/filepath"
	"testing"

	"jig/engine/sys/testkit"
	"jig/models"
)

func TestARequestIsWithdrawnByItsLockWhateverItsPidMeansHere(t *testing.T) {
	const nobody = math.MaxInt32
	folder := Folder(t.TempDir())
	done := folder.Asking(t.Context(), "waiting")
	testkit.Write(t, folder.askingLock("killed"), "")
	for request, pid := range map[string]int{"waiting": nobody, "killed": os.Getpid(), "older, waiting": os.Getpid(), "older, killed": nobody} {
		testkit.Must(t, folder.Append(models.Event{Type: models.EventAsked, Request: request, Pid: pid}))
	}
	l := folder.Log()
	testkit.Must(t, l.Refresh())
	l.WithdrawDead()
	for request, want := range map[string]bool{"waiting": true, "killed": false, "older, waiting": true, "older, killed": false} {
		_, open := l.Asks[request]
		testkit.Equal(t, request+" is open", open, want)
	}
	done()
	left, _ := filepath.Glob(folder.path("asking-*"))
	testkit.Equal(t, "locks left", left, nil)
}
