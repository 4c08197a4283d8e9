package worker

import (
	"cmp"
	"context"
	"fmt"
	"os"

	"jig/engine/sys/proc"
	"jig/engine/work/mux"
	"jig/models"
)

// EnterCommand is the hidden jig command that takes a person to a place in a worker.
const EnterCommand = "_enter"

// Worktree returns where a worker's files are, or says that they are gone.
func (l *Log) Worktree() (string, error) {
	if l.Stage == queued {
		return "", fmt.Errorf("%s has no worktree yet; it gets one when it starts, after %s", l.Origin.Name, l.Origin.After)
	}
	if _, err := os.Stat(l.Origin.Worktree); err != nil {
		return "", fmt.Errorf("the worktree %s is gone; `jig rm %s` clears the worker away", l.Origin.Worktree, proc.Quote(l.Origin.Name))
	}
	return l.Origin.Worktree, nil
}

// PersonsCommand describes a program that a person runs in a worktree: with no
// argv, their shell. It has the worker's variables, apart from those by which
// hooks would take it for the worker.
func (m *Manager) PersonsCommand(id string, argv []string) (proc.Cmd, error) {
	l, err := m.Load(id)
	if err != nil {
		return proc.Cmd{}, err
	}
	if len(argv) == 0 {
		argv = []string{cmp.Or(os.Getenv("SHELL"), "/bin/sh")}
	}
	dir, err := l.Worktree()
	return proc.Cmd{Argv: argv, Dir: dir, Env: proc.Without(m.environment(l, nil), EnvName, EnvID)}, err
}

// Beside takes a person to a place in a worker, next to the side pane that this
// process runs in, and returns when they leave. It reports false if it is in no such pane.
func (m *Manager) Beside(ctx context.Context, id string, place models.Place) (shown bool, err error) {
	jig, err := m.Jig()
	if err != nil {
		return false, err
	}
	// The program starts with the multiplexer's environment, which may be old.
	// These go in its arguments, so none may be a secret.
	argv := []string{"/usr/bin/env"}
	for _, name := range []string{"PATH", "SHELL", "VISUAL", "EDITOR"} {
		argv = append(argv, name+"="+os.Getenv(name))
	}
	for name, value := range m.folderEnv() {
		argv = append(argv, name+"="+value)
	}
	for _, x := range m.Muxes {
		if sidebar, ok := x.(mux.Sidebar); ok {
			if shown, err := sidebar.Beside(ctx, append(argv, jig, EnterCommand, id, string(place))); shown {
				return true, err
			}
		}
	}
	return false, nil
}
