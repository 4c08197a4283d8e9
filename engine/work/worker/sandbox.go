package worker

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"

	"jig/engine/sys/store"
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

// ownSandbox is what the unconfined mark holds while the agent confines its commands itself.
const ownSandbox = "own"

// InOwnSandbox reports whether the worker's agent runs commands in a sandbox of its own, in place of jig's.
func (f Folder) InOwnSandbox() bool {
	return f != "" && string(store.ReadSmall(f.unconfinedMark(), 16)) == ownSandbox
}

// confine switches the sandbox on, unless missing says why the machine has none.
func (f Folder) confine(missing error, own bool) error {
	switch {
	case own:
		return f.unconfine(fmt.Sprintf("%v; only the agent's own sandbox holds", missing), ownSandbox)
	case missing != nil:
		return f.unconfine(missing.Error(), "")
	}
	if err := os.Remove(f.unconfinedMark()); err != nil && !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	return f.Append(models.Event{Type: models.EventSandbox})
}

func (f Folder) unconfine(why, mark string) error {
	if err := f.Append(models.Event{Type: models.EventSandbox, Text: why}); err != nil {
		return err
	}
	return store.WriteFile(f.unconfinedMark(), []byte(mark))
}

// SetSandbox switches a running worker's sandbox off until its agent next
// starts, or on again.
func (m *Manager) SetSandbox(ctx context.Context, id string, on bool) error {
	l, _, err := m.running(id)
	if err != nil {
		return err
	}
	if l.Folder.InOwnSandbox() {
		return errors.New("its agent started with a sandbox of its own, since jig had none; once it has one, run `jig kill` and `jig resume`")
	}
	if !on {
		return l.Folder.unconfine("you switched it off", "")
	}
	if _, err := m.Sandbox(ctx); err != nil {
		return err
	}
	return l.Folder.confine(nil, false)
}
