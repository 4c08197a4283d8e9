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
	cmd := &cobra.Command{Use: "records", Short: "Sum up today's calls and model turns", Args: takes(0, 0)}
	date := cmd.Flags().String("date", "", "another day, as `YYYY-MM-DD`")
	return withJSON(cmd, "print a JSON object", printDay, func(_ context.Context, e *engine.Engine, _ []string) (models.Day, error) {
		when, err := time.ParseInLocation(time.DateOnly, cmp.Or(*date, time.Now().Format(time.DateOnly)), time.Local)
		if err != nil {
			return models.Day{}, usage("%q is not a date; write it as YYYY-MM-DD", *date)
		}
		return e.Calls.Day(when)
	})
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
