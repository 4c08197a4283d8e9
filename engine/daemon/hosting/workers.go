package hosting

import (
	"context"
	"path/filepath"

	"jig/engine/sys/fspath"
	"jig/engine/sys/store"
	"jig/engine/work"
	"jig/models"
)

// workers is the Workers part, with ids in place of the values that the other end has renamed.
type workers struct {
	*work.Workers
	server *Server
}

// Spawn starts a worker in a mirror. The spawn's Dir is relative to that.
func (ws workers) Spawn(ctx context.Context, key string, s models.Spawn, report models.Reporter) (models.Worker, error) {
	h, err := ws.server.Mirrors.Open(ctx, key)
	if err != nil {
		return models.Worker{}, err
	}
	if err := ws.server.startDaemon(ctx); err != nil {
		return models.Worker{}, err
	}
	if s.Dir, s.Report = filepath.Join(h.Root, s.Dir), report; !fspath.Exists(s.Dir) {
		s.Dir = h.Root
	}
	return ws.Workers.Spawn(ctx, s)
}

// Listed lists every worker, as `jig ps` does.
func (ws workers) Listed(ctx context.Context) ([]models.Worker, error) {
	all, err := ws.List(ctx, true)
	ws.server.Reviews.SettleChecks(ctx, all)
	return all, err
}

// Fingerprint stands for all that a screen shows.
func Fingerprint(s models.Screen) string { return store.ShortHash(string(store.Marshal(s)), 16) }

// Screen returns what a worker's terminal shows, or nil if that has the fingerprint.
func (ws workers) Screen(ctx context.Context, id, known string) (*models.Screen, error) {
	screen, err := ws.Workers.Screen(ctx, id)
	if err != nil || Fingerprint(screen) == known {
		return nil, err
	}
	return &screen, nil
}

// Checkpoints lists a worker's checkpoints.
func (ws workers) Checkpoints(id string) ([]models.Checkpoint, error) {
	w, err := ws.Get(id)
	if err != nil {
		return nil, err
	}
	return ws.Workers.Checkpoints(w)
}

// Undo returns a worker to a checkpoint, or only says what that would change. A link that breaks does not leave it half undone.
func (ws workers) Undo(ctx context.Context, id, to string, preview bool) (models.Undo, error) {
	w, err := ws.Get(id)
	switch {
	case err != nil:
		return models.Undo{}, err
	case preview:
		return ws.PreviewUndo(ctx, w, to)
	}
	return ws.Workers.Undo(context.WithoutCancel(ctx), w, to)
}
