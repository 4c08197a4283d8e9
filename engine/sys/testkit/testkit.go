// Package testkit gives tests a throw-away machine: its own home, an empty
// environment, a private tmux server and real git repositories.
package testkit

import (
	"context"
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"testing"
	"time"

	"jig/engine/sys/proc"
)

// Patience is how long Eventually polls. It only matters when a test fails.
const Patience = 60 * time.Second

// Read before any test empties the environment.
var noSkips = os.Getenv("JIG_TEST_NO_SKIP") != ""

// Skip skips a test that cannot run here, or fails it under JIG_TEST_NO_SKIP.
func Skip(t testing.TB, why string) {
	t.Helper()
	if noSkips {
		t.Fatal(why)
	}
	t.Skip(why)
}

// Need returns the path of an outside program, or skips, saying how to get it.
func Need(t testing.TB, program, install string) string {
	t.Helper()
	path, err := proc.Look(program)
	if err != nil {
		Skip(t, program+" is not installed: "+install)
	}
	return path
}

// Dir returns a new folder with a short real path, which leaves room for the
// sockets below it.
func Dir(t testing.TB) string {
	t.Helper()
	dir, err := os.MkdirTemp("/tmp", "jig")
	Must(t, err)
	t.Cleanup(func() { _ = os.RemoveAll(dir) })
	dir, err = filepath.EvalSymlinks(dir)
	Must(t, err)
	return dir
}

// Env lays out a machine under root and returns its whole environment. Any
// tmux server started in it is private, and ends with the test.
func Env(t testing.TB, root string) []string {
	t.Helper()
	home, tmp := filepath.Join(root, "home"), filepath.Join(root, "tmp")
	Write(t, filepath.Join(home, ".gitconfig"),
		"[user]\n\tname = Test\n\temail = test@example.com\n[init]\n\tdefaultBranch = main\n")
	Must(t, os.MkdirAll(tmp, 0o700))
	env := []string{
		"PATH=" + os.Getenv("PATH"), "HOME=" + home, "TMPDIR=" + tmp, "TMUX_TMPDIR=" + tmp,
		"LANG=C.UTF-8", "TERM=xterm-256color", "SHELL=/bin/sh", "GIT_CONFIG_NOSYSTEM=1",
		"JIG_TEST_RAM_ROOT=" + root, // so that the real machine's memory puts no agent to sleep
	}
	t.Cleanup(func() {
		sockets, _ := filepath.Glob(filepath.Join(tmp, "tmux-*", "*"))
		for _, socket := range sockets {
			_, _ = proc.Run(context.Background(), proc.Cmd{Argv: []string{"tmux", "-S", socket, "kill-server"}, Env: env})
		}
	})
	return env
}

// Isolate gives this process the environment of a new machine until the test
// ends, and returns the machine's root, which holds home and tmp.
func Isolate(t testing.TB) string {
	t.Helper()
	root := Dir(t)
	env := Env(t, root)
	for _, entry := range os.Environ() {
		name, _, _ := strings.Cut(entry, "=")
		t.Setenv(name, "") // so that it is put back
		Must(t, os.Unsetenv(name))
	}
	for _, entry := range env {
		name, value, _ := strings.Cut(entry, "=")
		t.Setenv(name, value)
	}
	return root
}

// Eventually polls until check returns nil, and fails with its last error.
func Eventually(t testing.TB, check func() error) {
	t.Helper()
	tick := time.NewTicker(20 * time.Millisecond)
	defer tick.Stop()
	deadline := time.Now().Add(Patience)
	for err := check(); err != nil; err = check() {
		if time.Now().After(deadline) {
			t.Fatalf("after %s: %v", Patience, err)
		}
		<-tick.C
	}
}

// Must fails the test on an error.
func Must(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// Write creates a file and its folders.
func Write(t testing.TB, path, content string) {
	t.Helper()
	Must(t, os.MkdirAll(filepath.Dir(path), 0o755))
	// A child that another test forked meanwhile would hold the file open, and
	// running it would fail with "text file busy".
	syscall.ForkLock.RLock()
	defer syscall.ForkLock.RUnlock()
	Must(t, os.WriteFile(path, []byte(content), 0o644))
}

// Program is Write for a file that is to be run.
func Program(t testing.TB, path, content string) {
	t.Helper()
	Write(t, path, content)
	Must(t, os.Chmod(path, 0o755))
}

// Read returns a file's content.
func Read(t testing.TB, path string) string {
	t.Helper()
	data, err := os.ReadFile(path)
	Must(t, err)
	return string(data)
}
