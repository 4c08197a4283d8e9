package review_test

import (
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"jig/engine/enginetest"
	"jig/engine/sys/testkit"
	"jig/engine/work/checkpoint"
	"jig/models"
)

func TestAMarkedHunkStaysReadAndLaterChangesComeBackAlone(t *testing.T) {
	f := setUp(t)
	f.edit(f.dir, "a.txt", "line 5", "five\nand more", "line 30", "thirty")
	f.commit(f.dir, "Edit")
	d := f.mark(f.load(models.Unread), true, models.Spot{File: 0, Hunk: 0})
	testkit.Equal(t, "the flags", []bool{d.Files[0].Hunks[0].Read, d.Files[0].Hunks[1].Read, d.Files[0].Read}, []bool{true, false, false})
	testkit.Equal(t, "the count", d.Change.UnreadLines, models.Lines{Added: 1, Removed: 1})

	f.edit(f.dir, "a.txt", "and more", "and less")
	f.git("commit", "-qa", "--amend", "-m", "Amended")
	f.e = enginetest.In(f.e, f.main)
	f.shows(models.Unread, "-and more", "+and less", "-line 30", "+thirty")

	f.readAll()
	f.git("mv", "a.txt", "b.txt")
	f.edit(f.dir, "b.txt", "thirty", "line 30")
	f.shows(models.Unread, "-thirty", "+line 30")
}

func TestOnlyWhatWasShownIsMarked(t *testing.T) {
	f := setUp(t)
	f.edit(f.dir, "a.txt", "line 5", "five")
	shown := f.load(models.Everything)
	f.edit(f.dir, "a.txt", "line 6", "slipped in")
	f.write("new", "also\n")
	f.mark(shown, true, allOf(shown)...)
	f.shows(models.Unread, "-line 6", "+slipped in", "+also")
}

func TestReadingACommitOrATurnLeavesTheRestUnread(t *testing.T) {
	f := setUp(t)
	f.edit(f.dir, "a.txt", "line 5", "five")
	f.write("new", numbered("new", 20))
	first := f.commit(f.dir, "First")
	f.beginTurn()
	f.edit(f.dir, "a.txt", "line 30", "thirty")
	f.edit(f.dir, "new", "new 10", "ten")
	second := f.commit(f.dir, "Second")

	turn := f.load(models.LastTurn)
	f.mark(turn, true, allOf(turn)...)
	unread := changed(f.load(models.Unread))
	if !slices.Contains(unread, "+five") || !slices.Contains(unread, "+new 1") || slices.Contains(unread, "+thirty") {
		t.Errorf("after the turn, the unread are %q", unread)
	}
	for _, commit := range []string{first, second} {
		d := f.load(models.OneCommit, commit)
		f.mark(d, true, allOf(d)...)
	}
	f.shows(models.Unread)
	testkit.Equal(t, "the first commit is read", f.load(models.OneCommit, first).Files[1].Read, true)
}

func TestHowAConflictWasMendedComesBackUnread(t *testing.T) {
	f := setUp(t)
	f.edit(f.dir, "a.txt", "line 5", "the worker's", "line 30", "thirty")
	f.commit(f.dir, "Edit")
	f.readAll()
	f.edit(f.main, "a.txt", "line 5", "the base's")
	f.commit(f.main, "Move on")
	f.git("rebase", "-q", "-X", "theirs", "main")
	f.shows(models.Unread, "-the base's", "+the worker's")
}

func TestAHunkCanBeMadeUnreadAgain(t *testing.T) {
	f := setUp(t)
	f.edit(f.dir, "a.txt", "line 5", "five", "line 20", "twenty", "line 40", "last")
	f.write("a.txt", strings.TrimSuffix(testkit.Read(t, f.dir+"/a.txt"), "\n"))
	f.readAll()
	d := f.mark(f.load(models.Everything), false, models.Spot{File: 0, Hunk: 2})
	f.mark(d, false, models.Spot{File: 0, Hunk: 0})
	f.shows(models.Unread, "-line 5", "+five", "-line 40", "+last")
}

