package admission

import (
	"context"
	"os"

	"jig/engine/sys/chars"
	"jig/engine/sys/proc"
	"jig/engine/work/owner"
	"jig/models"
)

func (e *Event) newOwner() *owner.Session {
	if e.Folder != "" {
		return e.Folder.Owner(e.Git, models.Origin{Name: e.name, Repo: e.Repo, Worktree: e.Worktree, Branch: e.branch}, e.checkpoints)
	}
	return &owner.Session{Git: e.Git, Repo: e.Repo, Root: e.Worktree, Started: func(pid int) bool {
		return owner.StartedBy(proc.RunBy(os.Getpid(), e.AgentName), e.Worktree)(pid)
	}}
}

// watchRefs runs one step of the watch on other people's refs, which only a
// worker has. If it fails, the call goes on and the person is told.
func (e *Event) watchRefs(ctx context.Context, step func(*owner.Session, context.Context) error) {
	if e.Folder == "" {
		return
	}
	ctx, cancel := context.WithTimeout(ctx, saveTimeout/3)
	defer cancel()
	if err := step(e.owner(), ctx); err != nil {
		e.Log(models.Event{Type: models.EventNotice, Text: chars.Clip("the repository's branches could not be saved: "+err.Error(), 1000)})
	}
}

// beginCommand follows the decision to run a call. A call that took no checkpoint changes nothing.
func (e *Event) beginCommand(ctx context.Context) {
	if e.saving.taken {
		e.watchRefs(ctx, func(s *owner.Session, ctx context.Context) error { return s.Begin(ctx, e.Call.ID, e.Call.Command) })
	}
}

// EndCommand leaves a command in the background running until the turn ends.
func (e *Event) EndCommand(ctx context.Context) {
	if !e.Call.Background {
		e.watchRefs(ctx, func(s *owner.Session, ctx context.Context) error { return s.End(ctx, e.Call.ID) })
	}
}
