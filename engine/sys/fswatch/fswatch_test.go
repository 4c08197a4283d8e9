package fswatch_test

import (
	"os"
	"path/filepath"
	"testing"

	"jig/engine/sys/fswatch"
)

func TestAFolderThatCannotBeWatchedIsPolledUntilItCan(t *testing.T) {
	dir, w := filepath.Join(t.TempDir(), "late"), fswatch.New(t.Context())
	w.Add(dir)
	if got := <-w.Changes; got != (fswatch.Change{}) {
		t.Errorf("got %+v for a folder that is not there", got)
	}
	if err := os.Mkdir(dir, 0o700); err != nil {
		t.Fatal(err)
	}
	w.Add(dir)
	if err := os.Mkdir(dir+"/a", 0o700); err != nil {
		t.Fatal(err)
	}
	got := <-w.Changes
	for got.Path == "" {
		got = <-w.Changes
	}
	if got != (fswatch.Change{Path: dir + "/a", Created: true}) {
		t.Errorf("got %+v", got)
	}
}
