package cli

import (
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
			if err != nil || code == 0 {
				return failure(err)
			}
			return exitError{code: code}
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
