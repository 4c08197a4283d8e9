package hosts

import (
	"context"
	"sync"

	"jig/engine/daemon/hosting"
	"jig/engine/work"
	"jig/models"
)

// Workers is the engine's part of that name, for the workers of every machine.
type Workers struct {
	*work.Workers
	Hosts *Hosts

	screens sync.Map // of the last models.Screen from each host
}

// Get describes one worker as its log has it now.
func (ws *Workers) Get(id string) (models.Worker, error) {
	host, own := models.SplitHost(id)
	if host == "" {
		return ws.Workers.Get(id)
	}
	w, err := askBriefly[models.Worker](ws.Hosts, host, "Workers.Get", own)
	w, _ = ws.Hosts.renamer(host).worker(w)
	w.ID = id
	return w, err
}

// Send types a message into a worker. A ticket that this gives to one on a host goes there first.
func (ws *Workers) Send(ctx context.Context, id string, text string) error {
	if host, own := models.SplitHost(id); host != "" {
		if err := ws.giveForMessage(ctx, id, text); err != nil {
			return err
		}
		return ws.Hosts.Call(ctx, host, "Workers.Send", nil, own, text)
	}
	return ws.Workers.Send(ctx, id, text)
}

// Kill ends a worker's agent.
func (ws *Workers) Kill(ctx context.Context, id string) error {
	if host, own := models.SplitHost(id); host != "" {
		return ws.Hosts.Call(ctx, host, "Workers.Kill", nil, own)
	}
	return ws.Workers.Kill(ctx, id)
}

// Resume starts a worker again.
func (ws *Workers) Resume(ctx context.Context, id string) error {
	if host, own := models.SplitHost(id); host != "" {
		return ws.Hosts.Call(ctx, host, "Workers.Resume", nil, own)
	}
	return ws.Workers.Resume(ctx, id)
}

// Revive resumes a worker that was cut off.
func (ws *Workers) Revive(ctx context.Context, id string) error {
	if host, own := models.SplitHost(id); host != "" {
		return ws.Hosts.Call(ctx, host, "Workers.Revive", nil, own)
	}
	return ws.Workers.Revive(ctx, id)
}

// CheckAtRest returns an error if a worker is in use.
func (ws *Workers) CheckAtRest(ctx context.Context, id string) error {
	if host, own := models.SplitHost(id); host != "" {
		return ws.Hosts.Call(ctx, host, "Workers.CheckAtRest", nil, own)
	}
	return ws.Workers.CheckAtRest(ctx, id)
}

// Screen returns what a worker's terminal shows. One that has not changed does not cross the link again.
func (ws *Workers) Screen(ctx context.Context, id string) (models.Screen, error) {
	host, own := models.SplitHost(id)
	if host == "" {
		return ws.Workers.Screen(ctx, id)
	}
	kept, _ := ws.screens.LoadOrStore(host, models.Screen{})
	last := kept.(models.Screen)
	var screen *models.Screen
	if err := ws.Hosts.Call(ctx, host, "Workers.Screen", &screen, own, hosting.Fingerprint(last)); err != nil {
		return models.Screen{}, err
	}
	if screen == nil {
		return last, nil
	}
	ws.screens.Store(host, *screen)
	return *screen, nil
}

// Fit sizes a worker's terminal.
func (ws *Workers) Fit(ctx context.Context, id string, cols, rows int) error {
	if host, own := models.SplitHost(id); host != "" {
		return ws.Hosts.Call(ctx, host, "Workers.Fit", nil, own, cols, rows)
	}
	return ws.Workers.Fit(ctx, id, cols, rows)
}

// Timeline returns a worker's latest events.
func (ws *Workers) Timeline(id string) ([]models.Event, error) {
	if host, own := models.SplitHost(id); host != "" {
		return askBriefly[[]models.Event](ws.Hosts, host, "Workers.Timeline", own)
	}
	return ws.Workers.Timeline(id)
}

