package engine

import (
	"context"
	"fmt"

	"jig/engine/sys/proc"
	"jig/engine/work/worker"
	"jig/models"
)

// FindSaved is Find for a worker that may have been removed, since its checkpoints stay.
func (e *Engine) FindSaved(text string, reach Reach) (models.Worker, error) {
	w, err := e.Find(text, reach)
	if err != nil {
		if removed, found, _ := pick(e.Removed(), text, e.Here(), reach); found {
			return removed, nil
		}
	}
	return w, err
}

// Checkpoints lists a worker's checkpoints, newest first.
func (e *Engine) Checkpoints(w models.Worker) ([]models.Checkpoint, error) {
	// The sandbox hides them, since they hold ignored files, so a worker would see an empty list.
	if err := e.PersonOnly(); err != nil {
		return nil, err
	}
	return e.workers.Checkpoints(w.Origin, e.configOf("").Checkpoints).Listed()
}

// PreviewUndo says what Undo would change.
func (e *Engine) PreviewUndo(ctx context.Context, w models.Worker, to string) (models.Undo, error) {
	return e.undo(ctx, w, to, true)
}

// Undo returns a worker to a checkpoint, or with none named, to the start of its last turn.
func (e *Engine) Undo(ctx context.Context, w models.Worker, to string) (models.Undo, error) {
	e.changes.RLock()
	defer e.changes.RUnlock()
	return e.undo(ctx, w, to, false)
}

func (e *Engine) undo(ctx context.Context, w models.Worker, to string, preview bool) (models.Undo, error) {
	if err := e.PersonOnly(); err != nil {
		return models.Undo{}, err
	}
	if worker.FolderOf(e.dirs, w.ID).Origin() == nil {
		return models.Undo{}, fmt.Errorf("%s was removed; run `jig restore %s` first", w.Name, proc.Quote(w.Name))
	}
	return e.workers.Undo(ctx, w.ID, to, e.configOf("").Checkpoints, preview)
}
