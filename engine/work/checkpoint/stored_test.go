package checkpoint

import (
	"os"
	"testing"

	"jig/engine/sys/testkit"
)

// The repository that the fixture was made in is gone, so all comes from the store.
func TestAStoreOfFormatOneRestoresEveryKindOfCheckpoint(t *testing.T) {
	s := newSample(t)
	testkit.Must(t, os.CopyFS(s.dir, os.DirFS("testdata/v1")))
	all, err := s.List()
	testkit.Must(t, err)
	start, edit, end, ref := all[0], all[1], all[2], all[3]

	s.undo(start.ID)
	testkit.Equal(t, "the turn's start", s.sh("git log -1 --format=%s; git show :b.txt; cat link .env; ls -l run | cut -c1-10"), "Mine\nstaged\nedited\nKEY=1\n-rwxr-x---")
	s.undo(end.ID)
	testkit.Equal(t, "its end", s.sh("cat b.txt"), "later")
	s.undo(edit.ID)
	testkit.Equal(t, "before the edit", s.sh("cat b.txt"), "edited")
	s.undo(ref.ID)
	testkit.Equal(t, "the branch", s.sh("git log -1 --format=%s mine"), "Mine")
}