// Message returns a worker's last message.
func (ws *Workers) Message(id string) (string, error) {
	if host, own := models.SplitHost(id); host != "" {
		return askBriefly[string](ws.Hosts, host, "Workers.Message", own)
	}
	return ws.Workers.Message(id)
}

// MarkRead notes that a person has read the end of a turn.
func (ws *Workers) MarkRead(id string, turn int) error {
	if host, own := models.SplitHost(id); host != "" {
		_, err := askBriefly[struct{}](ws.Hosts, host, "Workers.MarkRead", own, turn)
		return err
	}
	return ws.Workers.MarkRead(id, turn)
}

// Merged reports whether a worker's work is known to be on its base.
func (ws *Workers) Merged(ctx context.Context, id string) bool {
	if host, own := models.SplitHost(id); host != "" {
		merged, err := ask[bool](ctx, ws.Hosts, host, "Workers.Merged", own)
		return merged && err == nil
	}
	return ws.Workers.Merged(ctx, id)
}

// Remove deletes a worker, or refuses with a *models.UnsavedError. The ticket of one on a host comes home first.
func (ws *Workers) Remove(ctx context.Context, id string, force bool) (models.Removal, error) {
	if host, own := models.SplitHost(id); host != "" {
		defer ws.Hold()()
		defer ws.Hosts.refresh(ctx, host)
		_ = ws.Hosts.Lander.TellHost(ctx, host) // else work that has landed counts as unsaved there
		if err := ws.Hosts.bringHome(ctx, host, own); err != nil && !force {
			return models.Removal{}, err
		}
		defer func() { _ = ws.Hosts.bringHome(ctx, host, "") }() // its last words, which stay on the host if this fails
		return ask[models.Removal](ctx, ws.Hosts, host, "Workers.Remove", own, force)
	}
	return ws.Workers.Remove(ctx, id, force)
}

// Restore brings back a removed worker. One on a host is named HOST:NAME.
func (ws *Workers) Restore(ctx context.Context, name string, older int) (models.Worker, error) {
	if host, own := models.SplitHost(name); host != "" {
		l, err := ws.Hosts.link(ctx, host)
		if err != nil {
			return models.Worker{}, err
		}
		ws.Hosts.sendPolicies(ctx, l, ws.Hosts.Sent(host)) // that of a repository with no worker there is not kept up to date
		defer ws.Hosts.refresh(ctx, host)
		w, err := ask[models.Worker](ctx, ws.Hosts, host, "Workers.Restore", own, older)
		w, _ = ws.Hosts.renamer(host).worker(w)
		return w, err
	}
	return ws.Workers.Restore(ctx, name, older)
}

// Checkpoints lists a worker's checkpoints, newest first.
func (ws *Workers) Checkpoints(w models.Worker) ([]models.Checkpoint, error) {
	if host, own := models.SplitHost(w.ID); host != "" {
		return askBriefly[[]models.Checkpoint](ws.Hosts, host, "Workers.Checkpoints", own)
	}
	return ws.Workers.Checkpoints(w)
}

// PreviewUndo says what Undo would change.
func (ws *Workers) PreviewUndo(ctx context.Context, w models.Worker, to string) (models.Undo, error) {
	if host, own := models.SplitHost(w.ID); host != "" {
		return ask[models.Undo](ctx, ws.Hosts, host, "Workers.Undo", own, to, true)
	}
	return ws.Workers.PreviewUndo(ctx, w, to)
}

// Undo returns a worker to a checkpoint.
func (ws *Workers) Undo(ctx context.Context, w models.Worker, to string) (models.Undo, error) {
	if host, own := models.SplitHost(w.ID); host != "" {
		defer ws.Hold()()
		return ask[models.Undo](ctx, ws.Hosts, host, "Workers.Undo", own, to, false)
	}
	return ws.Workers.Undo(ctx, w, to)
}
