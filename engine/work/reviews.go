package work

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"runtime"

	"golang.org/x/sync/errgroup"

	"jig/engine/sys/store"
	"jig/engine/work/person"
	"jig/engine/work/review"
	"jig/engine/work/worker"
	"jig/models"
)

// Reviews shows workers' changes, and keeps what a person has read of them and said about them.
type Reviews struct {
	Dirs    store.Dirs
	Manager *worker.Manager
}

func (rs *Reviews) open(id string) (review.Review, error) {
	l, err := rs.Manager.Load(id)
	if err != nil {
		return review.Review{}, err
	}
	if l.Queued() {
		return review.Review{}, fmt.Errorf("%s has not started, so it has no change yet", l.Origin.Name)
	}
	return review.Of(rs.Manager, l), nil
}

// openToChange is open for what only a person may do.
func (rs *Reviews) openToChange(id string) (review.Review, error) {
	if err := person.Only(rs.Dirs); err != nil {
		return review.Review{}, err
	}
	return rs.open(id)
}

// Load returns one scope of a worker's change.
func (rs *Reviews) Load(ctx context.Context, id string, scope models.ReviewScope) (models.ReviewDiff, error) {
	r, err := rs.open(id)
	if err != nil {
		return models.ReviewDiff{}, err
	}
	return r.Load(ctx, scope)
}

// Measure says where a worker's files stand now, and how much of them is unread.
// Its trees are in the repository's checkpoint store, until that is next pruned.
func (rs *Reviews) Measure(ctx context.Context, id string) (models.ChangeSet, error) {
	return rs.MeasureAfter(ctx, id, nil)
}

// MeasureAfter is Measure for a caller that has just asked git for the worker's progress.
func (rs *Reviews) MeasureAfter(ctx context.Context, id string, progress *models.Progress) (models.ChangeSet, error) {
	r, err := rs.open(id)
	if err != nil {
		return models.ChangeSet{}, err
	}
	if progress != nil && !progress.Dirty {
		return r.Measure(ctx, progress.Head)
	}
	return r.Measure(ctx, "")
}

// SettleChecks measures the listed workers that have had a check, so that a stale one shows as that.
func (rs *Reviews) SettleChecks(ctx context.Context, workers []models.Worker) {
	var jobs errgroup.Group
	jobs.SetLimit(runtime.NumCPU())
	for i, w := range workers {
		if w.Check.State != "" && w.Host == "" {
			jobs.Go(func() error {
				workers[i].Change, _ = rs.MeasureAfter(ctx, w.ID, w.Progress) // what cannot be measured is stale
				return nil
			})
		}
	}
	_ = jobs.Wait()
}

// Patch writes one scope of a worker's change as a patch, and returns what it had to leave out.
func (rs *Reviews) Patch(ctx context.Context, id string, scope models.ReviewScope, binary bool, out io.Writer) (warnings []string, err error) {
	r, err := rs.open(id)
	if err != nil {
		return nil, err
	}
	return r.Patch(ctx, scope, binary, out)
}

// Preview returns a worker's commits, and the start of its diff from the base.
func (rs *Reviews) Preview(ctx context.Context, id string) (models.Preview, error) {
	r, err := rs.open(id)
	if err != nil {
		return models.Preview{}, err
	}
	return r.Preview(ctx)
}

// Follow has the daemon look at a worker's files whenever they change, until ctx ends.
func (rs *Reviews) Follow(ctx context.Context, id string) { rs.Manager.Follow(ctx, id) }

// Text returns the lines of a file on the new side of a review, for more context.
func (rs *Reviews) Text(ctx context.Context, d models.ReviewDiff, path string) ([]string, error) {
	r, err := rs.open(d.Worker)
	if err != nil {
		return nil, err
	}
	return r.Text(ctx, d, path)
}

// Mark marks files or hunks as read, or as unread. It returns d with the same files
// and hunks, and with new flags, counts and comments.
func (rs *Reviews) Mark(ctx context.Context, d models.ReviewDiff, spots []models.Spot, read bool) (models.ReviewDiff, error) {
	r, err := rs.openToChange(d.Worker)
	if err != nil {
		return d, err
	}
	return r.Mark(ctx, d, spots, read)
}

// Comment saves a new comment, or with an ID, changes the text of one. No text
// deletes it. It returns all comments, at their places in d.
func (rs *Reviews) Comment(ctx context.Context, d models.ReviewDiff, c models.LineComment) ([]models.LineComment, error) {
	r, err := rs.openToChange(d.Worker)
	if err != nil {
		return d.Comments, err
	}
	return r.Comment(ctx, d, c)
}

// Comments returns the comments as they are now, at their places in d.
func (rs *Reviews) Comments(ctx context.Context, d models.ReviewDiff) ([]models.LineComment, error) {
	r, err := rs.open(d.Worker)
	if err != nil {
		return d.Comments, err
	}
	return r.Comments(ctx, d)
}

// Send gives the agent all drafts: at once if it is free, and otherwise they are
// queued for the daemon to type. It returns all comments, at their places in d.
func (rs *Reviews) Send(ctx context.Context, d models.ReviewDiff) ([]models.LineComment, error) {
	r, err := rs.openToChange(d.Worker)
	if err != nil {
		return d.Comments, err
	}
	if w, err := rs.Manager.Load(d.Worker); err == nil && w.Origin.Agent == "" && !w.Reported {
		return d.Comments, errors.New("no agent is known to run in this worker, and a shell would run the comments as commands")
	}
	if queued, err := r.Send(ctx, d, func(text string) (string, error) { return rs.Manager.Redact(r.Origin.Repo.Checkout, text) }); err != nil {
		return queued, err
	}
	failed := rs.Manager.DeliverPost(ctx, d.Worker)
	if errors.Is(failed, worker.ErrNotNow) {
		failed = nil
	}
	comments, err := r.Comments(ctx, d)
	return comments, cmp.Or(failed, err)
}
