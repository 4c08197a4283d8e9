package radar_test

import (
	"context"
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"jig/engine/sys/git"
	"jig/engine/sys/proc"
	"jig/engine/sys/testkit"
	"jig/models"
)

func TestEachKindOfConflictIsFoundAndExplained(t *testing.T) {
	edit := func(line int, text string) func(*world, string) {
		return func(w *world, dir string) { w.set(dir, "list.txt", line, text) }
	}
	write := func(file, text string) func(*world, string) {
		return func(w *world, dir string) { w.write(dir, file, text) }
	}
	run := func(args ...string) func(*world, string) { return func(w *world, dir string) { w.git(dir, args...) } }
	for name, c := range map[string]struct {
		a, b       func(*world, string)
		files, why string
	}{
		"other lines":        {a: edit(3, "a"), b: edit(20, "b")},
		"the same change":    {a: edit(3, "a"), b: edit(3, "a")},
		"rename and edit":    {a: run("mv", "list.txt", "moved.txt"), b: edit(3, "b")},
		"one line":           {edit(3, "a"), edit(3, "b"), "list.txt", ""},
		"add and add":        {write("new\x1b\n é", "a\n"), write("new\x1b\n é", "b\n"), "new\x1b\n é", "both add it"},
		"binary":             {write("pic", "\x00a"), write("pic", "\x00b"), "pic", "binary"},
		"delete and edit":    {run("rm", "-q", "list.txt"), edit(3, "b"), "list.txt", "a deletes it, and b changes"},
		"file and folder":    {write("x", "a\n"), write("x/y", "b\n"), "x", "a folder"},
		"two renames":        {run("mv", "list.txt", "m"), run("mv", "list.txt", "n"), "list.txt m n", "both move it"},
		"in a folder, moved": {run("mv", "docs", "manual"), write("docs/b.txt", "b\n"), "manual/b.txt", "b has put it here"},
	} {
		t.Run(name, func(t *testing.T) {
			w := newWorld(t)
			c.a(w, w.add("a"))
			c.b(w, w.add("b"))
			if c.files == "" {
				w.finds()
				return
			}
			w.finds("a+b: " + c.files)
			lines, err := w.Radar.Lines(t.Context(), w.track()["b"])
			testkit.Must(t, err)
			testkit.Contains(t, lines[0].Files[0].Why, c.why)
		})
	}
}

func TestAConflictWithTheBaseIsNotHeldAgainstAWorkerThatHasTheNewBase(t *testing.T) {
	w := newWorld(t)
	old := w.add("old")
	w.set(old, "list.txt", 3, "old")
	w.git(old, "rm", "-q", "docs/a.txt")
	w.set(w.main, "list.txt", 3, "main")
	w.set(w.main, "docs/a.txt", 3, "main")
	w.commit(w.main)
	fresh := w.add("fresh")
	w.set(fresh, "list.txt", 20, "fresh")
	w.finds("old: docs/a.txt list.txt")

	w.set(old, "list.txt", 20, "old")
	w.set(fresh, "docs/a.txt", 20, "fresh")
	w.finds("fresh+old: docs/a.txt list.txt", "old: docs/a.txt list.txt")
}

func TestAFileIsFollowedThroughARenameOnTheBase(t *testing.T) {
	w := newWorld(t)
	w.set(w.add("old"), "list.txt", 3, "old")
	w.git(w.main, "mv", "list.txt", "moved.txt")
	w.commit(w.main)
	w.set(w.add("fresh"), "moved.txt", 3, "fresh")
	w.finds("fresh+old: moved.txt")
}

func TestAFetchedUpstreamCountsAsTheBase(t *testing.T) {
	w := newWorld(t)
	testkit.Remote(t, w.main)
	w.git(w.main, "branch", "-q", "--set-upstream-to=origin/main")
	w.set(w.add("a"), "list.txt", 3, "a")
	w.set(w.main, "list.txt", 3, "pushed")
	w.commit(w.main)
	w.git(w.main, "push", "-q", "origin", "main")
	w.git(w.main, "reset", "-q", "--hard", "HEAD~")
	w.finds("a: list.txt")
	testkit.Commit(t, w.main, "other", "local\n", "Diverge")
	w.finds("a: list.txt")
}

func TestStackedSiblingAndFinishedWorkersAreNotInConflict(t *testing.T) {
	w := newWorld(t)
	below, above := w.add("below"), w.add("above")
	w.set(below, "list.txt", 3, "below")
	w.commit(below)
	w.git(above, "merge", "-q", "below")
	w.set(above, "list.txt", 3, "above")
	w.finds()

	w.git(above, "reset", "-q", "main")
	w.finds("above+below: list.txt")
	for name, change := range map[string]func(a, b *models.Worker){
		"siblings": func(a, b *models.Worker) { a.Group, b.Group = "g", "g" },
		"landed":   func(a, _ *models.Worker) { a.Landed = true },
		"merged":   func(a, _ *models.Worker) { a.State = models.Merged },
		"closed":   func(a, _ *models.Worker) { a.Pull = &models.PullRequest{State: models.PullClosed} },
		"apart":    func(a, _ *models.Worker) { a.Base = a.Change.Fork },
	} {
		workers := w.measured()
		change(&workers[0], &workers[1])
		if clashes := w.Radar.Tracker().Update(t.Context(), workers); len(clashes) > 0 {
			t.Errorf("%s: %v", name, clashes)
		}
	}
}

