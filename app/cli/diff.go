package cli

import (
	"context"
	"fmt"
	"io"
	"os"
	"strings"

	"github.com/charmbracelet/x/term"
	"github.com/spf13/cobra"

	"jig/engine"
	"jig/engine/work"
	"jig/models"
	"jig/views/ui"
)

func diffCommand() *cobra.Command {
	var unread, turn bool
	cmd := newCommand("diff NAME [--unread | --turn]", "Print a worker's change as a patch, uncommitted files included", takes(1, 1),
		func(ctx context.Context, e *engine.Engine, args []string) error {
			w, err := e.Fleet.Workers.Find(args[0], work.AnyRepository)
			if err != nil {
				return err
			}
			scope := models.ReviewScope{Kind: either(unread, models.Unread, either(turn, models.LastTurn, models.Everything))}
			var out io.Writer = os.Stdout
			var shown strings.Builder
			onTerminal := term.IsTerminal(os.Stdout.Fd())
			if onTerminal { // which would obey an escape sequence in the code
				out = &shown
			}
			warnings, err := e.Fleet.Reviews.Patch(ctx, w.ID, scope, !onTerminal, out)
			if shown.Len() > 0 {
				fmt.Println(strings.TrimSuffix(ui.CleanLines(shown.String()), "\n"))
			}
			for _, warning := range warnings {
				say("jig: warning: %s", warning)
			}
			return err
		})
	cmd.Flags().BoolVar(&unread, "unread", false, "only what you have not marked as read")
	cmd.Flags().BoolVar(&turn, "turn", false, "only what its last turn changed")
	cmd.MarkFlagsMutuallyExclusive("unread", "turn")
	return cmd
}

// reviewCommands are those that take a change to its landing.
func reviewCommands() []*cobra.Command {
	return []*cobra.Command{
		diffCommand(), checkWorkerCommand(), conflictsCommand(), landCommand(),
	}
}
