package engine

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"jig/engine/sys/fspath"
	"jig/engine/sys/proc"
	"jig/engine/sys/store"
)

// lastingPath returns a path of this program that will still work when a hook
// runs tomorrow.
func lastingPath(dirs store.Dirs) (string, error) {
	self, err := os.Executable()
	if err != nil {
		return "", fmt.Errorf("jig cannot find its own program: %w", err)
	}
	info, err := os.Stat(self)
	if err != nil {
		return "", fmt.Errorf("jig's program has been moved or deleted; start jig again: %w", err)
	}
	// A package manager's link in PATH outlasts the version that it points to.
	if linked, err := proc.Look("jig"); err == nil && fspath.Same(self, linked) {
		return linked, nil
	}
	if !strings.Contains(self, "/go-build") {
		return self, nil
	}
	// `go run` deletes what it built.
	kept := filepath.Join(dirs.State, "bin", "jig")
	if other, err := os.Stat(kept); err == nil && other.Size() == info.Size() && other.ModTime().Equal(info.ModTime()) {
		return kept, nil
	}
	program, err := os.ReadFile(self)
	if err == nil {
		err = store.WriteProgram(kept, program)
	}
	if err != nil {
		return "", err
	}
	return kept, os.Chtimes(kept, info.ModTime(), info.ModTime())
}
