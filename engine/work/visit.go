package work

import (
	"context"
	"errors"
	"fmt"
	"os"

	"jig/engine/sys/proc"
	"jig/engine/work/person"
	"jig/engine/work/worker"
	"jig/models"
)

// Path returns a worker's worktree, if that is still there.
func (ws *Workers) Path(id string) (string, error) {
	log, err := ws.Manager.Load(id)
	if err != nil {
		return "", err
	}
	return log.Worktree()
}

// Enter takes the person at in and out to a place in a worker, and returns when they leave.
func (ws *Workers) Enter(ctx context.Context, id string, place models.Place, in, out *os.File) error {
	if place == models.InTerminal {
		return ws.Manager.Attach(ctx, id, in, out)
	}
	shell, err := ws.personsCommand(id, nil)
	if err != nil {
		return err
	}
	if place == models.InEditor {
		return proc.Edit(ctx, shell.Dir, shell, in, out)
	}
	_, _ = fmt.Fprintln(out, "Your shell, in the worker's worktree. `exit` goes back to jig.")
	process, err := proc.Foreground(ctx, shell, in, out)
	if err != nil {
		return fmt.Errorf("%w; set SHELL to the shell that you use", err)
	}
	process.Wait() // its code is only that of the last command
	return nil
}

// Beside is Enter for a person in a side pane, which stays in sight. Anywhere
// else it does nothing, and reports false.
func (ws *Workers) Beside(ctx context.Context, id string, place models.Place) (shown bool, err error) {
	// The multiplexer starts the program, which would then pass for a person's.
	if err := person.Only(ws.Dirs); err != nil {
		return false, err
	}
	return ws.Manager.Beside(ctx, id, place)
}

// Exec replaces this process with a program in a worker's worktree, or with no
// argv, the person's shell. It returns only if that fails.
func (ws *Workers) Exec(id string, argv []string) error {
	c, err := ws.personsCommand(id, argv)
	if err != nil {
		return err
	}
	if err = proc.Become(c); errors.Is(err, proc.ErrNotFound) {
		return fmt.Errorf("%w; give a program and its arguments, or for a line of shell, `sh -c 'LINE'`", err)
	}
	return err
}

// personsCommand refuses a worker, since no gate or sandbox holds for the program.
func (ws *Workers) personsCommand(id string, argv []string) (proc.Cmd, error) {
	if err := person.Only(ws.Dirs); err != nil {
		return proc.Cmd{}, err
	}
	// On macOS an orphan no longer descends from its keeper.
	if os.Getenv(worker.EnvID) != "" {
		return proc.Cmd{}, fmt.Errorf("%s is set, as it is for a worker's processes; run jig in a terminal of your own", worker.EnvID)
	}
	return ws.Manager.PersonsCommand(id, argv)
}
