package cli

import (
	"cmp"
	"context"
	"time"

	"github.com/spf13/cobra"

	"jig/engine"
	"jig/models"
	"jig/views/ui"
)

func recordsCommand() *cobra.Command {
	var asJSON bool
	var date string
	cmd := &cobra.Command{
		Use: "records", Short: "Sum up today's calls and model turns", Args: takes(0, 0),
		RunE: withEngine(func(_ context.Context, e *engine.Engine, _ []string) error {
			when, err := time.ParseInLocation(time.DateOnly, cmp.Or(date, time.Now().Format(time.DateOnly)), time.Local)
			if err != nil {
				return usage("%q is not a date; write it as YYYY-MM-DD", date)
			}
			day, err := e.Calls.Day(when)
			switch {
			case err != nil:
				return err
			case asJSON:
				return printJSON(day)
			}
			printDay(day)
			return nil
		}),
	}
	cmd.Flags().BoolVar(&asJSON, "json", false, "print a JSON object")
	cmd.Flags().StringVar(&date, "date", "", "another day, as `YYYY-MM-DD`")
	return cmd
}

func printDay(day models.Day) {
	var t table
	row := func(name string, n models.Tally) {
		waited := (time.Duration(n.WaitedMs) * time.Millisecond).Round(time.Second)
		t.add(name, n.Calls, n.Errors, n.Blocks, n.Asks, waited, n.Turns, ui.Compact(n.Tokens))
	}
	t.add(day.Date, "CALLS", "ERRORS", "BLOCKS", "ASKS", "WAITED", "TURNS", "TOKENS")
	for _, w := range day.Workers {
		row(w.Label(), w.Tally)
	}
	row("all", day.Total)
	t.print("")
}
