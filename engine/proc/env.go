package proc

import (
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
)

// ErrNotFound is wrapped by the error for a program that is not installed.
var ErrNotFound = errors.New("not found")

var baseNames = []string{
	"PATH", "HOME", "USER", "LOGNAME", "LANG", "LC_ALL", "LC_CTYPE", "TZ", "TMPDIR",
	"XDG_CONFIG_HOME", "XDG_DATA_HOME", "XDG_CACHE_HOME", "XDG_STATE_HOME", "XDG_RUNTIME_DIR",
}

// BaseEnv returns the few variables that any program needs, and the named
// ones, with their values in this process. It is never nil.
func BaseEnv(names ...string) []string {
	env := []string{}
	for _, name := range slices.Concat(baseNames, names) {
		if value, ok := os.LookupEnv(name); ok {
			env = append(env, name+"="+value)
		}
	}
	return env
}

// Without returns a copy of env that lacks the named variables.
func Without(env []string, names ...string) []string {
	return slices.DeleteFunc(append([]string{}, env...), func(entry string) bool {
		name, _, _ := strings.Cut(entry, "=")
		return slices.Contains(names, name)
	})
}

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
		if rel, err := filepath.Rel(realPath(dir), realPath(path)); err == nil && filepath.IsLocal(rel) {
			return "", fmt.Errorf("%s is inside %s, where an agent can change it; take that folder out of PATH", path, dir)
		}
	}
	return path, nil
}

func realPath(path string) string {
	if resolved, err := filepath.EvalSymlinks(path); err == nil {
		return resolved
	}
	return path
}

// Quote returns word in the form in which a POSIX shell reads it as one
// literal word, for the places where another program insists on a shell line.
func Quote(word string) string {
	const plain = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_-./:@%+,"
	if word != "" && strings.Trim(word, plain) == "" {
		return word
	}
	return "'" + strings.ReplaceAll(word, "'", `'\''`) + "'"
}
