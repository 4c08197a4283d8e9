package work

import (
	"context"
	"fmt"

	"jig/engine/sys/proc"
	"jig/engine/work/person"
	"jig/engine/work/worker"
	"jig/models"
)

// FindSaved is Find for a worker that may have been removed, since its checkpoints stay.
func (ws *Workers) FindSaved(text string, reach Reach) (models.Worker, error) {
	w, err := ws.Find(text, reach)
	if err != nil {
		if removed, found, _ := pick(ws.Removed(), text, ws.Repos.Here(), reach); found {
			return removed, nil
		}
	}
	return w, err
}

// Checkpoints lists a worker's checkpoints, newest first.
func (ws *Workers) Checkpoints(w models.Worker) ([]models.Checkpoint, error) {
	// The sandbox hides them, since they hold ignored files, so a worker would see an empty list.
	if err := person.Only(ws.Dirs); err != nil {
		return nil, err
	}
	return ws.Manager.Checkpoints(w.Origin, ws.Settings.Of("").Checkpoints).Listed()
}

// PreviewUndo says what Undo would change.
func (ws *Workers) PreviewUndo(ctx context.Context, w models.Worker, to string) (models.Undo, error) {
	return ws.undo(ctx, w, to, true)
}

// Undo returns a worker to a checkpoint, or with none named, to the start of its last turn.
func (ws *Workers) Undo(ctx context.Context, w models.Worker, to string) (models.Undo, error) {
	ws.changes.RLock()
	defer ws.changes.RUnlock()
	return ws.undo(ctx, w, to, false)
}

func (ws *Workers) undo(ctx context.Context, w models.Worker, to string, preview bool) (models.Undo, error) {
	if err := person.Only(ws.Dirs); err != nil {
		return models.Undo{}, err
	}
	if worker.FolderOf(ws.Dirs, w.ID).Origin() == nil {
		return models.Undo{}, fmt.Errorf("%s was removed; run `jig restore %s` first", w.Name, proc.Quote(w.Name))
	}
	return ws.Manager.Undo(ctx, w.ID, to, ws.Settings.Of("").Checkpoints, preview)
}
