package cli

import (
	"cmp"
	"context"

	"github.com/spf13/cobra"

	"jig/engine"
)

// internalCommands are how jig starts its own helpers. They are no part of what
// a release promises.
func internalCommands() []*cobra.Command {
	commands := []*cobra.Command{
		{Use: engine.KeeperCommand, Args: takes(2, 2), RunE: func(_ *cobra.Command, args []string) error {
			code, err := engine.Keep(args[0], args[1])
			return cmp.Or(failure(err), exited(code))
		}},
		{Use: engine.FilterCommand, Args: takes(1, 1), RunE: func(_ *cobra.Command, args []string) error {
			e, err := engine.Open()
			if err == nil {
				e.Filter(args[0] != "redact")
			}
			return failure(err)
		}},
		{Use: engine.TerminalCommand, RunE: func(_ *cobra.Command, args []string) error { return failure(engine.HoldTerminal(args)) }},
		{Use: engine.DemoAgentCommand, Args: takes(1, 1), RunE: interruptible(func(ctx context.Context, args []string) error {
			return engine.PlayDemoAgent(ctx, args[0])
		})},
	}
	for _, command := range commands {
		command.Hidden, command.DisableFlagParsing = true, true
	}
	return commands
}

// exitNotRun is what a shell gives for a command that it could not run.
const exitNotRun = 126

func runForAgent(agent, line string) error {
	e, err := engine.Open()
	if err != nil {
		return exitError{exitNotRun, err}
	}
	code, err := e.RunForAgent(context.Background(), agent, line)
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
		{Use: engine.PollCommand, Hidden: true, Args: takes(1, 1), RunE: withEngine(func(ctx context.Context, e *engine.Engine, args []string) error {
			return e.RunPoll(ctx, args[0])
		})},
		{Use: engine.TellCommand, Hidden: true, DisableFlagParsing: true, Args: takes(1, 1), RunE: withEngine(func(_ context.Context, e *engine.Engine, args []string) error {
			later, err := e.TellWorker(args[0])
			if later {
				return exited(engine.ExitNotNow)
			}
			return err
		})},
	}
}
