package cli

import (
	"context"
	"fmt"
	"os"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"jig/engine"
	"jig/models"
	"jig/views/ui"
)

func doctorCommand() *cobra.Command {
	var asJSON, network, quiet bool
	cmd := &cobra.Command{
		Use: "doctor", Short: "Check this machine, and give the fix for what is wrong", Args: takes(0, 0),
		Long: "Check git, the sandbox, the agents, their hooks and logins, the config, plugins and secrets.\n\n" +
			"It changes nothing and prompts for nothing. The exit code is 1 if a check fails.",
		RunE: withEngine(func(ctx context.Context, e *engine.Engine, _ []string) (err error) {
			d := e.Admin.Doctor(ctx, network)
			switch {
			case ctx.Err() != nil:
				return ctx.Err()
			case asJSON:
				err = printJSON(d)
			default:
				printDiagnosis(d, quiet)
			}
			if err == nil && !d.OK {
				return exitError{code: exitFailure}
			}
			return err
		}),
	}
	cmd.Flags().BoolVar(&asJSON, "json", false, "print a JSON object with every finding")
	cmd.Flags().BoolVar(&network, "network", false, "also connect to the hosts that the config and plugins name")
	cmd.Flags().BoolVarP(&quiet, "quiet", "q", false, "print only warnings and failures")
	return cmd
}

func printDiagnosis(d models.Diagnosis, quiet bool) {
	printFindings(slices.DeleteFunc(slices.Clone(d.Findings), func(f models.Checkup) bool { return quiet && f.Fix == "" }))
	if !quiet {
		fails, warnings := len(d.At(models.LevelFail)), len(d.At(models.LevelWarn))
		if fails+warnings == 0 {
			printf("\nNothing is wrong.")
		} else {
			printf("\n%s, %s.", ui.Count(fails, "failure"), ui.Count(warnings, "warning"))
		}
	}
}

func printFindings(findings []models.Checkup) {
	var theme ui.Theme
	if columns() > 0 && os.Getenv("NO_COLOR") == "" && os.Getenv("TERM") != "dumb" {
		theme = ui.NewTheme("")
	}
	inks := map[models.Level]ui.Ink{models.LevelOK: theme.Good, models.LevelWarn: theme.Warn, models.LevelFail: theme.Bad, models.LevelSkip: theme.Dim}
	const nameWidth = 17
	indent := strings.Repeat(" ", len("warn  ")+nameWidth)
	if narrow() {
		indent = indent[:len("warn  ")]
	}
	for _, f := range findings {
		name := ui.Clean(f.Name())
		lead := inks[f.Level].Paint(ui.Fit(string(f.Level), 4)) + "  " + name
		switch {
		case ui.Width(name) < nameWidth && !narrow():
			lead = ui.Fit(lead, len(indent))
		case columns() == 0: // a line a finding, for grep
			lead += "  "
		default:
			fmt.Println(lead)
			lead = indent
		}
		printHanging(lead, abbreviate(f.Detail))
		if f.Fix != "" {
			printHanging(indent[len("fix: "):]+theme.Bold.Paint("fix: "), f.Fix)
		}
	}
}
