package hosts

import (
	"context"
	"errors"
	"fmt"
	"io"
	"math"
	"slices"
	"strings"

	"jig/engine/daemon/hosting"
	"jig/engine/sys/link"
	"jig/engine/sys/store"
	"jig/engine/work"
	"jig/models"
)

// Reviews is the engine's part of that name, for the workers of every machine. Marks and comments stay with the worker.
type Reviews struct {
	*work.Reviews
	Hosts *Hosts
}

func shownAt(d models.ReviewDiff) (host string, shown hosting.Shown) {
	host, d.Worker = models.SplitHost(d.Worker)
	return host, hosting.ShownAs(d)
}

// Load returns one scope of a worker's change.
func (rs *Reviews) Load(ctx context.Context, id string, scope models.ReviewScope) (models.ReviewDiff, error) {
	host, own := models.SplitHost(id)
	if host == "" {
		return rs.Reviews.Load(ctx, id, scope)
	}
	d, err := ask[models.ReviewDiff](ctx, rs.Hosts, host, "Reviews.Load", own, scope)
	d.Worker = id
	if slices.ContainsFunc(d.Files, func(file models.FileDiff) bool { return slices.ContainsFunc(file.Hunks, malformed) }) {
		return models.ReviewDiff{}, fmt.Errorf("%s sent a change that git cannot have made", host)
	}
	return d, err
}

// malformed reports whether a hunk breaks a promise of its type, on which the screen relies.
func malformed(h models.Hunk) bool {
	unsigned := func(line string) bool { return strings.IndexAny(line, ` +-\`) != 0 }
	return len(h.Lines) == 0 || slices.ContainsFunc(h.Lines, unsigned) || h.Lines[0][0] == '\\' ||
		min(h.OldStart-1, h.NewStart-1, h.OldCount, h.NewCount) < 0 || max(h.OldStart, h.NewStart, h.OldCount, h.NewCount) > math.MaxInt32
}

// Mark marks files or hunks as read, or as unread.
func (rs *Reviews) Mark(ctx context.Context, d models.ReviewDiff, spots []models.Spot, read bool) (models.ReviewDiff, error) {
	host, shown := shownAt(d)
	if host == "" {
		return rs.Reviews.Mark(ctx, d, spots, read)
	}
	marked, err := ask[models.ReviewDiff](ctx, rs.Hosts, host, "Reviews.Mark", shown, spots, read)
	if err != nil {
		return d, err
	}
	if !slices.EqualFunc(d.Files, marked.Files, func(a, b models.FileDiff) bool { return len(a.Hunks) == len(b.Hunks) }) {
		return d, errors.New("the change is no longer as it is shown; open the review again")
	}
	d.Change, d.Comments, d.Files = marked.Change, marked.Comments, slices.Clone(d.Files)
	for i, file := range marked.Files {
		d.Files[i].Read, d.Files[i].Hunks = file.Read, slices.Clone(d.Files[i].Hunks)
		for j, hunk := range file.Hunks {
			d.Files[i].Hunks[j].Read = hunk.Read
		}
	}
	return d, nil
}

// comments makes a call that returns all comments. If it fails, they stay as they are shown.
func (rs *Reviews) comments(ctx context.Context, host string, d models.ReviewDiff, method string, args ...any) ([]models.LineComment, error) {
	all, err := ask[[]models.LineComment](ctx, rs.Hosts, host, method, args...)
	if err != nil && all == nil {
		all = d.Comments
	}
	return all, err
}

// Text returns the lines of a file on the new side of a review.
func (rs *Reviews) Text(ctx context.Context, d models.ReviewDiff, path string) ([]string, error) {
	if host, shown := shownAt(d); host != "" {
		return ask[[]string](ctx, rs.Hosts, host, "Reviews.Text", shown, path)
	}
	return rs.Reviews.Text(ctx, d, path)
}

// Comment saves, changes or deletes a comment.
func (rs *Reviews) Comment(ctx context.Context, d models.ReviewDiff, c models.LineComment) ([]models.LineComment, error) {
	if host, shown := shownAt(d); host != "" {
		return rs.comments(ctx, host, d, "Reviews.Comment", shown, c)
	}
	return rs.Reviews.Comment(ctx, d, c)
}

// Comments returns the comments as they are now.
func (rs *Reviews) Comments(ctx context.Context, d models.ReviewDiff) ([]models.LineComment, error) {
	if host, shown := shownAt(d); host != "" {
		return rs.comments(ctx, host, d, "Reviews.Comments", shown)
	}
	return rs.Reviews.Comments(ctx, d)
}

// Send gives the agent all drafts.
func (rs *Reviews) Send(ctx context.Context, d models.ReviewDiff) ([]models.LineComment, error) {
	if host, shown := shownAt(d); host != "" {
		return rs.comments(ctx, host, d, "Reviews.Send", shown)
	}
	return rs.Reviews.Send(ctx, d)
}

// Preview returns a worker's commits, and the start of its diff.
func (rs *Reviews) Preview(ctx context.Context, id string) (models.Preview, error) {
	if host, own := models.SplitHost(id); host != "" {
		return ask[models.Preview](ctx, rs.Hosts, host, "Reviews.Preview", own)
	}
	return rs.Reviews.Preview(ctx, id)
}

// Patch writes one scope of a worker's change as a patch.
func (rs *Reviews) Patch(ctx context.Context, id string, scope models.ReviewScope, binary bool, out io.Writer) (warnings []string, err error) {
	if host, own := models.SplitHost(id); host != "" {
		return ask[[]string](ctx, rs.Hosts, host, "Reviews.Patch", own, scope, binary, link.Output{Writer: bound(out, mostPatch)})
	}
	return rs.Reviews.Patch(ctx, id, scope, binary, out)
}

// Follow has a worker's daemon look at its files whenever they change, until ctx ends.
func (rs *Reviews) Follow(ctx context.Context, id string) {
	host, own := models.SplitHost(id)
	if host == "" {
		rs.Reviews.Follow(ctx, id)
	}
	for ; host != "" && ctx.Err() == nil; sleep(ctx, rereadEvery, nil) {
		_ = rs.Hosts.Call(ctx, host, "Reviews.Follow", nil, own) // its row says when the link is down
	}
}

const mostPatch = 256 << 20

// bound returns a writer that fails once more than limit bytes have been written to it.
func bound(to io.Writer, limit int64) io.Writer { return &bounded{to, limit, limit} }

type bounded struct {
	to          io.Writer
	limit, left int64
}

func (b *bounded) Write(data []byte) (int, error) {
	if b.left -= int64(len(data)); b.left < 0 {
		return 0, fmt.Errorf("it sent over %s; log in there for the whole", store.Size(b.limit))
	}
	return b.to.Write(data)
}
