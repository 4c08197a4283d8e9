package review_test

import (
	"fmt"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"jig/engine"
	"jig/engine/enginetest"
	"jig/engine/sys/testkit"
	"jig/engine/work/checkpoint"
	"jig/models"
)

func TestMain(m *testing.M) { testkit.Main(m) }

// fixture is a worker, in a repository whose main has a file a.txt of forty lines.
type fixture struct {
	t         *testing.T
	e         *engine.Engine
	w         models.Worker
	main, dir string
}

func numbered(prefix string, n int) (text string) {
	for i := range n {
		text += fmt.Sprintln(prefix, i+1)
	}
	return text
}

func setUp(t *testing.T, files ...string) *fixture {
	t.Helper()
	f := &fixture{t: t, e: enginetest.Open(t)}
	f.main = f.e.Repos.Here().Checkout
	testkit.Commit(t, f.main, "a.txt", numbered("line", 40), "Add a")
	for ; len(files) > 0; files = files[2:] {
		testkit.Commit(t, f.main, files[0], files[1], "Add "+files[0])
	}
	f.w = enginetest.AddWorker(t, f.e, "work")
	f.dir = f.w.Worktree
	return f
}

func (f *fixture) git(args ...string) string { return testkit.Git(f.t, f.dir, args...) }

func (f *fixture) write(name, content string) {
	testkit.Write(f.t, filepath.Join(f.dir, name), content)
}

// edit replaces whole lines, given in pairs, in a file of a folder.
func (f *fixture) edit(dir, name string, pairs ...string) {
	text := "\n" + testkit.Read(f.t, filepath.Join(dir, name))
	for ; len(pairs) > 0; pairs = pairs[2:] {
		if !strings.Contains(text, "\n"+pairs[0]+"\n") {
			f.t.Fatalf("%s has no line %q", name, pairs[0])
		}
		text = strings.Replace(text, "\n"+pairs[0]+"\n", strings.TrimSuffix("\n"+pairs[1], "\n")+"\n", 1)
	}
	testkit.Write(f.t, filepath.Join(dir, name), text[1:])
}

func (f *fixture) commit(dir, subject string) string {
	testkit.Git(f.t, dir, "add", "-A")
	testkit.Git(f.t, dir, "commit", "-q", "--allow-empty", "-m", subject)
	return testkit.Git(f.t, dir, "rev-parse", "HEAD")
}

func (f *fixture) load(kind models.ScopeKind, commit ...string) models.ReviewDiff {
	f.t.Helper()
	d, err := f.e.Reviews.Load(f.t.Context(), f.w.ID, models.ReviewScope{Kind: kind, Commit: strings.Join(commit, "")})
	testkit.Must(f.t, err)
	return d
}

func (f *fixture) mark(d models.ReviewDiff, read bool, spots ...models.Spot) models.ReviewDiff {
	f.t.Helper()
	d, err := f.e.Reviews.Mark(f.t.Context(), d, spots, read)
	testkit.Must(f.t, err)
	return d
}

func allOf(d models.ReviewDiff) (spots []models.Spot) {
	for i := range d.Files {
		spots = append(spots, models.Spot{File: i, Hunk: models.WholeFile})
	}
	return spots
}

func (f *fixture) readAll() {
	f.t.Helper()
	d := f.load(models.Unread)
	f.mark(d, true, allOf(d)...)
}

// changed returns the lines that a review adds and removes.
func changed(d models.ReviewDiff) (lines []string) {
	for _, file := range d.Files {
		for _, hunk := range file.Hunks {
			lines = append(lines, slices.DeleteFunc(slices.Clone(hunk.Lines), func(line string) bool { return line[0] != '+' && line[0] != '-' })...)
		}
	}
	return lines
}

func (f *fixture) shows(kind models.ScopeKind, want ...string) {
	f.t.Helper()
	if got := changed(f.load(kind)); !slices.Equal(got, want) {
		f.t.Errorf("scope %d shows %q, want %q", kind, got, want)
	}
}

func (f *fixture) beginTurn() {
	f.t.Helper()
	_, err := f.e.Workers.Manager.Checkpoints(f.w.Origin, f.e.Settings.Of("").Checkpoints).Save(f.t.Context(), checkpoint.TurnStart, "", true)
	testkit.Must(f.t, err)
}
