package cli

import (
	"context"
	"os"

	"github.com/spf13/cobra"

	"jig/engine"
)

func hookCommand() *cobra.Command {
	return &cobra.Command{
		Use: "hook AGENT", Short: "Handle one hook event from stdin; agents call this", Args: takes(1, 1),
		RunE: func(_ *cobra.Command, args []string) error { return runHook(args[0]) },
	}
}

func runHook(agent string) error {
	e, err := engine.Open()
	if err == nil {
		err = e.Calls.Hook(context.Background(), agent, os.Stdin, os.Stdout)
	}
	if err != nil {
		return exitError{exitBlock, err}
	}
	return nil
}

func hooksCommand() *cobra.Command {
	cmd := group("hooks install|uninstall", "Govern the agents that jig did not start")
	set := func(use, short string, install bool, changed, unchanged string) {
		cmd.AddCommand(newCommand(use, short, takes(0, 0), func(_ context.Context, e *engine.Engine, _ []string) error {
			changes, err := e.Admin.SetHooks(install)
			for _, c := range changes {
				printf("%s: %s %s", c.Agent, either(c.Changed, changed, unchanged), c.File)
			}
			if install && err == nil {
				say("New sessions are governed. While jig is not open, calls that need you are denied.")
			}
			return err
		}))
	}
	set("install", "Add jig's hooks to each agent's user settings", true, "added jig's hooks to", "jig's hooks are already in")
	set("uninstall", "Take jig's hooks out again", false, "took jig's hooks out of", "no hook of jig's is in")
	return cmd
}
