package checkpoint

import (
	"crypto/rand"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"jig/engine/sys/fspath"
	"jig/engine/sys/git"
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
	testkit.Equal(t, "the files and checkpoints that would go", []int{files, surplus.Old()}, []int{1, 0})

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
	testkit.Equal(t, "how many would go today", today.Old(), 0)
	testkit.Must(t, today.DeleteOld(t.Context()))
	_, _, err := s.find(start.ID)
	testkit.Must(t, err)

	later := s.surplus(time.Now().Add(2 * recent))
	if later.Old() == 0 {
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

// redate changes the times of the worker's checkpoints, in order.
func (s *sample) redate(times ...time.Time) {
	s.t.Helper()
	log, err := s.List()
	testkit.Must(s.t, err)
	for i, at := range times {
		log[i].Time = at
	}
	testkit.Must(s.t, errors.Join(replaceLog(s.Store, s.file(".jsonl"), log), os.Remove(s.path(sweepFile))))
}

func (s *sample) count() int {
	s.t.Helper()
	log, err := s.List()
	testkit.Must(s.t, err)
	return len(log)
}

func TestAClockThatWasWrongCostsNoCheckpoint(t *testing.T) {
	now := time.Now()
	for name, c := range map[string]struct {
		times []time.Time
		left  int
	}{
		"behind": {[]time.Time{now, now.AddDate(-20, 0, 0)}, 2},
		"ahead":  {[]time.Time{now.AddDate(20, 0, 0), now.Add(-2 * Retention)}, 1},
	} {
		t.Run(name, func(t *testing.T) {
			s := newSample(t)
			s.save(TurnStart)
			s.sh("echo mine > draft")
			s.save(TurnEnd)
			s.redate(c.times...)
			s.prune(now)
			testkit.Equal(t, "the checkpoints left", s.count(), c.left)
			testkit.Equal(t, "the cache of the last one is there", fspath.Exists(s.file(".cache")), c.left == 2)
			s.roundTrip("rm draft")
		})
	}
}

func TestNoMoreCheckpointsGoThanMakeRoom(t *testing.T) {
	s := newSample(t)
	for range 5 {
		s.sh("head -c 170000 /dev/urandom > noise")
		s.save(TurnStart)
	}
	other := at(filepath.Join(s.dirs().Checkpoints(), "other"), s.git, s.repo) // the first step empties it
	testkit.Must(t, other.Read(t.Context(), func(*git.Handle) error { return nil }))
	s.limits.TotalMB = 1
	testkit.Must(t, s.surplus(time.Now().Add(2*recent)).DeleteOld(t.Context()))
	testkit.Equal(t, "the checkpoints left", s.count(), 4)
}

func TestWhatNoCheckpointNeedsGoesBeforeAnyOfThem(t *testing.T) {
	s := newSample(t)
	s.save(TurnStart)
	noise := make([]byte, 900_000)
	_, _ = rand.Read(noise)
	_, err := s.objects.put("blob", noise, nil) // as a review leaves it
	testkit.Must(t, err)
	s.limits.TotalMB = 1
	testkit.Must(t, s.surplus(time.Now().Add(2*recent)).DeleteOld(t.Context()))
	testkit.Equal(t, "the checkpoints left", s.count(), 1)
	testkit.Equal(t, "room is short", store.DiskUsage(t.Context(), s.dir) > SoftLimit(s.limits), false)
}

func TestAPackThatGitLeftUnfinishedGoes(t *testing.T) {
	s := newSample(t)
	s.save(TurnStart)
	half := s.path("objects", "pack", "tmp_pack_abcdef")
	testkit.Write(t, half, "PACK")
	s.prune(time.Now())
	testkit.Equal(t, "it is there", fspath.Exists(half), false)
}

func TestALargeFileStaysThoughTheLastTurnsStartWasNotSaved(t *testing.T) {
	s := newSample(t)
	s.sh("head -c 1500000 /dev/urandom > db")
	s.save(TurnStart)
	testkit.Must(t, s.add(&Checkpoint{Cause: TurnStart}))
	s.limits.TotalMB = 1
	files, _ := s.surplus(time.Now()).LargeFiles()
	testkit.Equal(t, "the files that would go", files, 0)
}

func TestAPinLastsAsLongAsTheRescueOfItsWorker(t *testing.T) {
	s := newSample(t)
	s.save(TurnStart)
	testkit.Must(t, s.Pin())
	pin, long := s.file(pinExtension), time.Now().Add(-2*Retention)
	testkit.Must(t, errors.Join(os.Chtimes(pin, long, long), os.Rename(s.root, s.root+".away")))
	keptAfter := func(age time.Duration) bool {
		s.prune(time.Now().Add(age))
		return fspath.Exists(pin)
	}
	testkit.Equal(t, "it is kept", []bool{keptAfter(0), keptAfter(Retention - time.Hour)}, []bool{true, true})
	testkit.Must(t, os.Rename(s.root+".away", s.root))
	testkit.Equal(t, "once the worker is back", keptAfter(2*Retention), true)
	testkit.Must(t, os.RemoveAll(s.root))
	testkit.Equal(t, "once it has gone again", []bool{keptAfter(2 * Retention), keptAfter(Retention + time.Hour)}, []bool{true, false})
}
