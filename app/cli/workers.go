package cli

import (
	"context"
	"io"
	"os"
	"strings"

	"github.com/spf13/cobra"

	"jig/engine"
	"jig/engine/sys/proc"
	"jig/engine/work"
	"jig/engine/work/worker"
	"jig/models"
)

// onWorker is a command whose first argument is NAME or REPO/NAME.
func onWorker(use, short string, reach work.Reach, run func(context.Context, *engine.Engine, models.Worker, []string) error) *cobra.Command {
	return newCommand(use, short, takes(1, 1), func(ctx context.Context, e *engine.Engine, args []string) error {
		w, err := e.Workers.Find(args[0], reach)
		if err != nil {
			return err
		}
		return run(ctx, e, w, args)
	})
}

func attachCommand() *cobra.Command {
	return onWorker("attach NAME", "Use a worker's terminal", work.AnyRepository,
		func(ctx context.Context, e *engine.Engine, w models.Worker, _ []string) error {
			return e.Workers.Attach(ctx, w.ID, os.Stdin, os.Stdout)
		})
}

func sendCommand() *cobra.Command {
	cmd := onWorker("send NAME [TEXT...]", "Give a worker a message, from the arguments or stdin", work.AnyRepository,
		func(ctx context.Context, e *engine.Engine, w models.Worker, args []string) error {
			words := args[1:]
			if len(words) > 0 && words[0] == "--" {
				words = words[1:]
			}
			text := strings.Join(words, " ")
			if text == "" && interactive() {
				return usage("there is no message; put it after the name, or pipe it in")
			}
			if len(words) == 0 || text == "-" {
				data, err := io.ReadAll(io.LimitReader(os.Stdin, worker.MaxText+2))
				if err != nil {
					return err
				}
				text = strings.TrimSuffix(string(data), "\n")
			}
			return report(e.Workers.Send(ctx, w.ID, text), "Sent to %s", w.Name)
		})
	cmd.Args = takes(1, -1)
	cmd.Flags().SetInterspersed(false) // a message may hold anything that looks like a flag
	return cmd
}

func killCommand() *cobra.Command {
	return onWorker("kill NAME", "Stop a worker's agent, and keep its work", work.ThisRepository,
		func(ctx context.Context, e *engine.Engine, w models.Worker, _ []string) error {
			return report(e.Workers.Kill(ctx, w.ID), "Stopped %s", w.Name)
		})
}

func resumeCommand() *cobra.Command {
	return onWorker("resume NAME", "Start a worker again, in its last agent session", work.AnyRepository,
		func(ctx context.Context, e *engine.Engine, w models.Worker, _ []string) error {
			return report(e.Workers.Resume(ctx, w.ID), "Resumed %s", w.Name)
		})
}

func rmCommand() *cobra.Command {
	var force bool
	cmd := onWorker("rm [--force] NAME", "Remove a worker, unless that would lose work", work.ThisRepository,
		func(ctx context.Context, e *engine.Engine, w models.Worker, args []string) error {
			removal, err := e.Workers.Remove(ctx, w.ID, force)
			if err != nil {
				return err
			}
			printf("Removed %s", w.Name)
			if len(removal.Saved) > 0 {
				say("Kept for 30 days, for `jig restore %s`:\n  %s", proc.Quote(args[0]), strings.Join(removal.Saved, "\n  "))
			}
			if len(removal.Dropped) > 0 {
				say("Deleted with no copy, since tools make them again: %s", removal.DroppedText())
			}
			return nil
		})
	cmd.Flags().BoolVarP(&force, "force", "f", false, "remove it all the same; its unsaved work is kept for 30 days")
	return cmd
}

func restoreCommand() *cobra.Command {
	var older uint16
	cmd := newCommand("restore [--older N] NAME", "Bring back a removed worker with its files", takes(1, 1),
		func(ctx context.Context, e *engine.Engine, args []string) error {
			w, err := e.Workers.Restore(ctx, args[0], int(older))
			if err == nil {
				defer say("`jig resume %s` starts it.", proc.Quote(args[0]))
			}
			return report(err, "Restored %s in %s", w.Name, w.Worktree)
		})
	cmd.Flags().Uint16Var(&older, "older", 0, "of several removals under this name, go `N` back from the last")
	return cmd
}
