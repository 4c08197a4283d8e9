package supervisor

import (
	"context"
	"time"

	"jig/engine/work/worker"
	"jig/models"
)

// postEvery paces the tries at an agent that seems free, and cannot be typed into. Each starts a process.
const postEvery = 5 * time.Second

// deliverPost types a worker's letters, one a turn, when its agent is free.
func (m *Monitor) deliverPost(ctx context.Context, now time.Time, w models.Worker, t *tracked) {
	if !t.posted || t.posting || !w.TakesPrompts() || now.Before(t.nextPost) {
		return
	}
	if t.posted = worker.FolderOf(m.Workers.Dirs, w.ID).Letters() != nil; !t.posted {
		return
	}
	t.posting = true
	m.beside(ctx, func() func() bool {
		err := m.Workers.DeliverPost(ctx, w.ID) // a letter that is lost says so on the worker's row
		return func() bool {
			if t.posting = false; err != nil {
				t.nextPost = time.Now().Add(postEvery)
			}
			return true
		}
	})
}
