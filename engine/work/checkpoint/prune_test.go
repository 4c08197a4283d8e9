package checkpoint

import (
	"fmt"
	"os"
	"strings"
	"testing"
	"time"

	"jig/engine/sys/store"
	"jig/engine/sys/testkit"
)

func (s *sample) prune(now time.Time) {
	s.t.Helper()
	testkit.Must(s.t, Prune(s.t.Context(), s.dirs(), s.git, now))
}

func (s *sample) surplus(now time.Time) Surplus {
	s.t.Helper()
	p, err := FindSurplus(s.t.Context(), s.dirs(), s.git, s.limits, now)
	testkit.Must(s.t, err)
	return p
}

func (s *sample) storedText() string {
	return testkit.Git(s.t, s.main, "--git-dir="+s.bareView(), "cat-file", "--batch-all-objects", "--batch")
}

// bareView returns a repository that has the store's objects and no others.
func (s *sample) bareView() string {
	dir := testkit.Dir(s.t)
	testkit.Git(s.t, dir, "init", "-q", "--bare")
	testkit.Must(s.t, os.RemoveAll(dir+"/objects"))
	testkit.Must(s.t, os.Symlink(s.path("objects"), dir+"/objects"))
	return dir
}

func TestOldCheckpointsGoAndTheRestStayWhole(t *testing.T) {
	s := newSample(t)
	s.sh("echo first commit > c; git add c; git commit -qm C; echo first draft > draft")
	old := s.save(TurnStart)
	cutoff := time.Now()
	// The file c is now needed by a checkpoint alone, and was never stored apart from its commit.
	s.sh("git reset -q HEAD~; rm draft; " + work)
	kept, before := s.save(TurnStart), s.snapshot()

	s.prune(cutoff.Add(Retention - time.Hour))
	testkit.Contains(t, s.storedText(), "first draft")
	s.prune(cutoff.Add(Retention))
	if strings.Contains(s.storedText(), "first draft") {
		t.Error("the file of an expired checkpoint is still stored")
	}
	_, err := s.Undo(t.Context(), old.ID, goAhead)
	testkit.Refused(t, err, "no such checkpoint")

	s.sh("git reset -q --hard; git clean -qfdx")
	collectGarbage(t, s.main)
	s.undo(kept.ID)
	s.mustMatch("after a prune", before)
}

func TestAStoreIsEmptiedWhenItsLastCheckpointExpires(t *testing.T) {
	s := newSample(t)
	s.sh(work)
	s.save(TurnStart)
	s.prune(time.Now().Add(Retention))
	testkit.Equal(t, "its size", store.DiskUsage(t.Context(), s.dir), 0)
	s.roundTrip("git reset -q --hard; git clean -qfdx")
}

func TestLargeFilesGoBeforeAnyCheckpoint(t *testing.T) {
	s := newSample(t)
	s.limits.TotalMB = 8
	var turns []Saved
	for i := range 6 {
		s.sh(fmt.Sprintf("mkdir -p data; head -c 1500000 /dev/urandom > data/db; echo %d > src/a.go", i))
		turns = append(turns, s.save(TurnStart))
	}
	testkit.Equal(t, "what the full store left out", turns[5].Omitted, []Omission{{"data/db", noRoom, true}})

	full := store.DiskUsage(t.Context(), s.dir)
	s.prune(time.Now().Add(Retention - time.Hour))
	surplus := s.surplus(time.Now())
	testkit.Equal(t, "its size before a person agrees", store.DiskUsage(t.Context(), s.dir), full)
	files, _ := surplus.LargeFiles()
	testkit.Equal(t, "the files and checkpoints that would go", []int{files, surplus.Old}, []int{1, 0})

	testkit.Must(t, surplus.DeleteLargeFiles(t.Context()))
	if size := store.DiskUsage(t.Context(), s.dir); size > SoftLimit(s.limits) {
		t.Errorf("the store still takes %d bytes", size)
	}
	testkit.Equal(t, "what is left out after the prune", s.save(BeforeCall).Omitted, nil)
	done := s.undo(turns[0].ID)
	testkit.Equal(t, "the source of the first turn", s.sh("cat src/a.go"), "0")
	testkit.Equal(t, "the warnings", done.Preview.Warnings, []string{"Not restored, since its copy was deleted to make room: data/db."})
}

func TestOnlyAPersonDeletesAYoungCheckpointAndNeverTheLastDays(t *testing.T) {
	s := newSample(t)
	s.limits.TotalMB = 1
	s.sh("head -c 900000 /dev/urandom > noise")
	start := s.save(TurnStart)
	s.prune(time.Now().Add(Retention - time.Hour))
	today := s.surplus(time.Now())
	testkit.Equal(t, "how many would go today", today.Old, 0)
	testkit.Must(t, today.DeleteOld(t.Context()))
	_, _, err := s.find(start.ID)
	testkit.Must(t, err)

	later := s.surplus(time.Now().Add(2 * recent))
	if later.Old == 0 {
		t.Error("nothing would go after two days")
	}
	testkit.Must(t, later.DeleteOld(t.Context()))
	_, _, err = s.find(start.ID)
	testkit.Refused(t, err, "no such checkpoint")
}

func TestALargeFileThatIsNeededAgainOutlivesTheQuestion(t *testing.T) {
	s := newSample(t)
	s.sh("head -c 1500000 /dev/urandom > db; cp db ../copy")
	s.save(TurnStart)
	s.sh("rm db")
	s.save(TurnStart)
	s.limits.TotalMB = 1
	surplus := s.surplus(time.Now())
	files, _ := surplus.LargeFiles()
	testkit.Equal(t, "the files that would go", files, 1)

	s.limits.TotalMB = 64
	s.sh("cp ../copy db")
	start := s.save(TurnStart)
	testkit.Must(t, surplus.DeleteLargeFiles(t.Context()))
	s.sh("rm db")
	s.undo(start.ID)
	s.sh("cmp db ../copy")
}

func TestSavesGoOnDuringAPrune(t *testing.T) {
	s := newSample(t)
	s.save(TurnStart)
	done := make(chan error)
	go func() {
		var err error
		for i := 0; i < 8 && err == nil; i++ {
			if err = store.WriteFile(s.path(sweepFile), nil); err == nil {
				err = Prune(t.Context(), s.dirs(), s.git, time.Now())
			}
		}
		done <- err
	}()
	want := map[string]string{}
	for i, pruning := 0, true; pruning; i++ {
		content := s.sh(fmt.Sprintf("echo %d | tee src/a.go; git commit -qam Step; echo %d > new", i, i%2))
		want[s.save(BeforeCall).ID] = content
		select {
		case err := <-done:
			testkit.Must(t, err)
			pruning = false
		default:
		}
	}
	s.sh("git reset -q --hard main")
	collectGarbage(t, s.main)
	for id, content := range want {
		testkit.Equal(t, "the warnings", s.undo(id).Preview.Warnings, nil)
		testkit.Equal(t, "the file", s.sh("cat src/a.go"), content)
	}
}
