package service

import (
	"context"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"jig/engine/sys/proc"
	"jig/engine/sys/testkit"
)

// machine is an Installer whose programs are all pretended.
type machine struct {
	Installer
	home string
	env  map[string]string
	// calls holds what was asked of the service manager, but for queries.
	calls []string
	// broken is a verb that fails.
	broken string
	loaded bool
}

func newMachine(t *testing.T, goos string) *machine {
	t.Helper()
	root := testkit.Isolate(t)
	m := &machine{home: os.Getenv("HOME")}
	m.env = map[string]string{"USER": "ann", "HOME": m.home, "PATH": "/opt/bin:.:/usr/bin"}
	m.Installer = Installer{Run: m.run, Getenv: func(name string) string { return m.env[name] }, GOOS: goos, Root: root}
	testkit.Must(t, os.MkdirAll(filepath.Join(root, "etc/systemd/system"), 0o755))
	return m
}

func (m *machine) run(_ context.Context, c proc.Cmd) (proc.Result, error) {
	line := strings.Replace(strings.Join(c.Argv[1:], " "), "--no-ask-password ", "", 1)
	failed := &proc.ExitError{Program: c.Argv[0], Code: 1, Stderr: "refused"}
	switch {
	case c.Argv[0] == "getent" && c.Argv[2] != "no-such-user":
		return proc.Result{Stdout: []byte(c.Argv[2] + ":x:1000:1000::/home/" + c.Argv[2] + ":/bin/sh\n")}, nil
	case m.broken != "" && strings.Contains(line, m.broken), line == "print "+job() && !m.loaded:
		return proc.Result{}, failed
	case c.Argv[0] == "getent", strings.Contains(line, "show"), c.Argv[1] == "print":
		return proc.Result{}, nil
	}
	m.calls = append(m.calls, line)
	switch c.Argv[1] {
	case "bootstrap", "bootout":
		if m.loaded == (c.Argv[1] == "bootstrap") {
			return proc.Result{}, failed
		}
		m.loaded = !m.loaded
	}
	return proc.Result{}, nil
}

func (m *machine) sudo() {
	m.env = map[string]string{"USER": "root", "HOME": "/root", "PATH": "/usr/sbin:/usr/bin", "SUDO_USER": "ann"}
}

func (m *machine) plan(t *testing.T, o Options) Unit {
	t.Helper()
	unit, err := m.Plan(o)
	testkit.Must(t, err)
	return unit
}

func lacks(t *testing.T, text string, unwanted ...string) {
	t.Helper()
	for _, word := range unwanted {
		if strings.Contains(text, word) {
			t.Errorf("%q in:\n%s", word, text)
		}
	}
}
