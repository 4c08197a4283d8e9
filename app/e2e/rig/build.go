// Package rig drives the built jig on a throw-away machine, as a person would.
// The end-to-end tests and the benchmarks share it.
package rig

import (
	"context"
	"io/fs"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"sync"
	"testing"
	"time"

	"jig/engine/proc"
	"jig/engine/testkit"
)

var built struct {
	sync.Mutex
	dir string
}

// Main runs a package's tests, and deletes what they built.
func Main(m *testing.M) int {
	defer func() { _ = os.RemoveAll(built.dir) }()
	return m.Run()
}

// Module returns the root of the source tree.
func Module() string {
	_, file, _, _ := runtime.Caller(0)
	return filepath.Join(file, "..", "..", "..", "..")
}

// Binary returns jig, built once, just as `go build` makes it.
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
		Argv: []string{"go", "build", "-buildvcs=false", "-o", output, "."}, Dir: dir, Env: os.Environ(), Timeout: 10 * time.Minute,
	})
	testkit.Must(t, err)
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
