// Package self describes the running jig program.
package self

import (
	"fmt"
	"log/slog"
	"os"
	"path/filepath"
	"runtime/debug"
	"strings"

	"jig/engine/sys/fspath"
	"jig/engine/sys/proc"
	"jig/engine/sys/store"
)

// Path returns a path of this program that will still work when a hook
// runs tomorrow.
func Path(dirs store.Dirs) (string, error) {
	path, err := os.Executable()
	if err != nil {
		return "", fmt.Errorf("jig cannot find its own program: %w", err)
	}
	info, err := os.Stat(path)
	if err != nil {
		return "", fmt.Errorf("jig's program has been moved or deleted; start jig again: %w", err)
	}
	// A package manager's link in PATH outlasts the version that it points to.
	if linked, err := proc.Look("jig"); err == nil && fspath.Same(path, linked) {
		return linked, nil
	}
	if !strings.Contains(path, "/go-build") {
		return path, nil
	}
	// `go run` deletes what it built.
	kept := filepath.Join(dirs.State, "bin", "jig")
	if other, err := os.Stat(kept); err == nil && other.Size() == info.Size() && other.ModTime().Equal(info.ModTime()) {
		return kept, nil
	}
	program, err := os.ReadFile(path)
	if err == nil {
		err = store.WriteProgram(kept, program)
	}
	if err != nil {
		return "", err
	}
	return kept, os.Chtimes(kept, info.ModTime(), info.ModTime())
}

// Version is what the Go tool stamped into the program: a tag or a commit.
func Version() string {
	if info, ok := debug.ReadBuildInfo(); ok && info.Main.Version != "" {
		return info.Main.Version
	}
	return "(devel)"
}

// LogLevel is how much JIG_LOG asks to be told: by default, only warnings.
func LogLevel() slog.Level {
	level := slog.LevelWarn
	_ = level.UnmarshalText([]byte(os.Getenv("JIG_LOG")))
	return level
}
