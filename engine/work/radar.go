package work

import (
	"context"
	"slices"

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

// Conflicts looks at the worktrees of this repository, or of all, as they are now.
// A worker that cannot be read is a warning, and hides no other.
func (r *Radar) Conflicts(ctx context.Context, all bool) (found []models.Conflict, warnings []error) {
	// One that is queued, or being set up, has no work yet.
	made := func(w models.Worker) bool {
		return !w.Began.IsZero() || w.AgentState != models.Starting && w.After == ""
	}
	workers, _, err := r.Workers.Where(all, made)
	found, warnings = r.open().Conflicts(ctx, workers)
	if err != nil {
		warnings = append(warnings, err)
	}
	return found, warnings
}

// Lines returns the lines in which a worker now conflicts with its base, and with
// those that its Clashes name. An error comes beside what could be read.
func (r *Radar) Lines(ctx context.Context, w models.Worker) ([]models.ClashLines, error) {
	others, _, _ := r.Workers.Where(true, func(other models.Worker) bool { // the list shows a damaged log already
		return other.Repo.Is(w.Repo) && slices.ContainsFunc(w.Clashes, func(c models.Clash) bool { return c.With == other.Name })
	})
	return r.open().Lines(ctx, w, others)
}

// Tracker returns a new one, for the daemon.
func (r *Radar) Tracker() *radar.Tracker { return &radar.Tracker{Radar: r.open()} }

// Tell returns, once, what an agent is to hear of its new conflicts.
func (r *Radar) Tell(ctx context.Context, to radar.Listener) string { return r.open().Tell(ctx, to) }
