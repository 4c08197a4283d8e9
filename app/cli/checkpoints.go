package cli

import (
	"context"
	"fmt"
	"time"

	"github.com/spf13/cobra"

	"jig/engine"
	"jig/engine/sys/proc"
	"jig/engine/work"
	"jig/models"
	"jig/views/ui"
)

func checkpointsCommand() *cobra.Command {
	var asJSON bool
	cmd := newCommand("checkpoints NAME [--json]", "List the saved states of a worker's files, newest first", takes(1, 1),
		func(_ context.Context, e *engine.Engine, args []string) error {
			w, err := e.Fleet.Workers.FindSaved(args[0], work.AnyRepository)
			if err != nil {
				return err
			}
			all, err := e.Fleet.Workers.Checkpoints(w)
			switch {
			case err != nil:
				return err
			case asJSON:
				return printJSON(all)
			case len(all) == 0:
				say("%s has no checkpoints. Its next turn takes one.", w.Name)
				return nil
			}
			rows := table{{"ID", "TIME", "FILES", "CAUSE"}}
			for _, c := range all {
				rows.add(c.ID, c.Time.Local().Format(time.DateTime), c.Files, c.Cause)
			}
			rows.print("")
			return nil
		})
	cmd.Flags().BoolVar(&asJSON, "json", false, "print a JSON array")
	return cmd
}

func undoCommand() *cobra.Command {
	var to string
	var dryRun bool
	cmd := &cobra.Command{
		Use: "undo NAME [--to ID] [--dry-run]", Short: "Return a worker's files, index and branch to the start of its last turn", Args: takes(1, 1),
		Long: "Return a worker's files, index and branch to the start of its last turn, or to another checkpoint. " +
			"The present state is saved first, so an undo can be undone.",
	}
	cmd.RunE = withEngine(func(ctx context.Context, e *engine.Engine, args []string) error {
		if cmd.Flags().Changed("to") && to == "" {
			return usage("--to is empty; give it an id from `jig checkpoints`")
		}
		w, err := e.Fleet.Workers.FindSaved(args[0], work.ThisRepository)
		if err != nil {
			return err
		}
		u, err := either(dryRun, e.Fleet.Workers.PreviewUndo, e.Fleet.Workers.Undo)(ctx, w, to)
		if err == nil {
			printUndo(u, args[0], dryRun)
		}
		return err
	})
	cmd.Flags().StringVar(&to, "to", "", "the `ID` of the checkpoint to return to")
	cmd.Flags().BoolVar(&dryRun, "dry-run", false, "say what would change, and change nothing")
	return cmd
}

func printUndo(u models.Undo, name string, dryRun bool) {
	const mostListed = 40
	for _, warning := range u.Preview.Warnings {
		defer say("jig: warning: %s", warning)
	}
	target := u.To.ID + " (" + u.To.Cause + ", " + u.To.Time.Local().Format(time.DateTime) + ")"
	if u.Nothing() {
		printf("Nothing to change: %s is as it was at %s", name, target)
		say("`jig checkpoints %s` lists the others.", proc.Quote(name))
		return
	}
	printf("%s %s to %s", either(dryRun, "Would return", "Returned"), name, target)
	var rows table
	for _, commit := range u.Preview.Commits {
		rows.add("uncommit", fmt.Sprintf("%.7s %s", commit.Hash, commit.Subject))
	}
	for _, change := range u.Changes {
		rows.add(change.Verb, change.Path)
	}
	if len(rows) > mostListed && !dryRun {
		rows = append(rows[:mostListed:mostListed], []string{"and", ui.Count(len(rows)-mostListed, "other change")})
	}
	rows.print("  ")
	if !dryRun && u.From.ID != "" {
		say("`jig undo %s --to %s` takes this back.", proc.Quote(name), u.From.ID)
	}
}
