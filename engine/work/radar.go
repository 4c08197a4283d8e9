package work

import (
	"context"

	"jig/engine/work/radar"
	"jig/models"
)

// Radar foresees conflicts between workers, and with their base.
type Radar struct {
	Workers *Workers
	Reviews *Reviews
}

func (r *Radar) open() radar.Radar {
	return radar.Radar{Manager: r.Workers.Manager, Measure: r.Reviews.Measure}
}

// Lines returns the lines in which a worker now conflicts with its base, and with
// those that its Clashes name. An error comes beside what could be read.
func (r *Radar) Lines(ctx context.Context, w models.Worker) ([]models.ClashLines, error) {
	others, _, _ := r.Workers.Where(true, w.ClashesWith) // the list shows a damaged log already
	return r.open().Lines(ctx, w, others)
}

// Tracker returns a new one, for the daemon.
func (r *Radar) Tracker() *radar.Tracker { return &radar.Tracker{Radar: r.open()} }

// Tell returns, once, what an agent is to hear of its new conflicts.
func (r *Radar) Tell(ctx context.Context, to radar.Listener) string { return r.open().Tell(ctx, to) }
