package cli

import (
	"cmp"
	"context"
	"fmt"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"jig/engine"
	"jig/models"
	"jig/views/ui"
)

func statusCommand() *cobra.Command {
	var asJSON bool
	cmd := &cobra.Command{
		Use: "status", Short: "Show what jig governs here, and what is wrong", Args: takes(0, 0),
		RunE: withEngine(func(ctx context.Context, e *engine.Engine, _ []string) error {
			s := e.Status(ctx)
			if asJSON {
				return printJSON(s)
			}
			printStatus(s)
			return nil
		}),
	}
	cmd.Flags().BoolVar(&asJSON, "json", false, "print a JSON object")
	return cmd
}

func printStatus(s engine.Status) {
	var t table
	if s.Host == 0 {
		t.add("Engine", "not running: calls that need you are denied until you open `jig`")
	} else {
		t.add("Engine", fmt.Sprintf("running, pid %d", s.Host))
	}
	t.add("Repository", cmp.Or(s.Repository, "none"))
	t.add("Terminals", cmp.Or(s.Mux, "none"))
	for _, a := range s.Agents {
		switch {
		case !a.Installed:
			t.add("Agent", a.Name+": not installed")
		case a.Hooks:
			t.add("Agent", a.Name+": every session is governed")
		default:
			t.add("Agent", a.Name+": workers are governed; `jig hooks install` adds your other sessions")
		}
	}
	if s.SandboxProblem != "" {
		t.add("Sandbox", s.Sandbox+": commands are judged by their text, and a script can do what you can")
		t.add("", s.SandboxProblem)
	} else {
		t.add("Sandbox", s.Sandbox+" confines workers' commands; the network is "+s.Network)
	}
	t.add("State", s.StateDir)
	t.add("Config", cmp.Or(strings.Join(s.ConfigFiles, ", "), "none: the defaults hold"))
	if s.Broken {
		t.add("Policy", "broken: everything but a local read asks")
	} else {
		t.add("Policy", ui.Count(s.Rules, "rule")+" over the default table; see `jig rules`")
	}
	for _, env := range s.Environments {
		text := fmt.Sprintf("%s: %s (%s)", env.Name, env.Kind, strings.Join(env.DefinedBy, ", "))
		if len(env.Targets) > 0 {
			text += ", targets " + strings.Join(env.Targets, " ")
		}
		t.add("Environment", text)
	}
	for _, p := range s.Untrusted {
		t.add("Untrusted", p.Key+" in "+p.File+"; see `jig trust`")
	}
	for _, p := range s.Problems {
		t.add("Problem", p)
	}
	t.print("")
}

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
			day, err := e.Day(when)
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
	cmd.Flags().StringVar(&date, "date", "", "another day, as YYYY-MM-DD")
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
