// Package retention keeps the state folder within its bounds. Unasked, it deletes
// only what has expired or holds no work. The rest is a surplus, for a person to delete.
package retention

import (
	"context"
	"errors"
	"os"
	"path/filepath"
	"time"

	"jig/engine/guard/mask"
	"jig/engine/guard/permit"
	"jig/engine/guard/record"
	"jig/engine/guard/sandbox"
	"jig/engine/guard/spill"
	"jig/engine/sys/store"
	"jig/engine/work"
	"jig/engine/work/checkpoint"
	"jig/engine/work/worker"
)

// Pruner applies the retentions in the user's config.
type Pruner struct {
	Dirs     store.Dirs
	Settings *work.Settings
	Manager  *worker.Manager
}

// patience is the longest that pruning may hold up an agent.
const patience = 5 * time.Second

// marker is an empty file, whose time says when the retentions were last applied.
func (p Pruner) marker() string { return filepath.Join(p.Dirs.State, "tidied") }

// Prune applies the retentions.
func (p Pruner) Prune(ctx context.Context) error {
	now := time.Now()
	_ = os.WriteFile(p.marker(), nil, 0o600) // first, so that hooks which end together do not all prune
	err := errors.Join(permit.Prune(p.Dirs, now), mask.Prune(p.Dirs, now), mask.Forget(p.Dirs, now), sandbox.Prune(p.Dirs.Sandbox(), now))
	err = errors.Join(err, worker.Prune(ctx, p.Dirs, now))
	cfg := p.Settings.Of("")
	known := len(cfg.Problems) == 0 // the default stands in for a broken value, and may be the smaller
	believed, then := readClock(p.Dirs, now)
	if known {
		doubted := int(now.Sub(believed).Hours() / 24)
		err = errors.Join(err, record.Prune(p.Dirs, now, cfg.Records.RetentionDays+doubted), spill.Prune(p.Dirs, now, cfg.Spill.RetentionDays))
		err = errors.Join(err, p.expireQuarantine(ctx, cfg, then))
	}
	// Checkpoints come last, since they can use up all of a hook's patience.
	err = errors.Join(err, p.Manager.Trees.Prune(ctx, then), checkpoint.Prune(ctx, p.Dirs, p.Manager.Git, then))
	if known {
		err = errors.Join(err, p.tell(ctx, cfg))
	}
	return err
}

// PruneIfDue stands in for the daemon's daily pruning, for those who use only
// hooks or the MCP proxy. What is cut short goes on tomorrow.
func (p Pruner) PruneIfDue(ctx context.Context) {
	if last, err := os.Stat(p.marker()); err == nil && time.Since(last.ModTime()).Abs() < 24*time.Hour {
		return
	}
	ctx, cancel := context.WithTimeout(ctx, patience)
	defer cancel()
	go func() {
		defer cancel()
		_ = p.Prune(ctx)
	}()
	<-ctx.Done()
}
