package worker

import (
	"context"
	"errors"
	"io/fs"
	"os"

	"jig/engine/store"
	"jig/models"
)

// unconfinedMark exists while a worker's commands may run in no sandbox. It is
// a file, so that a hook need not read the log, and its absence is the safe case.
func (f Folder) unconfinedMark() string { return f.path("unconfined") }

// Confined reports whether a worker's commands must run in the sandbox.
func (f Folder) Confined() bool {
	if f == "" {
		return false
	}
	_, err := os.Stat(f.unconfinedMark())
	return err != nil
}

// confine switches the sandbox on, if the machine has one.
func (m *Manager) confine(ctx context.Context, f Folder) error {
	if _, err := m.Sandbox(ctx); err != nil {
		return f.unconfine(err.Error())
	}
	if err := os.Remove(f.unconfinedMark()); err != nil && !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	return f.Append(models.Event{Type: models.EventSandbox})
}

func (f Folder) unconfine(why string) error {
	if err := f.Append(models.Event{Type: models.EventSandbox, Text: why}); err != nil {
		return err
	}
	return store.WriteFile(f.unconfinedMark(), nil)
}

// SetSandbox switches a running worker's sandbox off until its agent next
// starts, or on again.
func (m *Manager) SetSandbox(ctx context.Context, id string, on bool) error {
	l, _, err := m.running(id)
	if err != nil {
		return err
	}
	if !on {
		return l.Folder.unconfine("you switched it off")
	}
	if _, err := m.Sandbox(ctx); err != nil {
		return err
	}
	return m.confine(ctx, l.Folder)
}
