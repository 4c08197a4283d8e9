package engine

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
	"jig/engine/work/checkpoint"
)

// tidyPatience is the longest that tidying may hold up an agent.
const tidyPatience = 5 * time.Second

// tidied is an empty file, whose time says when the retentions were last applied.
func (e *Engine) tidied() string { return filepath.Join(e.dirs.State, "tidied") }

// Tidy applies the retentions.
func (e *Engine) Tidy(ctx context.Context) error {
	now := time.Now()
	_ = os.WriteFile(e.tidied(), nil, 0o600) // first, so that hooks which end together do not all tidy
	err := errors.Join(permit.Prune(e.dirs, now), mask.Prune(e.dirs, now), mask.Forget(e.dirs, now), sandbox.Prune(e.dirs.Sandbox(), now))
	// The default stands in for a broken value, and may be the shorter.
	if cfg := e.configOf(""); len(cfg.Problems) == 0 {
		err = errors.Join(err, record.Prune(e.dirs, now, cfg.Records.RetentionDays), spill.Prune(e.dirs, now, cfg.Spill.RetentionDays),
			checkpoint.Prune(ctx, e.dirs, e.workers.Git, cfg.Checkpoints, now))
	}
	return errors.Join(err, e.workers.Trees.Prune(ctx, now))
}

// tidyIfDue stands in for the host's daily tidying, for those who use only
// hooks or the MCP proxy. What is cut short goes on tomorrow.
func (e *Engine) tidyIfDue(ctx context.Context) {
	if last, err := os.Stat(e.tidied()); err == nil && time.Since(last.ModTime()).Abs() < 24*time.Hour && !checkpoint.Crowded(e.dirs) {
		return
	}
	ctx, cancel := context.WithTimeout(ctx, tidyPatience)
	defer cancel()
	go func() {
		defer cancel()
		_ = e.Tidy(ctx)
	}()
	<-ctx.Done()
}
