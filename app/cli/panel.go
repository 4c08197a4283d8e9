package cli

import (
	"bufio"
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"os/signal"
	"strings"
	"syscall"
	"time"

	"github.com/charmbracelet/x/term"
	"github.com/spf13/cobra"

	"jig/engine"
	"jig/engine/panel/tool"
	"jig/engine/proc"
	"jig/models"
	"jig/views/ui"
)

func panelCommand() *cobra.Command {
	cmd := group("panel open|new|check|list|call|run|attach|cancel|forget", "Add screens of live data, fed by your own tools")
	for _, sub := range []struct {
		use, short  string
		least, most int
		run         func(context.Context, *engine.Engine, []string) error
	}{
		{"open DIR", "Show a panel, in the app that is open or a new one", 1, 1, openPanel},
		{"new DIR", "Write a working panel to start from", 1, 1, newPanel},
		{"check DIR", "Say what a panel would run, or what is wrong with it", 1, 1, checkPanel},
		{"call DIR TOOL [JSON]", "Call an approved panel's tool and print its result; JSON may be - for stdin", 2, 3, callTool},
		{"run DIR TOOL [JSON]", "Start an approved panel's tool as a job, and print its events as JSON lines", 2, 3, runJob},
		{"attach ID", "Print a job's recent events, and follow it", 1, 1, attachJob},
		{"cancel ID", "End a job", 1, 1, func(ctx context.Context, e *engine.Engine, args []string) error {
			return report(e.CancelJob(ctx, args[0]), "Job %s has ended", args[0])
		}},
		{"forget", "Revoke all approvals, close the panels and stop their jobs", 0, 0, func(ctx context.Context, e *engine.Engine, _ []string) error {
			return report(e.ForgetPanels(ctx), "No panel is approved now")
		}},
	} {
		command := &cobra.Command{Use: sub.use, Short: sub.short, Args: takes(sub.least, sub.most), RunE: withEngine(sub.run)}
		command.Flags().SetInterspersed(sub.most < 3) // -1 is JSON
		cmd.AddCommand(command)
	}
	cmd.AddCommand(panelListCommand())
	return cmd
}

func openPanel(ctx context.Context, e *engine.Engine, args []string) error {
	place, err := e.LocatePanel(args[0])
	if err != nil {
		return err
	}
	switch p, err := e.ShowPanel(ctx, place); {
	case err == nil && p.Approved:
		return report(nil, "Opened %s in the app", p.Title)
	case !errors.Is(err, engine.ErrNoScreen):
		return report(err, "%s waits for your approval in the app", p.Title)
	case !interactive():
		return errors.New("no app is open to show the panel, and a new one needs a terminal; run this in one with nothing redirected")
	}
	ctx, stop := context.WithCancelCause(ctx)
	defer stop(nil)
	go func() {
		err := engine.ErrNoScreen
		for ; errors.Is(err, engine.ErrNoScreen) && ctx.Err() == nil; time.Sleep(20 * time.Millisecond) {
			_, err = e.ShowPanel(ctx, place) // once the app below is up
		}
		if err != nil {
			stop(err)
		}
	}()
	return runApp(ctx, e, false)
}

func newPanel(_ context.Context, e *engine.Engine, args []string) error {
	return report(e.NewPanel(args[0]), "Wrote a panel of git branches. See it with `jig panel open %s`", proc.Quote(args[0]))
}

func checkPanel(ctx context.Context, e *engine.Engine, args []string) error {
	place, err := e.LocatePanel(args[0])
	if err != nil {
		return err
	}
	text, err := e.CheckPanel(ctx, place)
	if err == nil {
		printf("%s", text)
	}
	return err
}

