// Package rig drives the built jig on a throw-away machine, as a person would.
// The end-to-end tests and the benchmarks share it.
package rig

import (
	"context"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"sync"
	"testing"
	"time"

	"jig/engine/sys/proc"
	"jig/engine/sys/testkit"
)

var built struct {
	sync.Mutex
	dir string
}

// Main is testkit.Main, and deletes what the tests built.
func Main(m *testing.M, options ...testkit.Option) { testkit.Main(tidying{m}, options...) }

type tidying struct{ tests *testing.M }

func (t tidying) Run() int {
	defer func() { _ = os.RemoveAll(built.dir) }()
	return t.tests.Run()
}

// Module returns the root of the source tree.
func Module() string {
	_, file, _, _ := runtime.Caller(0)
	return filepath.Join(file, "..", "..", "..", "..")
}

// Binary returns jig, built once, just as `go build` makes it. Under
// `go test -race` it has the race detector too.
func Binary(t testing.TB) string {
	t.Helper()
	built.Lock()
	defer built.Unlock()
	if built.dir == "" {
		dependOnSources()
		dir, err := os.MkdirTemp("/tmp", "jig-bin")
		testkit.Must(t, err)
		built.dir = dir
		Build(t, Module(), filepath.Join(dir, "jig"))
	}
	return filepath.Join(built.dir, "jig")
}

// Build compiles the Go program in dir.
func Build(t testing.TB, dir, output string) {
	t.Helper()
	_, err := proc.Run(context.Background(), proc.Cmd{
		Argv: []string{"go", "build", "-buildvcs=false", fmt.Sprint("-race=", testkit.Racing()), "-o", output, "."}, Dir: dir, Env: os.Environ(), Timeout: 10 * time.Minute,
	})
	testkit.Must(t, err)
}

// reportRaces fails the test for a race in any jig that has the machine's
// environment, also one that nobody waits for or that is killed.
func (m *Machine) reportRaces() {
	if !testkit.Racing() {
		return
	}
	// Without the second setting, each hook would sleep for a second.
	m.Setenv("GORACE", "log_path="+filepath.Join(m.Root, "race")+" atexit_sleep_ms=0")
	m.T.Cleanup(func() {
		reports, _ := filepath.Glob(filepath.Join(m.Root, "race.*"))
		for _, report := range reports {
			m.T.Error(testkit.Read(m.T, report))
		}
	})
}

// dependOnSources makes `go test` notice a change in the program, which it
// would not from the imports alone: it tracks the files that a test looks at.
func dependOnSources() {
	_ = filepath.WalkDir(Module(), func(path string, entry fs.DirEntry, err error) error {
		if err == nil && entry.IsDir() && strings.HasPrefix(entry.Name(), ".") {
			return filepath.SkipDir
		}
		_, _ = os.Stat(path)
		return nil
	})
}