func TestAWorkerThatCannotBeReadHidesNoOther(t *testing.T) {
	w := newWorld(t)
	w.set(w.add("a"), "list.txt", 3, "a")
	w.set(w.add("b"), "list.txt", 3, "b")
	testkit.Must(t, os.RemoveAll(w.add("gone")))
	found, warnings := w.Fleet.Radar.Conflicts(t.Context(), false)
	testkit.Equal(t, "the conflicts", len(found), 1)
	testkit.Contains(t, fmt.Sprint(warnings), "gone could not be compared")
}

func TestLinesHaveTheNumbersOfEachWorkersOwnFile(t *testing.T) {
	for _, style := range []string{"merge", "diff3", "zdiff3"} {
		w := newWorld(t)
		w.git(w.main, "config", "merge.conflictStyle", style)
		a := w.add("a")
		w.set(w.main, "list.txt", 8, "the", "base", "has", "grown")
		w.commit(w.main)
		b := w.add("b")
		w.set(a, "list.txt", 27)
		w.set(a, "list.txt", 20, "<<<<<<< ours\r", "a")
		w.set(b, "list.txt", 30, "b too")
		w.set(b, "list.txt", 23, "b")
		w.set(b, "list.txt", 1, "one", "more")
		lines, err := w.Radar.Lines(t.Context(), w.track()["a"])
		testkit.Must(t, err)
		testkit.Equal(t, style, fmt.Sprint(lines), "[{b false [{list.txt  ["+
			"{{20 [list.txt 18 list.txt 19] [<<<<<<< ours a] [list.txt 21 list.txt 22]} {24 [list.txt 18 list.txt 19] [b] [list.txt 21 list.txt 22]}} "+
			"{{28 [list.txt 25 list.txt 26] [] [list.txt 28 list.txt 29]} {31 [list.txt 25 list.txt 26] [b too] [list.txt 28 list.txt 29]}}]}]}]")
	}
}

// Skipping the pairs whose paths do not meet, and merging in one git, must change no answer.
func TestRandomChangesConflictExactlyWhenGitSaysSo(t *testing.T) {
	w, random := newWorld(t), rand.New(rand.NewPCG(5, 7))
	names := strings.Fields("a b c d e f g h i j")
	for _, name := range names {
		dir, file := w.add(name), []string{"list.txt", "docs/a.txt"}[random.IntN(2)]
		w.set(dir, file, 1+random.IntN(12), name)
		switch random.IntN(6) {
		case 0:
			w.git(dir, "mv", file, "moved"+fmt.Sprint(random.IntN(2)))
		case 1:
			w.git(dir, "rm", "-qf", file)
		case 2:
			w.git(dir, "mv", "docs", "manual")
		case 3:
			w.write(dir, []string{"docs/new", "manual", "moved0/x"}[random.IntN(3)], name)
		}
		w.commit(dir)
	}
	var want []string
	for i, a := range names {
		for _, b := range names[i+1:] {
			if _, err := proc.Run(t.Context(), proc.Cmd{Argv: []string{"git", "merge-tree", "--write-tree", a, b}, Dir: w.main}); git.SaidNo(err) {
				want = append(want, a+"+"+b)
			}
		}
	}
	if len(want) < 5 || len(want) > 40 {
		t.Fatalf("this seed tells little: %v", want)
	}
	for _, old := range []bool{false, true} {
		w.Workers.Manager.Git = git.New(func(ctx context.Context, cmd proc.Cmd) (proc.Result, error) {
			if old && slices.Contains(cmd.Argv, "merge-tree") && slices.Contains(cmd.Argv, "--stdin") {
				return proc.Result{}, &proc.ExitError{Code: 129}
			}
			return proc.Run(ctx, cmd)
		}, nil)
		found, _ := w.Fleet.Radar.Conflicts(t.Context(), false)
		var got []string
		for _, c := range found {
			got = append(got, strings.Join(c.Workers, "+"))
		}
		testkit.Equal(t, fmt.Sprint("the pairs, with git 2.38: ", old), fmt.Sprint(got), fmt.Sprint(want))
	}
}

func TestTheTrackerFollowsChangesAndTheBase(t *testing.T) {
	w := newWorld(t)
	a, b := w.add("a"), w.add("b")
	shows := func(want string) {
		t.Helper()
		testkit.Equal(t, "stale after a change", w.tracker.Stale(w.measured()), true)
		rows := w.track()
		testkit.Equal(t, "the clashes", fmt.Sprint(rows["a"].Clashes, rows["b"].Clashes), want)
		testkit.Equal(t, "stale after an update", w.tracker.Stale(w.measured()), false)
	}
	w.set(a, "list.txt", 3, "a")
	w.set(b, "list.txt", 3, "b")
	shows("[{b [list.txt]}] [{a [list.txt]}]")
	w.set(w.main, "list.txt", 3, "main")
	w.commit(w.main)
	shows("[{ [list.txt]} {b [list.txt]}] [{ [list.txt]} {a [list.txt]}]")
	w.set(w.main, "list.txt", 3, "b")
	w.commit(w.main)
	shows("[{ [list.txt]}] []")
	w.git(a, "checkout", "list.txt")
	shows("[] []")
}

func TestTheTrackerOutlivesAPruneOfTheStore(t *testing.T) {
	w := newWorld(t)
	a, b := w.add("a"), w.add("b")
	w.set(a, "list.txt", 3, "a")
	w.set(b, "list.txt", 20, "b")
	w.track()
	w.set(b, "list.txt", 3, "b")
	workers := w.measured()
	objects, _ := filepath.Glob(filepath.Join(w.Dirs.Checkpoints(), "*", "objects", "??"))
	for _, dir := range objects {
		testkit.Must(t, os.RemoveAll(dir))
	}
	testkit.Equal(t, "the rows with a clash", len(w.tracker.Update(t.Context(), workers)), 2)
}
