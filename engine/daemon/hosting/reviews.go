package hosting

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"sync"

	"jig/engine/work"
	"jig/models"
)

// Shown names a ReviewDiff that the other end has loaded.
type Shown struct {
	Worker, From, To string
	Scope            models.ReviewScope
}

// ShownAs returns the name of a diff.
func ShownAs(d models.ReviewDiff) Shown { return Shown{d.Worker, d.From, d.To, d.Scope} }

// reviews is the Reviews part. It keeps the last diffs, so that they need not come back
// with each mark, and so that a mark rests on the very bytes of the files.
type reviews struct {
	*work.Reviews
	mu     sync.Mutex
	recent []models.ReviewDiff
}

func (rs *reviews) keep(d models.ReviewDiff, err error) (models.ReviewDiff, error) {
	const most = 4
	rs.mu.Lock()
	defer rs.mu.Unlock()
	if err == nil {
		rs.recent = append(slices.DeleteFunc(rs.recent, func(old models.ReviewDiff) bool { return ShownAs(old) == ShownAs(d) }), d)
		rs.recent = rs.recent[max(0, len(rs.recent)-most):]
	}
	return d, err
}

// with calls use with a diff, which it loads again if the link is newer than that.
func with[T any](ctx context.Context, rs *reviews, shown Shown, use func(models.ReviewDiff) (T, error)) (none T, err error) {
	rs.mu.Lock()
	recent := slices.Clone(rs.recent)
	rs.mu.Unlock()
	if i := slices.IndexFunc(recent, func(d models.ReviewDiff) bool { return ShownAs(d) == shown }); i >= 0 {
		return use(recent[i])
	}
	d, err := rs.Load(ctx, shown.Worker, shown.Scope)
	if err != nil || ShownAs(d) != shown {
		return none, cmp.Or(err, errors.New("the change is no longer as it is shown; open the review again"))
	}
	return use(d)
}

// Load returns one scope of a worker's change.
func (rs *reviews) Load(ctx context.Context, id string, scope models.ReviewScope) (models.ReviewDiff, error) {
	return rs.keep(rs.Reviews.Load(ctx, id, scope))
}

// Mark returns the diff with its new flags, and without its lines.
func (rs *reviews) Mark(ctx context.Context, shown Shown, spots []models.Spot, read bool) (models.ReviewDiff, error) {
	return with(ctx, rs, shown, func(d models.ReviewDiff) (models.ReviewDiff, error) {
		d, err := rs.keep(rs.Reviews.Mark(ctx, d, spots, read))
		d.Files = slices.Clone(d.Files)
		for i := range d.Files {
			d.Files[i].Hunks = slices.Clone(d.Files[i].Hunks)
			for j := range d.Files[i].Hunks {
				d.Files[i].Hunks[j].Lines = nil
			}
		}
		return d, err
	})
}

// Text returns the lines of a file.
func (rs *reviews) Text(ctx context.Context, shown Shown, path string) ([]string, error) {
	return with(ctx, rs, shown, func(d models.ReviewDiff) ([]string, error) { return rs.Reviews.Text(ctx, d, path) })
}

type comments = []models.LineComment

// Comment saves a comment.
func (rs *reviews) Comment(ctx context.Context, shown Shown, c models.LineComment) (comments, error) {
	return with(ctx, rs, shown, func(d models.ReviewDiff) (comments, error) { return rs.Reviews.Comment(ctx, d, c) })
}

// Comments returns the comments as they are now.
func (rs *reviews) Comments(ctx context.Context, shown Shown) (comments, error) {
	return with(ctx, rs, shown, func(d models.ReviewDiff) (comments, error) { return rs.Reviews.Comments(ctx, d) })
}

// Send gives the agent all drafts.
func (rs *reviews) Send(ctx context.Context, shown Shown) (comments, error) {
	return with(ctx, rs, shown, func(d models.ReviewDiff) (comments, error) { return rs.Reviews.Send(ctx, d) })
}
