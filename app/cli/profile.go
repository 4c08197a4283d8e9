package cli

import (
	"cmp"
	"context"

	"github.com/spf13/cobra"

	"jig/engine"
	"jig/models"
)

func profileCommand() *cobra.Command {
	var (
		worker string
		asJSON bool
	)
	cmd := &cobra.Command{
		Use: "profile [NAME|auto|none]", Short: "Say which company's plugin holds here and why, or choose one", Args: takes(0, 1),
		Long: "Say which company's plugin holds here, and why.\n\n" +
			"With a name, or none, choose it for the worker whose worktree this is, or else for this repository, until you set it back to auto.",
		RunE: withEngine(func(_ context.Context, e *engine.Engine, args []string) error {
			if len(args) == 1 {
				if err := e.Plugins.SetProfile(worker, args[0]); err != nil {
					return err
				}
				say("Its rules hold from the next call. A running agent gets its tools and instructions when it next starts.")
			}
			return showProfile(e, worker, asJSON)
		}),
	}
	cmd.Flags().StringVar(&worker, "worker", "", "the worker's `NAME`")
	cmd.Flags().BoolVar(&asJSON, "json", false, "print JSON")
	return cmd
}

func showProfile(e *engine.Engine, worker string, asJSON bool) error {
	warnOfConfig(e)
	profile, err := e.Plugins.Profile(worker)
	if err == nil && asJSON {
		return printJSON(profile)
	}
	return report(err, "The profile is %s: %s.", cmp.Or(profile.Plugin, models.ProfileNone), profile.Why)
}
