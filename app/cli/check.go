package cli

import (
	"context"
	"fmt"
	"os"
	"strings"

	"github.com/spf13/cobra"

	"jig/engine"
	"jig/engine/work"
	"jig/models"
)

func checkWorkerCommand() *cobra.Command {
	var again, send bool
	cmd := newCommand("check NAME [--again] [--send]", "Run the repository's tests on a worker's files", takes(1, 1),
		func(ctx context.Context, e *engine.Engine, args []string) error {
			w, err := e.Fleet.Workers.Find(args[0], work.AnyRepository)
			if err != nil {
				return err
			}
			out := &lineEnder{}
			report, err := e.Fleet.Checks.Run(ctx, w.ID, again, out)
			if report.Cached && report.State == models.CheckFailed {
				_, _ = out.Write([]byte(report.Output))
			}
			out.endLine()
			if err != nil {
				return err
			}
			sayVerdict(w, report)
			if report.State == models.CheckPassed {
				return nil
			}
			if send {
				queued, err := e.Fleet.Checks.Send(ctx, w.ID, report)
				if err != nil {
					return err
				}
				say("%s", either(queued, "Its agent will be told when it is free, by the app or the daemon.", "Its agent has been told."))
			}
			return exited(exitFailure)
		})
	cmd.Long = "Run `land.check` in the sandbox, on a copy of a worker's files, uncommitted ones included. It exits 1 unless the check passes.\n\n" +
		"Files that have been checked are not checked again. With no check set, jig suggests one."
	cmd.Flags().BoolVar(&again, "again", false, "run it even if these files have a result")
	cmd.Flags().BoolVar(&send, "send", false, "if it fails, send the end of its output to the agent")
	return cmd
}

func sayVerdict(w models.Worker, report models.CheckReport) {
	say("The check of %s %s.", w.Name, report.Verdict())
	if report.Cached {
		say("That is the result that these files already had; --again runs it anew.")
	} else if report.Stale {
		say("Its files have changed since the check began.")
	}
}

// lineEnder writes to stdout, and can end a line that was left open.
type lineEnder struct{ open bool }

func (l *lineEnder) Write(p []byte) (int, error) {
	if len(p) > 0 {
		l.open = !strings.HasSuffix(string(p), "\n")
	}
	return os.Stdout.Write(p)
}

func (l *lineEnder) endLine() {
	if l.open {
		fmt.Println()
	}
}
