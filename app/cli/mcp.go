package cli

import (
	"context"
	"os"
	"os/signal"
	"syscall"

	"github.com/spf13/cobra"

	"jig/engine"
	"jig/engine/guard"
	"jig/engine/guard/mcp"
)

func mcpCommand() *cobra.Command {
	cmd := newCommand("mcp", "Serve jig's tools to an agent over stdio, or wrap another MCP server", takes(0, 0),
		func(ctx context.Context, e *engine.Engine, _ []string) error {
			endInOrder()
			return e.Tools.Serve(ctx, os.Stdin, os.Stdout)
		})
	var w guard.Wrapping
	wrap := newCommand("wrap [--name NAME] -- SERVER...", "Govern an MCP server: give this as its command in the agent's settings", takes(1, -1),
		func(ctx context.Context, e *engine.Engine, args []string) error {
			if err := w.Check(); err != nil {
				return usage("%w", err)
			}
			if w.Timeout <= 0 {
				return usage("--timeout must be above zero, such as 30m")
			}
			endInOrder()
			w.Argv = args
			return e.Calls.WrapMCP(ctx, w, os.Stdin, os.Stdout, os.Stderr)
		})
	wrap.Flags().SetInterspersed(false)
	wrap.Flags().StringVar(&w.Name, "name", "", "the server's `NAME` in rules, if not the one in the agent's settings")
	wrap.Flags().DurationVar(&w.Timeout, "timeout", mcp.DefaultTimeout, "stop a server that answers nothing for this long, not even a ping")
	cmd.AddCommand(wrap)
	return cmd
}

// endInOrder lets jig stop the server and write its records, though the agent
// has closed its pipe, or follows one signal with another at once.
func endInOrder() {
	signal.Notify(make(chan os.Signal, 1), syscall.SIGPIPE, syscall.SIGINT, syscall.SIGTERM)
}
