package cli

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"os"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"jig/engine"
	"jig/engine/sys/proc"
	"jig/engine/work"
	"jig/engine/work/worker"
	"jig/models"
	"jig/views/ui"
)

// onWorker is a command whose first argument is NAME or REPO/NAME.
func onWorker(use, short string, reach work.Reach, run func(context.Context, *engine.Engine, models.Worker, []string) error) *cobra.Command {
	return newCommand(use, short, takes(1, 1), func(ctx context.Context, e *engine.Engine, args []string) error {
		w, err := e.Fleet.Workers.Find(args[0], reach)
		if err != nil {
			return err
		}
		return run(ctx, e, w, args)
	})
}

func attachCommand() *cobra.Command {
	return onWorker("attach NAME", "Use a worker's terminal", work.AnyRepository,
		func(ctx context.Context, e *engine.Engine, w models.Worker, _ []string) error {
			return e.Fleet.Workers.Enter(ctx, w.ID, models.InTerminal, os.Stdin, os.Stdout)
		})
}

func pathCommand() *cobra.Command {
	return onWorker("path NAME", "Print a worker's worktree", work.AnyRepository,
		func(_ context.Context, e *engine.Engine, w models.Worker, _ []string) error {
			if w.Host != "" { // as scp and rsync write it
				printf("%s", w.Worktree)
				return nil
			}
			path, err := e.Workers.Path(w.ID)
			if err == nil {
				_, err = fmt.Println(path) // not cleaned, since it is for `cd`
			}
			return err
		})
}

func execCommand() *cobra.Command {
	cmd := onWorker("exec NAME [-- COMMAND...]", "Run a command, or your shell, in a worker's worktree", work.AnyRepository,
		func(ctx context.Context, e *engine.Engine, w models.Worker, args []string) error {
			argv := afterDashes(args[1:])
			if len(argv) == 0 && !interactive() {
				return usage("there is no command, and no terminal for a shell; run `jig exec %s -- COMMAND`", proc.Quote(args[0]))
			}
			if w.Host != "" {
				return onHost(ctx, e, w, []string{"exec"}, append([]string{"--"}, argv...))
			}
			return e.Workers.Exec(w.ID, argv)
		})
	cmd.Args = takes(1, -1)
	cmd.Flags().SetInterspersed(false) // the flags after the name are the command's
	return cmd
}

func afterDashes(words []string) []string {
	if len(words) > 0 && words[0] == "--" {
		return words[1:]
	}
	return words
}

func sendCommand() *cobra.Command {
	all := selector{flag: "all"}
	cmd := newCommand("send NAME|--all [TEXT...]", "Give a worker a message, from the arguments or stdin",
		func(cmd *cobra.Command, args []string) error {
			return cmp.Or(all.checkGlobal(), takes(either(all.on, 0, 1), -1)(cmd, args))
		},
		func(ctx context.Context, e *engine.Engine, args []string) error {
			var targets []target
			if !all.on {
				if targets, args = named(e, args[:1], work.AnyRepository), afterDashes(args[1:]); targets[0].err != nil {
					return targets[0].err
				}
			}
			text, err := readMessage(args)
			if err != nil {
				return err
			}
			if all.on {
				targets = withoutPrograms(all.targets(e, "No worker is running.", func(w models.Worker) bool { return w.AgentState.Live() }))
			}
			return actOn(ctx, targets, models.AtOnce, func(t target) error {
				return report(e.Fleet.Workers.Send(ctx, t.ID, text), "Sent to %s", t.shown)
			})
		})
	all.addTo(cmd, "send it to every running agent of this repository")
	cmd.Flags().SetInterspersed(false) // a message may hold anything that looks like a flag
	return cmd
}

// withoutPrograms leaves out the workers that run no agent: a shell would run a message as a command.
func withoutPrograms(targets []target) []target {
	return slices.DeleteFunc(targets, func(t target) bool {
		program := t.IsPlainProgram()
		if program {
			say("Left out %s, which runs no agent; `jig send %s` types into it.", t.shown, proc.Quote(t.called))
		}
		return program
	})
}

func readMessage(words []string) (string, error) {
	text := strings.Join(words, " ")
	if text == "" && interactive() {
		return "", usage("there is no message; put it at the end of the command, or pipe it in")
	}
	if len(words) == 0 || text == "-" {
		data, err := io.ReadAll(io.LimitReader(os.Stdin, worker.MaxText+2))
		if err != nil {
			return "", err
		}
		text = strings.TrimSuffix(string(data), "\n")
	}
	return text, worker.CheckMessage(text)
}

