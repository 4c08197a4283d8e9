package checkpoint

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"testing"

	"jig/engine/sys/git"
	"jig/engine/sys/proc"
	"jig/engine/sys/store"
	"jig/engine/sys/testkit"
)

func TestASaveWritesNothingToTheRepository(t *testing.T) {
	s := newSample(t)
	s.sh("echo x > x; git stash -qu; " + work)
	const list = `cd "$(git rev-parse --git-common-dir)"; find . -type f | sort | xargs cksum`
	gitFiles, before := s.sh(list), s.snapshot()
	s.save(TurnStart)
	testkit.Equal(t, "the files in .git", s.sh(list), gitFiles)
	s.mustMatch("after a save", before)

	s.sh("git push -q --mirror origin")
	if objects := testkit.Git(t, s.main+"-origin.git", "cat-file", "--batch-all-objects", "--batch"); strings.Contains(objects, "edited") {
		t.Error("a mirror carried a checkpoint")
	}
}

func TestASaveBeforeACallIsLoggedOnlyAfterAChange(t *testing.T) {
	s := newSample(t)
	s.sh(work)
	start := s.save(TurnStart)
	testkit.Equal(t, "the files that differ from HEAD", start.Files, 5)
	testkit.Equal(t, "the checkpoint of the same state", s.save(BeforeCall).ID, start.ID)
	s.sh("echo more >> src/a.go; rm .env; touch README.md")
	testkit.Equal(t, "the files that changed", s.save(BeforeCall).Files, 2)
	s.save(TurnEnd)
	all, err := s.List()
	testkit.Must(t, err)
	testkit.Equal(t, "the number of checkpoints", len(all), 3)
}

func TestAnEditWithinOneTickOfTheClockIsSeen(t *testing.T) {
	s := newSample(t)
	file, last := filepath.Join(s.root, "src/a.go"), ""
	for i := range 20 {
		testkit.Write(t, file, fmt.Sprintf("%02d", i))
		saved := s.save(BeforeCall)
		if saved.ID == last {
			t.Fatalf("edit %d was missed", i)
		}
		last = saved.ID
	}
}

func TestASaveAfterAnEditStartsNoProgram(t *testing.T) {
	s := newSample(t)
	var mu sync.Mutex
	var started []string
	s.git = git.New(func(ctx context.Context, c proc.Cmd) (proc.Result, error) {
		mu.Lock()
		started = append(started, strings.Join(c.Argv, " "))
		mu.Unlock()
		return proc.Run(ctx, c)
	}, nil)
	// The files that the set-up wrote are trusted only once the clock has moved on.
	testkit.Eventually(t, func() error {
		started = nil
		testkit.Write(t, filepath.Join(s.root, "src/a.go"), fmt.Sprint(s.logSize()))
		if saved := s.save(BeforeCall); saved.Files != 1 || started != nil {
			return fmt.Errorf("%d files changed, and the save ran %q", saved.Files, started)
		}
		return nil
	})
}

func TestWhatIsLeftOut(t *testing.T) {
	s := newSample(t)
	s.sh(`mkdir node_modules data; echo x > node_modules/x; mkfifo pipe
		for f in big debug.log data/a; do head -c 3000000 /dev/zero > $f; done`)
	saved := s.save(TurnStart)
	testkit.Equal(t, "the omissions", saved.Omitted, []Omission{
		{"big", tooLarge, false},
		{"data", tooLarge, true},
		{"debug.log", largeOutput, true},
		{"node_modules", rebuildable, true},
		{"pipe", rebuildable, false},
	})
	s.sh("echo x > big")
	saved = s.save(BeforeCall)
	testkit.Equal(t, "the omissions once a file has shrunk", len(saved.Omitted), 4)
	testkit.Equal(t, "the new omissions", len(saved.Newly), 0)
}

func TestOneCheckpointTakesSourceBeforeData(t *testing.T) {
	s := newSample(t)
	s.sh(`for f in a b c d; do head -c 1500000 /dev/urandom > $f.bin; done; echo x > z.go`)
	saved := s.save(BeforeCall)
	testkit.Equal(t, "how many are left out", len(saved.Omitted), 2)
	for _, o := range saved.Omitted {
		testkit.Equal(t, o.Path, o.Reason, noRoom)
		testkit.Contains(t, o.Path, ".bin")
	}
	testkit.Equal(t, "what the next one leaves out", s.save(BeforeCall).Omitted, nil)
}

func TestASaveThatCannotWriteFails(t *testing.T) {
	s := newSample(t)
	start := s.save(TurnStart)
	testkit.Must(t, os.Rename(s.path("objects"), s.path("aside")))
	testkit.Write(t, s.path("objects"), "")
	s.sh(work)
	before := s.snapshot()
	if _, err := s.Save(t.Context(), BeforeCall, "rm", true); err == nil {
		t.Error("the save reports success")
	}
	_, err := s.Undo(t.Context(), start.ID, goAhead)
	testkit.Refused(t, err, "nothing was changed")
	s.mustMatch("after the refused undo", before)
}

func TestAStoreFollowsItsRepository(t *testing.T) {
	s := newSample(t)
	s.sh(work)
	start, before := s.save(TurnStart), s.snapshot()
	moved := s.main + "2"
	testkit.Must(t, os.Rename(s.main, moved))
	testkit.Git(t, moved, "worktree", "repair")
	s.sh("git reset -q --hard; git clean -qfdx")

	s.Store = Open(s.dirs(), s.git, store.RepoAt(filepath.Join(moved, ".git"), moved))
	s.undo(start.ID)
	s.mustMatch("after the move", before)
}

func TestARepositoryWithSHA256(t *testing.T) {
	first, repo := newStore(t)
	repo += "-256"
	testkit.Git(t, filepath.Dir(repo), "init", "-q", "--object-format=sha256", "-b", "main", repo)
	testkit.Commit(t, repo, "src/a.go", "package a\n", "Start")
	dirs := store.Dirs{State: filepath.Dir(filepath.Dir(first.dir))}
	s := addWorker(t, Open(dirs, first.git, store.RepoAt(filepath.Join(repo, ".git"), repo)), repo, "fix")
	s.sh(work)
	s.roundTrip("git add -A; git commit -qm All; rm -r src")
}
