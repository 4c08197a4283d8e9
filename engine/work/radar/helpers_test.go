package radar_test

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"jig/engine"
	"jig/engine/enginetest"
	"jig/engine/sys/testkit"
	"jig/engine/work/radar"
	"jig/engine/work/worker"
	"jig/models"
)

func TestMain(m *testing.M) { testkit.Main(m) }

// world is a repository whose main has list.txt and docs/a.txt, each of thirty numbered lines.
type world struct {
	*testing.T
	*engine.Engine
	main    string
	tracker *radar.Tracker
	clock   time.Time
}

func newWorld(t *testing.T) *world {
	e := enginetest.Open(t)
	w := &world{T: t, Engine: e, main: e.Repos.Here().Checkout, tracker: e.Radar.Tracker(), clock: time.Now()}
	for _, file := range []string{"list.txt", "docs/a.txt"} {
		var text strings.Builder
		for i := range 30 {
			fmt.Fprintf(&text, "%s %d\n", file, i+1)
		}
		testkit.Write(t, filepath.Join(w.main, file), text.String())
	}
	w.commit(w.main)
	return w
}

// add makes a worker, and returns its worktree.
func (w *world) add(name string) string { return enginetest.AddWorker(w.T, w.Engine, name).Worktree }

func (w *world) folder(name string) worker.Folder {
	return worker.FolderOf(w.Dirs, worker.ID(w.Repos.Here(), name))
}

func (w *world) git(dir string, args ...string) { testkit.Git(w.T, dir, args...) }

func (w *world) commit(dir string) {
	w.git(dir, "add", "-A")
	w.git(dir, "commit", "-qm", "Work")
}

// write gives each file a later time than the last, however coarse the file system's clock is.
func (w *world) write(dir, file, text string) {
	testkit.Write(w.T, filepath.Join(dir, file), text)
	w.clock = w.clock.Add(time.Second)
	testkit.Must(w.T, os.Chtimes(filepath.Join(dir, file), w.clock, w.clock))
}

// set replaces one line of a file, counted from 1, with any number.
func (w *world) set(dir, file string, number int, with ...string) {
	lines := strings.Split(testkit.Read(w.T, filepath.Join(dir, file)), "\n")
	w.write(dir, file, strings.Join(append(append(lines[:number-1:number-1], with...), lines[number:]...), "\n"))
}

// finds checks what the command would say, each conflict as "a+b: files".
func (w *world) finds(want ...string) {
	w.Helper()
	found, warnings := w.Fleet.Radar.Conflicts(w.Context(), false)
	var got []string
	for _, c := range found {
		got = append(got, strings.Join(c.Workers, "+")+": "+strings.Join(c.Files, " "))
	}
	testkit.Equal(w.T, "the warnings", fmt.Sprint(warnings), "[]")
	testkit.Equal(w.T, "the conflicts", strings.Join(got, "; "), strings.Join(want, "; "))
}

// measured lists the workers as the daemon has them.
func (w *world) measured() []models.Worker {
	workers, err := w.Workers.Glance()
	testkit.Must(w.T, err)
	for i := range workers {
		workers[i].Change, err = w.Reviews.Measure(w.Context(), workers[i].ID)
		testkit.Must(w.T, err)
	}
	return workers
}

// track does what the daemon does after a change, and returns the workers by name.
func (w *world) track() map[string]models.Worker {
	workers, named := w.measured(), map[string]models.Worker{}
	clashes := w.tracker.Update(w.Context(), workers)
	for _, one := range workers {
		one.Clashes = clashes[one.ID]
		named[one.Name] = one
	}
	return named
}
