package git_test

import (
	"context"
	"os"
	"path/filepath"
	"sync/atomic"
	"testing"

	"jig/engine/sys/git"
	"jig/engine/sys/proc"
	"jig/engine/sys/store"
	"jig/engine/sys/testkit"
)

// fixture is a repository on a branch named work, with an origin that has main.
type fixture struct {
	t                 *testing.T
	root, dir, origin string
	client            *git.Client
	dirs              store.Dirs
	runs              atomic.Int32
}

func setUp(t *testing.T) *fixture {
	t.Helper()
	f := &fixture{t: t, root: testkit.Isolate(t)}
	f.dir = testkit.Repo(t, filepath.Join(f.root, "app"))
	f.origin = testkit.Remote(t, f.dir)
	f.git("switch", "-q", "-c", "work")
	f.dirs = store.Dirs{State: filepath.Join(f.root, "state")}
	f.client = git.New(func(ctx context.Context, c proc.Cmd) (proc.Result, error) {
		f.runs.Add(1)
		return proc.Run(ctx, c)
	}, f.dirs.Trusted)
	return f
}

func (f *fixture) git(args ...string) string {
	f.t.Helper()
	return testkit.Git(f.t, f.dir, args...)
}

func (f *fixture) commit(file, content, subject string) string {
	f.t.Helper()
	return testkit.Commit(f.t, f.dir, file, content, subject)
}

func (f *fixture) write(file, content string) {
	f.t.Helper()
	testkit.Write(f.t, filepath.Join(f.dir, file), content)
}

// plant writes a program that notes its name when it runs, and returns its path.
func (f *fixture) plant(name string) string {
	f.t.Helper()
	path := filepath.Join(f.root, "planted", name)
	testkit.Program(f.t, path, "#!/bin/sh\necho "+name+" >> "+f.root+"/ran\ncat\n")
	return path
}

// ran returns the names of the planted programs that have run.
func (f *fixture) ran() string {
	data, _ := os.ReadFile(filepath.Join(f.root, "ran"))
	return string(data)
}
