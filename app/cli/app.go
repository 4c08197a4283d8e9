package cli

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"os"

	"github.com/spf13/cobra"

	"jig/app"
	"jig/engine"
	"jig/views/ui"
	"jig/views/workers"
)

var errNoTerminal = errors.New("the app needs a terminal; run it in one with nothing redirected, or use `jig ps` for a list")

func options(e *engine.Engine, all bool) app.Options {
	slog.SetDefault(slog.New(slog.DiscardHandler)) // stderr is the screen; a host logs to its file
	cfg, here := e.Config(), e.Here()
	return app.Options{
		Scope: workers.Scope{Here: here, All: all || here.GitDir == "", Agents: e.Agents()},
		Theme: cfg.UI.Theme, Keymap: cfg.Keys, AlwaysBrowse: cfg.Approvals.OpenInBrowser == "always", Pid: os.Getpid(), Clock: ui.WallClock{},
	}
}

func runApp(ctx context.Context, e *engine.Engine, all bool) error {
	if !interactive() {
		return errNoTerminal
	}
	if err := e.PersonOnly(); err != nil {
		return err
	}
	var notice ui.Notice
	if problems := e.Problems(); len(problems) > 0 {
		notice = ui.Notice{Text: problems[0].String(), Bad: true}
		if len(problems) > 1 {
			notice.Text += fmt.Sprintf(" (and %d more: see `jig status`)", len(problems)-1)
		}
	}
	o := options(e, all)
	o.Later = startNotices(ctx, e, notice)
	if err := app.Run(ctx, e, e.Watch, o, notice); err != nil {
		return err
	}
	if e.Changing() {
		say("Waiting for a worker that is being started or removed…")
		e.Close()
	}
	if n := e.Unattended(); n > 0 {
		say("%s still running. Calls that need you are denied until you open jig again, or run `jig daemon start`.", ui.Count(n, "worker"))
	}
	return nil
}

func demoCommand() *cobra.Command {
	return &cobra.Command{
		Use: "demo", Short: "Try the app with scripted workers; needs only git", Args: takes(0, 0),
		RunE: interruptible(func(ctx context.Context, _ []string) error {
			if !interactive() {
				return errNoTerminal
			}
			demo, err := engine.NewDemo(ctx)
			if err != nil {
				return err
			}
			o := options(demo.Engine, false)
			o.Demo = true
			return errors.Join(app.Run(ctx, demo, demo.Watch, o, ui.Notice{}), demo.Close())
		}),
	}
}