func TestMarksOutliveCheckpointsAndARemoval(t *testing.T) {
	f := setUp(t)
	f.edit(f.dir, "a.txt", "line 5", "five", "line 30", "thirty")
	f.beginTurn()
	f.mark(f.load(models.Unread), true, models.Spot{File: 0, Hunk: 0})
	later := time.Now().Add(3 * checkpoint.Retention)
	testkit.Must(t, checkpoint.Prune(t.Context(), f.e.Dirs, f.e.Repos.Git, later))
	f.shows(models.Unread, "-line 30", "+thirty")

	_, err := f.e.Workers.Remove(t.Context(), f.w.ID, true)
	testkit.Must(t, err)
	f.w, err = f.e.Workers.Restore(t.Context(), "work", 0)
	testkit.Must(t, err)
	f.shows(models.Unread, "-line 30", "+thirty")
}

func TestWithItsObjectsGoneAllIsUnread(t *testing.T) {
	f := setUp(t)
	f.edit(f.dir, "a.txt", "line 5", "five", "line 30", "thirty")
	f.mark(f.load(models.Unread), true, models.Spot{File: 0, Hunk: 0})
	testkit.Must(t, os.RemoveAll(f.e.Dirs.Checkpoints()))
	f.shows(models.Unread, "-line 5", "+five", "-line 30", "+thirty")
	f.readAll()
	f.shows(models.Unread)
}

// Every line is unique, so it can be told whether a person was shown it.
func TestNoLineIsReadUnlessItWasMarked(t *testing.T) {
	for seed := range uint64(4) {
		t.Run(fmt.Sprint(seed), func(t *testing.T) {
			f, random := setUp(t, "b.txt", numbered("b", 40)), rand.New(rand.NewPCG(seed, 17))
			marked := map[string]bool{}
			for step := range 25 {
				switch random.IntN(6) {
				case 0:
					f.scribble(random, f.main, fmt.Sprint("base ", step))
					f.commit(f.main, "Base")
					f.commit(f.dir, "Work")
					f.git("rebase", "-q", "-X", "theirs", "main")
				case 1:
					f.beginTurn()
					fallthrough
				case 2:
					f.scribble(random, f.dir, fmt.Sprint("work ", step))
					f.scribble(random, f.dir, fmt.Sprint("more ", step))
				default:
					f.beginTurn()
					f.scribble(random, f.dir, fmt.Sprint("turn ", step))
					f.markSome(random, marked)
				}
				unread := changed(f.load(models.Unread))
				for _, line := range changed(f.load(models.Everything)) {
					if line[0] == '+' && !marked[line] && !slices.Contains(unread, line) {
						t.Fatalf("step %d: %q was never marked, and is not among %q", step, line, unread)
					}
				}
			}
			f.readAll()
			f.shows(models.Unread)
		})
	}
}

// scribble replaces up to two lines of a file with up to two new ones.
func (f *fixture) scribble(random *rand.Rand, dir, word string) {
	file := filepath.Join(dir, []string{"a.txt", "b.txt"}[random.IntN(2)])
	lines := slices.Collect(strings.Lines(testkit.Read(f.t, file)))
	at := random.IntN(len(lines) - 2)
	testkit.Write(f.t, file, strings.Join(slices.Replace(lines, at, at+random.IntN(3), numbered(word, random.IntN(3))), ""))
}

func (f *fixture) markSome(random *rand.Rand, marked map[string]bool) {
	kind := []models.ScopeKind{models.Unread, models.Everything, models.LastTurn}[random.IntN(3)]
	d := f.load(kind)
	if len(d.Files) == 0 {
		return
	}
	file := random.IntN(len(d.Files))
	spot, read := models.Spot{File: file, Hunk: random.IntN(len(d.Files[file].Hunks))}, random.IntN(4) > 0
	hunk := f.mark(d, read, spot).Files[file].Hunks[spot.Hunk]
	if kind != models.LastTurn && hunk.Read != read {
		f.t.Fatalf("marking %+v as %t had no effect", hunk, read)
	}
	for _, line := range hunk.Lines {
		marked["+"+line[1:]] = marked["+"+line[1:]] || read
	}
}
