package work

import (
	"context"
	"fmt"
	"slices"

	"jig/models"
)

// Where lists the workers that are wanted, of this repository or of all, and
// counts those that it leaves out for being elsewhere.
func (ws *Workers) Where(all bool, wanted func(models.Worker) bool) (found []models.Worker, elsewhere int, err error) {
	here := ws.Repos.Here().GitDir
	found, err = ws.Glance()
	found = slices.DeleteFunc(found, func(w models.Worker) bool { return !wanted(w) })
	total := len(found)
	found = slices.DeleteFunc(found, func(w models.Worker) bool { return !all && here != "" && w.Repo.GitDir != here })
	return found, total - len(found), err
}

// Revive resumes a worker that a reboot or a crash cut off, and tells it to go
// on if it was in mid-turn. It returns once the agent has started.
func (ws *Workers) Revive(ctx context.Context, id string) error {
	log, err := ws.Manager.Load(id)
	if err != nil {
		return err
	}
	return ws.Manager.Revive(ctx, id, ws.Settings.Of(log.Origin.Repo.Checkout).Spawn.Mux)
}

// Merged reports whether a worker's work is known to be on its base.
func (ws *Workers) Merged(ctx context.Context, id string) bool {
	log, err := ws.Manager.Load(id)
	return err == nil && ws.Manager.Merged(ctx, log)
}

// CheckAtRest returns an error if an agent is at work, or a person is using its
// terminal. It guards a removal for which nobody has named the worker.
func (ws *Workers) CheckAtRest(ctx context.Context, id string) error {
	w, err := ws.Get(id)
	switch {
	case err != nil || w.AgentState.Ended() || w.IsPlainProgram():
		return err
	case w.AgentState != models.Idle:
		return fmt.Errorf("%s is %s; wait for its turn to end, or remove it by name", w.Name, w.AgentState)
	case ws.InUse(ctx, id):
		return fmt.Errorf("someone is using the terminal of %s; attach and look, or remove it by name", w.Name)
	}
	return nil
}