func killCommand() *cobra.Command {
	return newCommand("kill NAME...", "Stop workers' agents, and keep their work", takes(1, -1),
		func(ctx context.Context, e *engine.Engine, args []string) error {
			return actOn(ctx, named(e, args, work.ThisRepository), models.AtOnce, func(t target) error {
				return report(e.Fleet.Workers.Kill(ctx, t.ID), "Stopped %s", t.shown)
			})
		})
}

func resumeCommand() *cobra.Command {
	all := selector{flag: "all"}
	cmd := newCommand("resume NAME...|--all", "Start workers again, each in its last agent session", all.orNames,
		func(ctx context.Context, e *engine.Engine, args []string) error {
			if !all.on {
				return actOn(ctx, named(e, args, work.AnyRepository), models.AtOnce, func(t target) error {
					return report(e.Fleet.Workers.Resume(ctx, t.ID), "Resumed %s", t.shown)
				})
			}
			targets := all.targets(e, "No worker was cut off. `jig resume NAME` starts one that was stopped.", func(w models.Worker) bool { return w.CutOff != "" })
			if len(targets) > 0 {
				say("Resuming %s…", ui.Count(len(targets), "worker"))
			}
			return actOn(ctx, targets, models.AtOnce, func(t target) error {
				return report(e.Fleet.Workers.Revive(ctx, t.ID), "Resumed %s%s", t.shown, either(t.CutOff == models.CutMidTurn, ", and told it to go on", ""))
			})
		})
	all.addTo(cmd, "resume those of this repository that a reboot or crash cut off, and tell those in mid-turn to go on")
	return cmd
}

func rmCommand() *cobra.Command {
	var force bool
	merged := selector{flag: "merged"}
	cmd := newCommand("rm [--force] NAME...|--merged", "Remove workers, unless that would lose work", merged.orNames,
		func(ctx context.Context, e *engine.Engine, args []string) error {
			targets := named(e, args, work.ThisRepository)
			if merged.on {
				targets = merged.targets(e, "No worker has merged.", func(w models.Worker) bool { return e.Fleet.Workers.Merged(ctx, w.ID) })
			}
			// One at a time, since each of two branches may be all that keeps the other's commits.
			return actOn(ctx, targets, 1, func(t target) error {
				if merged.on {
					if err := e.Fleet.Workers.CheckAtRest(ctx, t.ID); err != nil {
						return err
					}
				}
				return remove(ctx, e, t, force)
			})
		})
	cmd.Flags().BoolVarP(&force, "force", "f", false, "remove it all the same; its unsaved work is kept for 30 days")
	merged.addTo(cmd, "remove those of this repository whose work has merged")
	return cmd
}

func remove(ctx context.Context, e *engine.Engine, t target, force bool) error {
	removal, err := e.Fleet.Workers.Remove(ctx, t.ID, force)
	if err != nil {
		return err
	}
	printf("Removed %s", t.shown)
	if len(removal.Saved) > 0 {
		say("Kept for 30 days, for `jig restore %s`:\n  %s", proc.Quote(either(t.Host == "", t.called, models.OnHost(t.Host, t.Name))), strings.Join(removal.Saved, "\n  "))
	}
	if removal.Task != "" {
		say("It never started, so it cannot be restored. Its task was:\n%s", removal.Task)
	}
	for _, name := range removal.Stranded {
		say("%s was queued after it, and its work has not merged. `jig resume %s` starts without that work, and `jig rm %[2]s` drops the task.", name, proc.Quote(name))
	}
	if len(removal.Dropped) > 0 {
		say("Deleted with no copy, since tools make them again: %s", removal.DroppedText())
	}
	return nil
}

func restoreCommand() *cobra.Command {
	var older uint16
	cmd := newCommand("restore [--older N] NAME", "Bring back a removed worker with its files", takes(1, 1),
		func(ctx context.Context, e *engine.Engine, args []string) error {
			w, err := e.Fleet.Workers.Restore(ctx, args[0], int(older))
			if err == nil {
				defer say("`jig resume %s` starts it.", proc.Quote(args[0]))
			}
			return report(err, "Restored %s in %s", w.Name, w.Worktree)
		})
	cmd.Flags().Uint16Var(&older, "older", 0, "of several removals under this name, go `N` back from the last")
	return cmd
}
