package sandbox

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"slices"

	"jig/engine/sys/proc"
)

// Probe starts an empty sandbox, and returns the name of what provides it. The
// error says how to get one.
func Probe(ctx context.Context) (name string, err error) {
	home, _ := os.UserHomeDir()
	argv, err := Spec{Home: home, Temp: os.TempDir()}.emptySandbox()
	if err != nil {
		return "", err
	}
	restricted(func() { _, err = proc.Run(ctx, proc.Cmd{Argv: append(argv, "/bin/sh", "-c", ":"), Dir: "/"}) })
	if err != nil {
		return "", fmt.Errorf("%s cannot start (%w); %s", provider, err, startFix)
	}
	return provider, nil
}

// trusted finds a program to run outside the sandbox, on PATH or in more
// folders. It returns the real path of the first that no command could have written.
func (s Spec) trusted(name string, more ...string) (string, error) {
	open := slices.Concat([]string{s.Home, s.Temp, "/tmp", "/var/tmp", "/dev/shm", s.GitDir, s.Root}, s.trees(), s.Writable, s.Approved, s.expand(s.Config.Share))
	open = slices.DeleteFunc(open, func(dir string) bool { return !filepath.IsAbs(dir) || dir == "/" })
	failure, seen := fmt.Errorf("%s: %w", name, proc.ErrNotFound), disk{}
	for _, dir := range slices.Concat(filepath.SplitList(os.Getenv("PATH")), more) {
		p := seen.find(filepath.Join(dir, name))
		// A link could lead to any program at all.
		if p.absent || p.dir || filepath.Base(p.path) != name {
			continue
		}
		if !slices.ContainsFunc(open, func(dir string) bool { return within(p.path, seen.find(dir).path) }) {
			return p.path, nil
		}
		failure = fmt.Errorf("%s is where an agent can change it", p.path)
	}
	return "", failure
}
