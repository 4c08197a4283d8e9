package retention

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"time"

	"jig/config"
	"jig/engine/guard/sandbox"
	"jig/engine/sys/fspath"
	"jig/engine/sys/store"
	"jig/engine/work/checkpoint"
	"jig/engine/work/worker"
	"jig/models"
)

// quarantineLife is how long a quarantined file is kept however little room there is.
const quarantineLife = 30 * 24 * time.Hour

// Item is something that may hold work, and whose deletion would make room.
type Item struct {
	Kind Kind
	What string
	// Time is when it was saved. It is zero for a group, as Bytes is if that cannot be known.
	Time  time.Time
	Bytes int64
	// Delete deletes no more than What says, however late it is called.
	Delete func(context.Context) error
}

// Surplus lists what must go, oldest first, for each kind to fit its bound. It deletes nothing.
func (p Pruner) Surplus(ctx context.Context) ([]Item, error) {
	cfg := p.Settings.Of("")
	if len(cfg.Problems) > 0 {
		return nil, fmt.Errorf("the bounds are unknown while the config has a mistake: %s", cfg.Problems[0])
	}
	checkpoints, err := p.checkpointSurplus(ctx, cfg)
	rescues, unlisted := p.rescueSurplus(ctx, cfg)
	all := slices.Concat(checkpoints, rescues, p.quarantineSurplus(ctx, cfg))
	return all, errors.Join(err, unlisted, ctx.Err())
}

// beyond returns the first items, as few as leave the rest within room. One that is
// too large by itself is always among them, and pushes out no other.
func beyond(room int64, oldestFirst []Item) (surplus []Item) {
	left := room
	for _, item := range slices.Backward(oldestFirst) {
		if item.Bytes <= room {
			left -= item.Bytes
		}
		if item.Bytes > room || left < 0 {
			surplus = append(surplus, item)
		}
	}
	slices.Reverse(surplus)
	return surplus
}

func (p Pruner) checkpointSurplus(ctx context.Context, cfg config.Config) (items []Item, err error) {
	s, err := checkpoint.FindSurplus(ctx, p.Dirs, p.Manager.Git, cfg.Checkpoints, time.Now())
	if n, size := s.LargeFiles(); n > 0 {
		items = append(items, Item{Kind: Checkpoints, What: fmt.Sprintf("old copies of files over 1 MiB (%d)", n), Bytes: size, Delete: s.DeleteLargeFiles})
	}
	if s.Old() > 0 {
		what := fmt.Sprintf("those over a day old (%d), oldest first, until the rest fit", s.Old())
		items = append(items, Item{Kind: Checkpoints, What: what, Delete: s.DeleteOld})
	}
	return items, err
}

func (p Pruner) rescueSurplus(ctx context.Context, cfg config.Config) ([]Item, error) {
	rescues, err := p.Manager.Trees.Rescues()
	var items []Item
	for _, r := range slices.Backward(rescues) {
		items = append(items, Item{
			Kind: Rescue, What: r.Tree.Repo.Name + "/" + r.Name, Time: r.Removed, Bytes: store.DiskUsage(ctx, r.Dir),
			Delete: func(ctx context.Context) error { return p.Manager.Trees.DeleteRescue(ctx, r, time.Now()) },
		})
	}
	return beyond(megabytes(cfg.Rescue.TotalMB), items), err
}

func (p Pruner) quarantineSurplus(ctx context.Context, cfg config.Config) []Item {
	var items []Item
	for _, q := range sandbox.Quarantine(ctx, p.Dirs.Sandbox()) {
		items = append(items, Item{Kind: Quarantine, What: q.String(), Time: q.Time, Bytes: q.Size, Delete: func(context.Context) error { return q.Delete() }})
	}
	return beyond(megabytes(cfg.Quarantine.TotalMB), items)
}

// expireQuarantine deletes only what is both past the bound and older than quarantineLife.
func (p Pruner) expireQuarantine(ctx context.Context, cfg config.Config, now time.Time) (err error) {
	for _, item := range p.quarantineSurplus(ctx, cfg) {
		if now.Sub(item.Time) > quarantineLife {
			err = errors.Join(err, item.Delete(ctx))
		}
	}
	return err
}

// tell says once that a kind is short of room, and again only after it has had room.
// It uses the row of the worker that was active last, which needs no daemon.
func (p Pruner) tell(ctx context.Context, cfg config.Config) (err error) {
	for _, u := range Measure(ctx, p.Dirs, cfg) {
		told := filepath.Join(p.Dirs.State, "short-of-room."+string(u.Kind))
		switch {
		case !u.Short && !u.Partial:
			_ = os.Remove(told) // mostly there is none
		case u.Short && !fspath.Exists(told):
			if f := worker.LastActive(p.Dirs); f != "" && f.Append(models.Event{Type: models.EventNotice, Text: "jig is short of room for " + u.String()}) == nil {
				err = errors.Join(err, os.WriteFile(told, nil, 0o600))
			}
		}
	}
	return err
}
