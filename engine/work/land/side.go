package land

import (
	"context"
	"time"

	"jig/engine/sys/chars"
	"jig/engine/sys/git"
	"jig/engine/work/worker"
	"jig/engine/work/worktree"
	"jig/models"
)

// Side is all that a landing needs of the machine where a worker runs.
type Side interface {
	// Workers lists that machine's. Only their ids, hosts and origins need be set.
	Workers(ctx context.Context) []models.Worker
	Standing(ctx context.Context, id string) (Standing, error)
	Measure(ctx context.Context, id string) (Measured, error)
	// Merged reports whether git finds a worker's work on its base.
	Merged(ctx context.Context, id string) bool
	// Changed reports whether a worktree has anything but the commit head.
	Changed(ctx context.Context, id, head string) (bool, error)
	// Stage puts the tree of a worker's uncommitted files in the repository, if they are still as they were measured.
	Stage(ctx context.Context, c models.Candidate) error
	// Adopt moves a worker's branch to a commit of that tree, on the same condition.
	Adopt(ctx context.Context, c models.Candidate, commit, subject string) error
	// Arrive logs that a worker has landed on a branch. It may be called again.
	Arrive(ctx context.Context, a Arrival, branch string) error
	// Refuse logs why a worker's commit was turned away, and leaves its agent the letter, if there is one.
	Refuse(ctx context.Context, id, head, why, letter string) (told bool, err error)
}

// Standing is a worker as its log has it now.
type Standing struct {
	Worker                    models.Worker
	Queued, SettingUp, AtWork bool
	LastLanded                models.Landed
}

// Measured is where a worker's files stand.
type Measured struct {
	Change models.ChangeSet
	Dirty  bool
	// Stopped names an operation, such as a rebase, that waits in its worktree. Nothing is measured then.
	Stopped string
}

// Local is the Side of this machine's workers.
type Local struct{ ld *Lander }

// Local returns the Side that a host serves to the machine where its workers land.
func (ld *Lander) Local() Local { return Local{ld} }

// Workers implements Side.
func (s Local) Workers(context.Context) []models.Worker { return worker.Origins(s.ld.Workers.Dirs) }

// Standing implements Side.
func (s Local) Standing(_ context.Context, id string) (Standing, error) {
	l, err := s.ld.Workers.Load(id)
	if err != nil {
		return Standing{}, err
	}
	w := l.Worker(time.Now(), s.ld.Workers.Config(l.Origin.Repo.Checkout).Health.Silence())
	return Standing{w, l.Queued(), w.AgentState == models.Starting && l.Terminal == nil, l.AtWork(), l.LastLanded}, nil
}

// Measure implements Side.
func (s Local) Measure(ctx context.Context, id string) (m Measured, err error) {
	l, err := s.ld.Workers.Load(id)
	if err != nil {
		return m, err
	}
	at, err := git.Locate(l.Origin.Worktree)
	if err != nil {
		return m, err
	}
	if stopped := worktree.Stopped(at.GitDir); stopped != nil {
		return Measured{Stopped: stopped[0]}, nil
	}
	progress, err := s.ld.Workers.Git.Progress(ctx, l.Origin.Worktree, l.Origin.Base)
	if m.Dirty = progress.Dirty; err == nil {
		m.Change, err = s.ld.Measure(ctx, id, &progress)
	}
	return m, err
}

// Merged implements Side.
func (s Local) Merged(ctx context.Context, id string) bool {
	l, err := s.ld.Workers.Load(id)
	return err == nil && s.ld.Workers.Merged(ctx, l)
}

// Changed implements Side.
func (s Local) Changed(ctx context.Context, id, head string) (bool, error) {
	l, err := s.ld.Workers.Load(id)
	if err != nil {
		return false, err
	}
	now, err := s.ld.Workers.Git.Progress(ctx, l.Origin.Worktree, head)
	return now.Head != head || now.Dirty, err
}

// Arrive implements Side.
func (s Local) Arrive(_ context.Context, a Arrival, branch string) error {
	l, gone := s.ld.Workers.Load(a.ID)
	if gone != nil || !l.Created.Equal(a.Created) || l.Finished && l.LastLanded == a.Landed {
		return nil //nolint:nilerr // One that has been removed has no log.
	}
	l.Folder.Withdraw(letterKey)
	return l.Folder.Append(models.Event{Type: models.EventLanded, Hash: a.Head, Text: git.Short(branch), Detail: a.As})
}

// Refuse implements Side.
func (s Local) Refuse(ctx context.Context, id, head, why, letter string) (told bool, err error) {
	l, err := s.ld.Workers.Load(id)
	if err != nil {
		return false, err
	}
	_ = l.Folder.Append(models.Event{Type: models.EventRefused, Hash: head, Text: chars.Clip(why, 400)}) // the outcome says it too
	// A shell would run the message as commands.
	if letter == "" || l.Origin.Agent == "" && !l.Reported {
		return false, nil
	}
	if err := l.Folder.Post(worker.Letter{Key: letterKey, Text: letter}); err != nil {
		return false, err
	}
	_ = s.ld.Workers.DeliverPost(ctx, id) // or the daemon will
	return true, nil
}
