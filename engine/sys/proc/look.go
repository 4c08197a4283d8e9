package proc

import (
	"errors"
	"fmt"
	"os/exec"
	"path/filepath"

	"jig/engine/sys/fspath"
)

// ErrNotFound is wrapped by the error for a program that is not installed.
var ErrNotFound = errors.New("not found")

// Look returns the absolute path of a program. It refuses one that really
// lives inside a distrusted folder, or that a relative PATH entry supplies.
func Look(name string, distrust ...string) (string, error) {
	path, err := exec.LookPath(name)
	if errors.Is(err, exec.ErrDot) {
		return "", fmt.Errorf("%s comes from a relative entry in PATH; make that entry absolute", name)
	}
	if err != nil {
		return "", fmt.Errorf("%s: %w", name, ErrNotFound)
	}
	if path, err = filepath.Abs(path); err != nil {
		return "", err
	}
	for _, dir := range distrust {
		if fspath.Within(fspath.Real(path), fspath.Real(dir)) {
			return "", fmt.Errorf("%s is inside %s, where an agent can change it; take that folder out of PATH", path, dir)
		}
	}
	return path, nil
}