func panelListCommand() *cobra.Command {
	var asJSON bool
	cmd := &cobra.Command{
		Use: "list", Short: "List the panels and their jobs", Args: takes(0, 0),
		RunE: withEngine(func(ctx context.Context, e *engine.Engine, _ []string) error {
			all, err := e.Panels(ctx)
			switch {
			case err != nil:
				return err
			case asJSON:
				return printJSON(all)
			case len(all) == 0:
				say("No panels. `jig panel new .jig/panels/branches` writes one.")
			}
			var rows table
			for _, p := range all {
				rows.add(p.Title, map[bool]models.PanelState{false: p.State, true: "broken"}[p.Problem != ""], p.Folder)
				for _, job := range p.Jobs {
					state := "running"
					if job.Code != nil {
						state = fmt.Sprint("exit ", *job.Code)
					}
					rows.add("  job "+job.ID, state, job.Tool)
				}
			}
			rows.print("")
			return nil
		}),
	}
	cmd.Flags().BoolVar(&asJSON, "json", false, "print JSON")
	return cmd
}

func toolCall(e *engine.Engine, args []string) (call models.ToolCall, err error) {
	if call.Tool = args[1]; len(args) == 3 {
		call.Args = []byte(args[2])
	}
	if string(call.Args) == "-" {
		if call.Args, err = io.ReadAll(io.LimitReader(os.Stdin, proc.DefaultLimit+1)); err != nil {
			return call, err
		}
	}
	if err := tool.CheckArgs(call.Args); err != nil {
		return call, usage("%w", err)
	}
	call.PanelPlace, err = e.LocatePanel(args[0])
	return call, err
}

func callTool(ctx context.Context, e *engine.Engine, args []string) error {
	call, err := toolCall(e, args)
	if err != nil {
		return err
	}
	result, err := e.CallTool(ctx, call)
	if err != nil {
		return err
	}
	text := result.Text
	if indented := new(bytes.Buffer); json.Indent(indented, result.JSON, "", "  ") == nil {
		text = indented.String() + "\n"
	}
	// A pipe gets the tool's text as it is.
	if term.IsTerminal(os.Stdout.Fd()) {
		text = ui.CleanLines(strings.TrimSuffix(text, "\n")) + "\n"
	}
	_, err = os.Stdout.WriteString(text)
	return err
}

func runJob(ctx context.Context, e *engine.Engine, args []string) error {
	call, err := toolCall(e, args)
	if err != nil {
		return err
	}
	var outlives string
	err = printEvents(ctx, func(ctx context.Context, each func([]models.JobEvent)) error {
		return e.RunJob(ctx, call, func(id string, hosted bool) {
			if !hosted {
				say("Job %s ends with this command, as no jig is open. With the app or `jig daemon start`, a job goes on and can be attached.", id)
				return
			}
			outlives = id
			say("Started job %s", id)
		}, each)
	})
	if ctx.Err() != nil && outlives != "" {
		say("The job goes on: `jig panel attach %[1]s` follows it, and `jig panel cancel %[1]s` ends it.", outlives)
	}
	return err
}

func attachJob(ctx context.Context, e *engine.Engine, args []string) error {
	return printEvents(ctx, func(ctx context.Context, each func([]models.JobEvent)) error {
		return e.AttachJob(ctx, args[0], each)
	})
}

// printEvents prints a job's events as JSON lines, and fails if the job does.
func printEvents(ctx context.Context, follow func(context.Context, func([]models.JobEvent)) error) error {
	// A reader that leaves must not kill jig before it has ended a job of its own.
	signal.Notify(make(chan os.Signal, 1), syscall.SIGPIPE)
	ctx, stop := context.WithCancel(ctx)
	defer stop()
	out := bufio.NewWriterSize(os.Stdout, 64<<10)
	lines := json.NewEncoder(out)
	lines.SetEscapeHTML(false)
	var last models.JobEvent
	var unwritten error
	err := follow(ctx, func(events []models.JobEvent) {
		for _, last = range events {
			_ = lines.Encode(last) // Flush reports it
		}
		if unwritten = out.Flush(); unwritten != nil {
			stop()
		}
	})
	if errors.Is(unwritten, syscall.EPIPE) {
		return exitError{code: exitFailure}
	}
	if err = cmp.Or(unwritten, err); err == nil && last.Code != nil && (*last.Code != 0 || last.Error != "") {
		return errors.New(cmp.Or(last.Error, fmt.Sprint("the job exited with code ", *last.Code)))
	}
	return err
}
