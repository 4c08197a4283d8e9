package cli

import (
	"context"
	"encoding/json"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"jig/engine"
	"jig/engine/daemon/hosts"
	"jig/engine/extend"
	"jig/engine/sys/proc"
	"jig/models"
	"jig/views/ui"
)

func watchCommand() *cobra.Command {
	cmd := group("watch COMMAND", "Be told once when something is done")
	act := func(use, short, done string, do func(*hosts.Watches, context.Context, string) error) *cobra.Command {
		return newCommand(use+" ID", short, takes(1, 1), func(ctx context.Context, e *engine.Engine, args []string) error {
			if err := do(e.Fleet.Watches, ctx, args[0]); err != nil {
				return err
			}
			say("Watch %s %s.", args[0], done)
			if host, _ := models.SplitHost(args[0]); use != "stop" && host == "" {
				warnUnpolled(ctx, e)
			}
			return nil
		})
	}
	cmd.AddCommand(watchAddCommand(), watchListCommand(), watchShowCommand(),
		act("stop", "Stop a watch; nobody is told", "is stopped", (*hosts.Watches).Stop),
		act("resume", "Resume a paused watch", "is open", (*hosts.Watches).Resume),
		act("poll", "Poll a watch now", "is due now", (*hosts.Watches).Poll),
	)
	return cmd
}

func warnUnpolled(ctx context.Context, e *engine.Engine) {
	if !e.Watches.Polling() {
		say("jig is not running, so nothing is polled until you open it or run `jig daemon start`.")
	} else if status, err := e.Daemon.Status(ctx); err == nil {
		warnOlder(status)
	}
}

func watchAddCommand() *cobra.Command {
	var n models.NewWatch
	var names []string
	timeout, stall := minutesFlag(time.Hour), minutesFlag(30*time.Minute)
	cmd := &cobra.Command{
		Use: "add KIND ARGS...", Short: "Start a watch, and print its id", Args: takes(1, -1),
	}
	cmd.PersistentFlags().StringVar(&n.Title, "title", "", "what to call it")
	cmd.PersistentFlags().StringVar(&n.Worker, "worker", "", "give the result to the worker `NAME`, and not to you")
	cmd.PersistentFlags().Var(&timeout, "timeout", "give up after this long")
	cmd.PersistentFlags().Var(&stall, "stall", "tell you if nothing changes for this long")
	add := func(ctx context.Context, e *engine.Engine, kind string, spec map[string]string) error {
		n.Kind, n.TimeoutMinutes, n.StallMinutes = kind, time.Duration(timeout).Minutes(), time.Duration(stall).Minutes()
		n.Spec, _ = json.Marshal(spec)
		id, err := e.Fleet.Watches.Add(ctx, n)
		if err == nil {
			printf("%s", id)
		}
		if host, _ := models.SplitHost(id); err == nil && host == "" {
			warnUnpolled(ctx, e)
		}
		return err
	}
	for _, kind := range extend.BuiltInWatches() {
		names = append(names, kind.Name)
		cmd.AddCommand(watchKindCommand(kind, add))
	}
	// A plugin's kinds are not known until the engine is open.
	cmd.RunE = withEngine(func(ctx context.Context, e *engine.Engine, args []string) error {
		if !strings.Contains(args[0], ".") {
			return usage("there is no kind of watch %.40q; use one of %s", args[0], strings.Join(names, ", "))
		}
		spec := map[string]string{}
		for _, arg := range args[1:] {
			name, value, ok := strings.Cut(arg, "=")
			if !ok {
				return usage("usage: jig watch add PLUGIN.KIND NAME=VALUE...")
			}
			spec[name] = value
		}
		return add(ctx, e, args[0], spec)
	})
	return cmd
}

// watchKindCommand makes a kind's parameters the arguments and flags of a command.
func watchKindCommand(kind models.WatchKind, add func(context.Context, *engine.Engine, string, map[string]string) error) *cobra.Command {
	cmd := &cobra.Command{Use: kind.Name, Short: "Until " + kind.Until}
	least, most := 0, 0
	for _, p := range kind.Params {
		switch {
		case p.Flag:
			cmd.Flags().String(p.Name, "", p.Help)
		case p.Rest:
			cmd.Use, least, most = cmd.Use+" -- "+p.Word+"...", least+1, -1
			cmd.SetFlagErrorFunc(func(_ *cobra.Command, err error) error {
				return usage("%w\nIf that belongs to the command, put -- before the command", err)
			})
		case p.Optional:
			cmd.Use, most = cmd.Use+" ["+p.Word+"]", most+1
		default:
			cmd.Use, least, most = cmd.Use+" "+p.Word, least+1, most+1
		}
	}
	cmd.Args, cmd.RunE = takes(least, most), withEngine(func(ctx context.Context, e *engine.Engine, args []string) error {
		spec := map[string]string{}
		for _, p := range kind.Params {
			switch {
			case p.Flag:
				spec[p.Name], _ = cmd.Flags().GetString(p.Name)
			case p.Rest:
				spec[p.Name] = shellLine(args)
			case len(args) > 0:
				spec[p.Name], args = args[0], args[1:]
			}
		}
		return add(ctx, e, kind.Name, spec)
	})
	return cmd
}

