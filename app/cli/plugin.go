package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"jig/engine"
	"jig/engine/work/person"
	"jig/models"
	"jig/views/ui"
)

func pluginCommand() *cobra.Command {
	cmd := group("plugin add|list|remove|check", "Install and look at companies' plugins")
	list := &cobra.Command{Use: "list", Short: "List the installed plugins, and say which cannot run", Args: takes(0, 0)}
	cmd.AddCommand(
		withJSON(list, "print JSON", listPlugins, func(ctx context.Context, e *engine.Engine, _ []string) ([]models.Plugin, error) {
			return e.Plugins.List(ctx), nil
		}),
		newCommand("add DIR|GIT-URL|NAME", "Read and approve a plugin: a new one, an update, or one that has changed", takes(1, 1), addPlugin),
		newCommand("remove NAME", "Delete an installed plugin", takes(1, 1), removePlugin),
		newCommand("check DIR", "Check a plugin that you are writing, and show what `add` would", takes(1, 1), checkPlugin),
	)
	return cmd
}

func removePlugin(_ context.Context, e *engine.Engine, args []string) error {
	if err := e.Plugins.Remove(args[0]); err != nil {
		return err
	}
	printf("Removed %s. Its rules and protected paths no longer hold.", args[0])
	warnOfConfig(e)
	return nil
}

func checkPlugin(ctx context.Context, e *engine.Engine, args []string) error {
	p, err := e.Plugins.Check(ctx, args[0])
	if err == nil {
		showPlugin(p, nil)
	}
	return err
}

func listPlugins(plugins []models.Plugin) {
	if len(plugins) == 0 {
		say("No plugin is installed. `jig plugin add DIR` adds one, and `jig docs plugins` shows how to write it.")
		return
	}
	t := table{{"PLUGIN", "STATE", "HERE", "TOOLS", "GATES", "DESCRIPTION"}}
	for _, p := range plugins {
		t.add(p.Name, p.State, either(p.Active, "active", "dormant"), len(p.Tools), len(p.Gates), p.Description)
	}
	t.print("")
	for _, p := range plugins {
		for _, problem := range p.Problems {
			say("jig: warning: %s", problem)
		}
	}
}

func addPlugin(ctx context.Context, e *engine.Engine, args []string) error {
	if err := person.Only(e.Dirs); err != nil {
		return err
	}
	if !interactive() {
		return errors.New("a person must read and approve a plugin; run this in a terminal, or `jig plugin check DIR` to only check it")
	}
	offer, err := e.Plugins.Fetch(ctx, args[0])
	if err != nil {
		return err
	}
	defer offer.Close()
	p := offer.Listing
	showPlugin(p, offer.Was)
	printf("\nIts programs run as you, outside the sandbox.")
	if !confirmed(ctx, "Approve "+p.Name+"? [y/N] ") {
		return errors.New("nothing was changed")
	}
	if err := offer.Accept(ctx); err != nil {
		return err
	}
	printf("%s %s in %s.", either(offer.Was == nil, "Installed", "Updated"), p.Name, p.Folder)
	answers := e.Settings.Here().Answers[p.Name]
	if open := slices.DeleteFunc(p.Questions, func(q models.PluginQuestion) bool { return answers[q.Key] != "" }); len(open) > 0 {
		say("It has %s for you: run `jig setup`.", ui.Count(len(open), "question"))
	}
	return showProfile(e, "", false)
}

// showPlugin prints what a person is approving. Beside an earlier version, it
// marks what is new, and lists what has gone.
func showPlugin(p models.Plugin, was *models.Plugin) {
	printf("%s", strings.TrimSuffix(p.Name+": "+p.Description, ": "))
	now, t := pluginLines(p), table{}
	before := now
	if was != nil {
		before = pluginLines(*was)
	}
	for _, line := range now {
		t.add(either(slices.Contains(before, line), "", "+"), line[0], line[1])
	}
	for _, line := range before {
		if !slices.Contains(now, line) {
			t.add("-", line[0], line[1])
		}
	}
	t.print("")
}

func pluginLines(p models.Plugin) (lines [][2]string) {
	add := func(label, format string, args ...any) {
		lines = append(lines, [2]string{label, fmt.Sprintf(format, args...)})
	}
	for _, env := range p.Environments {
		add("Environment", "%s (%s) %s", env.Name, env.Kind, strings.Join(env.Targets, " "))
	}
	for _, tool := range p.Tools {
		add("Tool", "%s: a %s in %s%s", tool.Name, tool.Effect, tool.Environment, strings.TrimSuffix(", by "+tool.Request, ", by "))
	}
	for _, program := range p.Programs {
		add("Runs", "%s: %s  (content %s)", program.Name, program.Command, program.Sum)
		if !strings.HasPrefix(program.Command, "./") && program.Program != "" {
			add("", "  which is %s", program.Program)
		}
	}
	for _, secret := range p.Secrets {
		add("Secret", "%s: %s", secret.For, cmp.Or(secret.Reference, "the one that you name"))
	}
	for _, host := range p.Hosts {
		add("Reaches", "%s: %s", host.For, host.Address)
	}
	for _, each := range []struct {
		label string
		lines []string
	}{{"Tightens", p.Tightens}, {"Loosens", p.Loosens}, {"Default", p.Defaults}, {"Tells agents", strings.Split(p.Instructions, "\n")}} {
		for _, line := range each.lines {
			if line != "" {
				add(each.label, "%s", line)
			}
		}
	}
	add("Manifest", "content %s", p.Sum)
	return lines
}
