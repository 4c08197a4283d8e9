package cli

import (
	"os"

	"github.com/spf13/cobra"

	"jig/engine"
)

func maskCommand() *cobra.Command {
	return &cobra.Command{
		Use: "mask", Short: "Copy stdin to stdout without its secrets and personal data", Args: takes(0, 0),
		Long: "Copy stdin to stdout, redacted and masked as a result from production is. `jig docs masking` says what goes.",
		// Signals are left alone, so that one ends a wait for input.
		RunE: func(*cobra.Command, []string) error {
			e, err := engine.Open()
			if err != nil {
				return failure(err)
			}
			defer e.Workers.Wait()
			return failure(e.Calls.Mask(os.Stdin, os.Stdout))
		},
	}
}
