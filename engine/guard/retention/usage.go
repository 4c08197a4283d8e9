package retention

import (
	"context"
	"sync"

	"jig/config"
	"jig/engine/guard/sandbox"
	"jig/engine/sys/store"
	"jig/engine/work/checkpoint"
	"jig/engine/work/worker"
)

// Kind is a part of the state folder that has a bound.
type Kind string

// The kinds.
const (
	Events      Kind = "events"
	Checkpoints Kind = "checkpoints"
	Rescue      Kind = "rescue"
	Quarantine  Kind = "quarantine"
)

// Usage is what one kind takes, in bytes.
type Usage struct {
	Kind  Kind  `json:"kind"`
	Bytes int64 `json:"bytes"`
	// Partial is set if time ran out, so that it may take more than Bytes.
	Partial bool  `json:"partial"`
	Bound   int64 `json:"bound"`
	// PerWorker is set if Bound is for each worker, and not for the total.
	PerWorker bool `json:"perWorker"`
	// Short is set if room is short, and only a person can make more.
	Short bool `json:"short"`
}

// Amount words what it takes, beside its bound.
func (u Usage) Amount() string {
	text := store.Size(u.Bytes)
	if u.Partial {
		text = "at least " + text
	}
	if u.PerWorker {
		return text + "; a worker's log is trimmed past " + store.Size(u.Bound)
	}
	return text + " of " + store.Size(u.Bound)
}

// Fix says how to make room.
func (u Usage) Fix() string { return "run `jig prune`, or raise " + string(u.Kind) + ".total_mb" }

func (u Usage) String() string {
	if u.Short {
		return string(u.Kind) + ": " + u.Amount() + "; " + u.Fix()
	}
	return string(u.Kind) + ": " + u.Amount()
}

func megabytes(n int) int64 { return int64(n) << 20 }

// Measure only reads. What it has not counted when ctx ends is Partial.
func Measure(ctx context.Context, dirs store.Dirs, cfg config.Config) []Usage {
	all := []Usage{
		{Kind: Events, Bound: worker.MaxLog, PerWorker: true},
		{Kind: Checkpoints, Bound: megabytes(cfg.Checkpoints.TotalMB)},
		{Kind: Rescue, Bound: megabytes(cfg.Rescue.TotalMB)},
		{Kind: Quarantine, Bound: megabytes(cfg.Quarantine.TotalMB)},
	}
	var counting sync.WaitGroup
	for i := range all {
		u := &all[i]
		counting.Go(func() {
			switch u.Kind {
			case Events:
				for _, f := range worker.Folders(dirs) {
					u.Bytes += f.LogSize()
				}
			case Checkpoints:
				u.Bytes = store.DiskUsage(ctx, dirs.Checkpoints())
				u.Short = u.Bytes > checkpoint.SoftLimit(cfg.Checkpoints)
			case Rescue:
				u.Bytes = store.DiskUsage(ctx, dirs.Rescue())
				u.Short = u.Bytes > u.Bound
			case Quarantine:
				for _, q := range sandbox.Quarantine(ctx, dirs.Sandbox()) {
					u.Bytes += q.Size
				}
				u.Short = u.Bytes > u.Bound
			}
			u.Partial = ctx.Err() != nil
		})
	}
	counting.Wait()
	return all
}
