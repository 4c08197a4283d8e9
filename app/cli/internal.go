package cli

import (
	"context"
	"os"
	"os/signal"
	"runtime/debug"
	"syscall"

	"jig/engine/admin/demo"
	"jig/engine/daemon/hosting"
	"jig/engine/extend/poll"
	"jig/engine/guard/command"
	"jig/engine/work/person"
	"jig/engine/work/worker"

	"github.com/spf13/cobra"

	"jig/engine"
	"jig/models"
)

// internalCommands are how jig starts its own helpers. They are no part of what
// a release promises.
func internalCommands() []*cobra.Command {
	commands := []*cobra.Command{
		{Use: worker.WaiterCommand, Args: takes(1, 1), RunE: withEngine(func(ctx context.Context, e *engine.Engine, args []string) error {
			return e.Workers.Manager.RunWaiter(ctx, args[0])
		})},
		{Use: worker.WakeCommand, Args: takes(2, 2), RunE: withEngine(func(ctx context.Context, e *engine.Engine, args []string) error {
			return e.Workers.Manager.PrintLaunch(ctx, args[0], args[1] == "true", os.Stdin, os.Stdout)
		})},
		{Use: command.FilterCommand, Args: takes(1, 1), RunE: func(_ *cobra.Command, args []string) error {
			e, err := engine.Open()
			if err == nil {
				e.Calls.Filter(args[0] != "redact")
			}
			return failure(err)
		}},
		newCommand(worker.EnterCommand, "", takes(2, 2), func(ctx context.Context, e *engine.Engine, args []string) error {
			return e.Fleet.Workers.Enter(ctx, args[0], models.Place(args[1]), os.Stdin, os.Stdout)
		}),
		newCommand(hosting.Command, "", takes(0, 0), func(ctx context.Context, e *engine.Engine, _ []string) error {
			// A link that breaks must not end jig in the middle of a spawn or a removal.
			signal.Notify(make(chan os.Signal, 1), syscall.SIGPIPE)
			return e.Hosting.Serve(ctx, os.Stdin, os.Stdout)
		}),
		{Use: demo.AgentCommand, Args: takes(1, 1), RunE: interruptible(func(ctx context.Context, args []string) error {
			return demo.PlayAgent(ctx, args[0])
		})},
	}
	for _, c := range commands {
		c.Hidden, c.DisableFlagParsing = true, true
	}
	return commands
}

// exitNotRun is what a shell gives for a command that it could not run.
const exitNotRun = 126

func runForAgent(agent, line string) error {
	debug.SetGCPercent(400) // so that a short command ends before the first collection
	e, err := engine.Open()
	if err != nil {
		return exitError{exitNotRun, err}
	}
	code, err := e.Calls.Run(context.Background(), agent, line)
	if err != nil {
		return exitError{exitNotRun, err}
	}
	return exited(code)
}

// exited ends jig with another program's exit code.
func exited(code int) error {
	if code == 0 {
		return nil
	}
	return exitError{code: code}
}

// watchHelpers are the hidden commands that poll and deliver.
func watchHelpers() []*cobra.Command {
	return []*cobra.Command{
		{Use: poll.Command, Aliases: []string{person.AgentPoll}, Hidden: true, Args: takes(1, 1), RunE: withEngine(func(ctx context.Context, e *engine.Engine, args []string) error {
			return e.Poller.Poll(ctx, args[0])
		})},
		{Use: poll.TellCommand, Hidden: true, DisableFlagParsing: true, Args: takes(1, 1), RunE: withEngine(func(_ context.Context, e *engine.Engine, args []string) error {
			later, err := e.Poller.Deliver(args[0])
			if later {
				return exited(poll.ExitNotNow)
			}
			return err
		})},
	}
}