// shellLine takes one word for a whole line, and keeps several as they are.
func shellLine(words []string) string {
	if len(words) == 1 {
		return words[0]
	}
	return proc.Line(words)
}

// minutesFlag is a duration, or a bare number of minutes.
type minutesFlag time.Duration

func (m *minutesFlag) Type() string   { return "duration" }
func (m *minutesFlag) String() string { return ui.Age(time.Duration(*m)) }

func (m *minutesFlag) Set(text string) error {
	d, err := ui.ParseMinutes(text)
	*m = minutesFlag(d)
	return err
}

// watchRow is a watch in --json. It is a released format.
type watchRow struct {
	ID       string              `json:"id"`
	Title    string              `json:"title"`
	Status   models.WatchStatus  `json:"status"`
	Outcome  models.WatchOutcome `json:"outcome"`
	Kind     string              `json:"kind"`
	Worker   string              `json:"worker"`
	Summary  string              `json:"summary"`
	Problem  string              `json:"problem,omitempty"`
	Details  []string            `json:"details,omitempty"`
	Links    []string            `json:"links,omitempty"`
	Created  time.Time           `json:"created"`
	Deadline time.Time           `json:"deadline"`
	Host     string              `json:"host,omitempty"`
	Stale    time.Time           `json:"stale,omitzero"`
}

func rowOfWatch(w models.Watch) watchRow {
	return watchRow{w.ID, w.Title, w.Status, w.Outcome, w.Kind, w.Worker, w.Summary, w.Problem, w.Details, w.Links, w.Created, w.Deadline, w.Host(), w.Stale}
}

func watchStanding(w models.Watch) string {
	if w.Stale.IsZero() {
		return w.Label()
	}
	return fmt.Sprintf("%s, %s ago", w.Label(), ui.Age(time.Since(w.Stale)))
}

func warnOfEach(problems []error) {
	for _, problem := range problems {
		say("jig: warning: %v", problem)
	}
}

func watchListCommand() *cobra.Command {
	var asJSON bool
	cmd := &cobra.Command{
		Use: "list", Short: "List the watches that are open, or finished in the last day", Args: takes(0, 0),
		RunE: withEngine(func(ctx context.Context, e *engine.Engine, _ []string) error {
			warnOfEach(e.Fleet.Watches.CatchUp(ctx))
			all, err := e.Fleet.Watches.List()
			if all == nil && err != nil {
				return err
			} else if err != nil {
				say("jig: warning: %v", err)
			}
			rows, shown := []watchRow{}, table{{"ID", "STATUS", "FOR", "AGE", "TITLE"}}
			for _, w := range all {
				rows = append(rows, rowOfWatch(w))
				shown.add(w.ID, watchStanding(w), w.Owner(), ui.Age(time.Since(w.Created)), w.Title)
			}
			switch {
			case asJSON:
				return printJSON(rows)
			case len(all) == 0:
				say("No watches. `jig watch add --help` shows what can be watched.")
				return nil
			}
			shown.print("")
			if slices.ContainsFunc(all, func(w models.Watch) bool { return w.Status == models.WatchOpen && w.Host() == "" }) {
				warnUnpolled(ctx, e)
			}
			return nil
		}),
	}
	cmd.Flags().BoolVar(&asJSON, "json", false, "print JSON")
	return cmd
}

func watchShowCommand() *cobra.Command {
	var asJSON bool
	cmd := newCommand("show ID", "Show what a watch last found", takes(1, 1), func(_ context.Context, e *engine.Engine, args []string) error {
		w, err := e.Fleet.Watches.Get(args[0])
		if err != nil {
			return err
		}
		if asJSON {
			return printJSON(rowOfWatch(w))
		}
		lines := slices.Concat([]string{fmt.Sprintf("%s: %s", w.Title, watchStanding(w)), w.Problem, w.Summary}, w.Details, w.Links)
		for _, fact := range w.Facts {
			lines = append(lines, fact.Label+": "+fact.Value)
		}
		printf("%s", strings.Join(slices.DeleteFunc(lines, func(line string) bool { return line == "" }), "\n"))
		return nil
	})
	cmd.Flags().BoolVar(&asJSON, "json", false, "print JSON")
	return cmd
}
