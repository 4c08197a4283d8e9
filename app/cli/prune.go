package cli

import (
	"context"
	"errors"
	"fmt"

	"github.com/spf13/cobra"

	"jig/engine"
	"jig/engine/guard/retention"
	"jig/engine/sys/store"
	"jig/views/ui"
)

func pruneCommand() *cobra.Command {
	var yes, dryRun bool
	cmd := newCommand("prune", "Make room by deleting old saved work, after asking", takes(0, 0), func(ctx context.Context, e *engine.Engine, _ []string) error {
		items, err := e.Admin.Surplus(ctx)
		if err != nil {
			return err
		}
		if len(items) == 0 {
			say("Nothing to delete. `jig status` shows what jig keeps.")
			sayStillShort(ctx, e)
			return nil
		}
		for _, item := range items {
			entry(string(item.Kind), describeSurplus(item))
		}
		switch {
		case dryRun:
			return nil
		case !yes && !interactive():
			return errors.New("nothing was deleted; run this in a terminal, or add --yes")
		case !yes && !confirmed(ctx, "These may hold work.\nDelete them for good? [y/N] "):
			return errors.New("nothing was deleted")
		}
		for _, item := range items {
			err = errors.Join(err, item.Delete(ctx))
		}
		if err = report(err, "Deleted."); err == nil {
			sayStillShort(ctx, e)
		}
		return err
	})
	cmd.Long = "List the oldest checkpoints, rescues and quarantined files that do not fit their bounds, and delete them if you agree."
	cmd.Flags().BoolVarP(&yes, "yes", "y", false, "do not ask")
	cmd.Flags().BoolVar(&dryRun, "dry-run", false, "only list them")
	return cmd
}

// sayStillShort explains why the status goes on asking for a prune.
func sayStillShort(ctx context.Context, e *engine.Engine) {
	for _, u := range retention.Measure(ctx, e.Dirs, e.Settings.Of("")) {
		switch {
		case u.Short && u.Kind == retention.Checkpoints:
			say("Checkpoints still take %s. Those of the last day stay, so prune again tomorrow, or raise checkpoints.total_mb.", u.Amount())
		case u.Short && u.Kind == retention.Rescue:
			say("Rescues still take %s. Look in %s for any that jig cannot read, or raise rescue.total_mb.", u.Amount(), abbreviate(e.Dirs.Rescue()))
		}
	}
}

func describeSurplus(item retention.Item) string {
	text := ui.Clean(item.What)
	if !item.Time.IsZero() {
		text += item.Time.Local().Format(", from 2006-01-02 15:04")
	}
	if item.Bytes > 0 {
		text = fmt.Sprintf("%s: %s", text, store.Size(item.Bytes))
	}
	return text
}
