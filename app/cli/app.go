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
	"jig/engine/sys/browser"
	"jig/engine/work/person"
	"jig/views/ui"
	"jig/views/workers"
)

var errNoTerminal = errors.New("the app needs a terminal; run it in one with nothing redirected, or use `jig ps` for a list")

// parts gives each pane the part of the engine that it uses.
func parts(e *engine.Engine) app.Engine {
	e.Hosts.Leaning = true
	return app.Engine{
		Workers: workers.Engine{
			Workers: e.Fleet.Workers, Changes: e.Fleet.Reviews, Checks: e.Fleet.Checks, Radar: e.Fleet.Radar, Landings: e.Landings,
			Trust: e.Repos.Trust, Preview: e.Requests.Preview, Issues: e.Issues.List, Log: e.Daemon.Log,
		},
		Reviews: e.Fleet.Reviews, Requests: e.Requests, Tickets: e.Fleet.Tickets, Watches: e.Fleet.Watches, Panels: e.Panels, Records: e.Calls, Visit: browser.Open,
	}
}

func options(e *engine.Engine, all bool) app.Options {
	slog.SetDefault(slog.New(slog.DiscardHandler)) // stderr is the screen; the daemon logs to its file
	cfg, here := e.Settings.Here(), e.Repos.Here()
	return app.Options{
		Home:  e.Dirs.Home,
		Scope: workers.Scope{Here: here, All: all || here.GitDir == "", Agents: e.Agents.Installed()},
		Theme: cfg.UI.Theme, Keymap: cfg.Keys, AlwaysBrowse: cfg.Approvals.OpenInBrowser == "always", Pid: os.Getpid(), Clock: ui.WallClock{},
	}
}

// greeting checks that a person is there to use the app, and returns its first notice.
func greeting(e *engine.Engine) (notice ui.Notice, err error) {
	if !interactive() {
		return notice, errNoTerminal
	}
	if problems := e.Policy.Problems(); len(problems) > 0 {
		notice = ui.Notice{Text: problems[0].String(), Bad: true}
		if len(problems) > 1 {
			notice.Text += fmt.Sprintf(" (and %d more: see `jig status`)", len(problems)-1)
		}
	}
	return notice, person.Only(e.Dirs)
}

func runApp(ctx context.Context, e *engine.Engine, all bool) error {
	notice, err := greeting(e)
	if err != nil {
		return err
	}
	o := options(e, all)
	o.Later = startNotices(ctx, e, notice)
	if err := app.Run(ctx, parts(e), e.Daemon.Watch, o, notice); err != nil {
		return err
	}
	if e.Workers.Changing() {
		say("Waiting for a worker that is being started or removed…")
		e.Workers.Wait()
	}
	if n := e.Daemon.Unattended(); n > 0 {
		say("%s still running. Calls that need you are denied until you open jig again, or run `jig daemon start`.", ui.Count(n, "worker"))
	}
	return nil
}

func approvalsCommand() *cobra.Command {
	return &cobra.Command{
		Use: "approvals", Short: "Answer the waiting requests, then exit; made for a tmux popup", Args: takes(0, 0),
		Long: "Open the app on the oldest request of any repository. It closes after the last answer, or when you go back.",
		RunE: withEngine(func(ctx context.Context, e *engine.Engine, _ []string) error {
			notice, err := greeting(e)
			if err != nil {
				return err
			}
			o := options(e, true)
			o.Popup = true
			return app.Run(ctx, parts(e), e.Daemon.Watch, o, notice)
		}),
	}
}

func demoCommand() *cobra.Command {
	return &cobra.Command{
		Use: "demo", Short: "Try the app with scripted workers; needs only git", Args: takes(0, 0),
		RunE: interruptible(func(ctx context.Context, _ []string) error {
			if !interactive() {
				return errNoTerminal
			}
			e, demo, err := engine.OpenDemo(ctx)
			if err != nil {
				return err
			}
			o := options(e, false)
			o.Demo = true
			if own, err := engine.Open(); err == nil { // the demo is the place to try them
				cfg := own.Settings.Here()
				o.Keymap, o.Theme = cfg.Keys, cfg.UI.Theme
			}
			shown := parts(e)
			shown.Requests, shown.Workers.Preview = demo, demo.Preview
			return errors.Join(app.Run(ctx, shown, demo.Watch, o, ui.Notice{}), demo.Close())
		}),
	}
}
