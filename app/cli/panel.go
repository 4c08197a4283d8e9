package cli

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/spf13/cobra"

	"jig/engine"
	"jig/engine/extend"
	"jig/engine/sys/proc"
	"jig/models"
)

func panelCommand() *cobra.Command {
	cmd := group("panel open|new|check|list|call|run|attach|cancel|forget", "Add screens of live data, fed by your own tools")
	call := newCommand("call DIR TOOL [JSON]", "Call an approved panel's tool and print its result; JSON may be - for stdin", takes(2, 3), callTool)
	run := newCommand("run DIR TOOL [JSON]", "Start an approved panel's tool as a job, and print its events as JSON lines", takes(2, 3), runJob)
	// An argument such as -1 is JSON, not a flag.
	call.Flags().SetInterspersed(false)
	run.Flags().SetInterspersed(false)
	cmd.AddCommand(call, run, panelListCommand(),
		newCommand("open DIR", "Show a panel, in the app that is open or a new one", takes(1, 1), openPanel),
		newCommand("new DIR", "Write a working panel to start from", takes(1, 1), newPanel),
		newCommand("check DIR", "Say what a panel would run, or what is wrong with it", takes(1, 1), checkPanel),
		newCommand("attach ID", "Print a job's recent events, and follow it", takes(1, 1), attachJob),
		newCommand("cancel ID", "End a job", takes(1, 1), func(ctx context.Context, e *engine.Engine, args []string) error {
			return report(e.Panels.CancelJob(ctx, args[0]), "Job %s has ended", args[0])
		}),
		newCommand("forget", "Revoke all approvals, close the panels and stop their jobs", takes(0, 0), func(ctx context.Context, e *engine.Engine, _ []string) error {
			return report(e.Panels.Forget(ctx), "No panel is approved now")
		}),
	)
	return cmd
}

func openPanel(ctx context.Context, e *engine.Engine, args []string) error {
	place, err := e.Panels.Locate(args[0])
	if err != nil {
		return err
	}
	switch p, err := e.Panels.Show(ctx, place); {
	case err == nil && p.Approved:
		return report(nil, "Opened %s in the app", p.Title)
	case !errors.Is(err, extend.ErrNoScreen):
		return report(err, "%s waits for your approval in the app", p.Title)
	case !interactive():
		return errors.New("no app is open to show the panel, and a new one needs a terminal; run this in one with nothing redirected")
	}
	ctx, stop := context.WithCancelCause(ctx)
	defer stop(nil)
	go func() {
		err := extend.ErrNoScreen
		for ; errors.Is(err, extend.ErrNoScreen) && ctx.Err() == nil; time.Sleep(20 * time.Millisecond) {
			_, err = e.Panels.Show(ctx, place) // once the app below is up
		}
		if err != nil {
			stop(err)
		}
	}()
	return runApp(ctx, e, false)
}

func newPanel(_ context.Context, e *engine.Engine, args []string) error {
	return report(e.Panels.WriteExample(args[0]), "Wrote a panel of git branches. See it with `jig panel open %s`", proc.Quote(args[0]))
}

func checkPanel(ctx context.Context, e *engine.Engine, args []string) error {
	place, err := e.Panels.Locate(args[0])
	if err != nil {
		return err
	}
	text, err := e.Panels.Check(ctx, place)
	return report(err, "%s", text)
}

func panelListCommand() *cobra.Command {
	cmd := &cobra.Command{Use: "list", Short: "List the panels and their jobs", Args: takes(0, 0)}
	return withJSON(cmd, "print JSON", printPanels, func(ctx context.Context, e *engine.Engine, _ []string) ([]models.PanelListing, error) {
		return e.Panels.List(ctx)
	})
}

func printPanels(all []models.PanelListing) {
	if len(all) == 0 {
		say("No panels. `jig panel new .jig/panels/branches` writes one.")
	}
	var rows table
	for _, p := range all {
		rows.add(p.Title, either(p.Problem != "", "broken", p.State), p.Folder)
		for _, job := range p.Jobs {
			state := "running"
			if job.Code != nil {
				state = fmt.Sprint("exit ", *job.Code)
			}
			rows.add("  job "+job.ID, state, job.Tool)
		}
	}
	rows.print("")
}
