package cli

import (
	"context"
	"fmt"
	"strings"

	"github.com/spf13/cobra"

	"jig/engine"
	"jig/models"
)

func conflictsCommand() *cobra.Command {
	var all, asJSON bool
	cmd := newCommand("conflicts [-g] [--json]", "List the workers that would conflict with each other, or with their base", takes(0, 0),
		func(ctx context.Context, e *engine.Engine, _ []string) error {
			found, warnings := e.Fleet.Radar.Conflicts(ctx, all)
			if ctx.Err() != nil {
				return ctx.Err()
			}
			for _, warning := range warnings {
				say("jig: warning: %s", warning)
			}
			switch {
			case asJSON:
				return printJSON(append([]models.Conflict{}, found...))
			case len(found) > 0:
				printConflicts(found, all || e.Repos.Here().GitDir == "")
			case len(warnings) > 0:
				say("No conflicts among the others.")
			default:
				say("No conflicts.")
			}
			return nil
		})
	cmd.Flags().BoolVarP(&all, "global", "g", false, "look at all repositories' workers, as outside a repository")
	cmd.Flags().BoolVar(&asJSON, "json", false, "print a JSON array")
	return cmd
}

func printConflicts(found []models.Conflict, qualified bool) {
	const mostNamed = 5
	var t table
	t.add("WORKER", "WITH", "FILES")
	for _, c := range found {
		name, with, files := c.Workers[0], c.Base+" (its base)", strings.Join(c.Files[:min(len(c.Files), mostNamed)], ", ")
		if qualified {
			name = c.Repo + "/" + name
		}
		if len(c.Workers) > 1 {
			with = c.Workers[1]
		}
		if more := len(c.Files) - mostNamed; more > 0 {
			files += fmt.Sprintf(" and %d more", more)
		}
		t.add(name, with, files)
	}
	t.print("")
}
