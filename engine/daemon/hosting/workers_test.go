package hosting_test

import (
	"context"
	"path/filepath"
	"testing"

	"jig/engine/daemon/hosting"
	"jig/engine/enginetest"
	"jig/engine/sys/testkit"
	"jig/engine/work/checkpoint"
)

func TestMain(m *testing.M) { testkit.Main(m) }

func TestAnUndoOutlastsItsLink(t *testing.T) {
	e := enginetest.Open(t)
	w, workers := enginetest.AddWorker(t, e, "api"), hosting.WorkersOf(e.Hosting)
	file := filepath.Join(w.Worktree, "file")
	testkit.Write(t, file, "before")
	_, err := e.Workers.Manager.Checkpoints(w.Origin, e.Settings.Of("").Checkpoints).Save(t.Context(), checkpoint.Spawned, "", true)
	testkit.Must(t, err)
	saved, err := workers.Checkpoints(w.ID)
	testkit.Must(t, err)
	testkit.Write(t, file, "after")
	link, cut := context.WithCancel(t.Context())
	cut()
	_, err = workers.Undo(link, w.ID, saved[0].ID, false)
	testkit.Must(t, err)
	testkit.Equal(t, "the file", testkit.Read(t, file), "before")
}
