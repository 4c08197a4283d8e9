package hosting

import (
	"context"
	"io"

	"jig/engine/sys/git"
	"jig/engine/work"
	"jig/engine/work/checkpoint"
	"jig/engine/work/land"
	"jig/models"
)

// Landing is a host's side of a landing on the person's own machine.
type Landing struct {
	land.Local
	Reviews *work.Reviews
}

func (l Landing) inStore(ctx context.Context, id string, use func(*git.Handle) error) error {
	m := l.Reviews.Manager
	log, err := m.Load(id)
	if err != nil {
		return err
	}
	return checkpoint.Open(m.Dirs, m.Git, log.Origin.Repo).Read(ctx, use)
}

// Supply writes a pack of a worker's commits, or of its files as they were measured.
func (l Landing) Supply(ctx context.Context, id string, wanted git.Wanted, out io.Writer) error {
	return l.inStore(ctx, id, func(h *git.Handle) error {
		if wanted.Tree != "" && !h.Holds(ctx, wanted) { // a prune has taken the uncommitted files, and measuring puts them back
			if _, err := l.Reviews.Measure(ctx, id); err != nil {
				return err
			}
		}
		return h.Supply(ctx, wanted, out)
	})
}

// Store takes a pack with a commit that was made for a worker.
func (l Landing) Store(ctx context.Context, c models.Candidate, pack io.Reader) error {
	log, err := l.Reviews.Manager.Load(c.ID)
	if err != nil {
		return err
	}
	h, err := l.Reviews.Manager.Git.Open(ctx, log.Origin.Worktree)
	if err != nil {
		return err
	}
	return h.Unpack(ctx, pack)
}
