package hosting

import (
	"context"

	"jig/engine/work"
	"jig/engine/work/radar"
	"jig/models"
)

// Radar is a host's side of the radar on the person's own machine.
type Radar struct{ Radar *work.Radar }

// Lines returns those of a worker's conflicts on this host.
func (r Radar) Lines(ctx context.Context, id string, clashes []models.Clash) ([]models.ClashLines, error) {
	w, err := r.Radar.Workers.Get(id)
	if err != nil {
		return nil, err
	}
	w.Clashes = clashes
	return r.Radar.Lines(ctx, w)
}

// Hear takes all of a worker's conflicts with those of other machines, for its agent.
func (r Radar) Hear(id string, clashes []models.Clash) error {
	l, err := r.Radar.Workers.Manager.Load(id)
	if err != nil {
		return err
	}
	return radar.Hear(l.Folder, clashes)
}
