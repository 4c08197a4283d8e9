package cli

import (
	"context"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"jig/engine"
	"jig/engine/work"
	"jig/models"
	"jig/views/ui"
)

// offer adds one completion: the first of its names that starts with what was typed.
type offer func(note string, names ...string)

// source offers what one argument can be. It reads jig's own files, and starts no program.
type source func(ctx context.Context, e *engine.Engine, add offer)

// firstArguments says how each command's first argument completes.
func firstArguments() map[string]cobra.CompletionFunc {
	running := func(w models.Worker) bool { return !w.AgentState.Ended() }
	exited := func(w models.Worker) bool { return w.AgentState == models.Exited }
	folders := cobra.FixedCompletions(nil, cobra.ShellCompDirectiveFilterDirs)
	all := map[string]cobra.CompletionFunc{}
	for paths, complete := range map[string]cobra.CompletionFunc{
		"attach, send": from(workerNames(work.AnyRepository, running)),
		"kill":         from(workerNames(work.ThisRepository, running)),
		"resume":       from(workerNames(work.AnyRepository, exited)),
		"restore":      from(removedNames),

		"checkpoints, path, exec": from(workerNames(work.AnyRepository, nil)),

		"rm, undo, sandbox show, sandbox keep, sandbox off, sandbox on": from(workerNames(work.ThisRepository, nil)),

		"ticket, ticket close":       from(ticketKeys),
		"watch add":                  from(pluginWatchKinds),
		"watch show":                 from(watchIDs(models.WatchOpen, models.WatchPaused, models.WatchFinished)),
		"watch stop":                 from(watchIDs(models.WatchOpen, models.WatchPaused)),
		"watch poll":                 from(watchIDs(models.WatchOpen)),
		"watch resume":               from(watchIDs(models.WatchPaused)),
		"panel attach, panel cancel": from(jobIDs),
		"docs":                       from(pageNames),
		"hook":                       from(agentNames),
		"profile":                    from(pluginNames(models.ProfileAuto, models.ProfileNone)),
		"hosts remove":               from(hostNames()),
		"plugin remove":              from(pluginNames()),

		"panel open, panel new, panel check, panel call, panel run, plugin add, plugin check, daemon track, daemon untrack": folders,
		"watch add file, mcp wrap": cobra.FixedCompletions(nil, cobra.ShellCompDirectiveDefault),
	} {
		for path := range strings.SplitSeq(paths, ", ") {
			all["jig "+path] = complete
		}
	}
	return all
}

// teachCompletion sets how arguments and flags complete. Those that it does not
// know complete to nothing, not to file names.
func teachCompletion(root *cobra.Command) {
	root.CompletionOptions.SetDefaultShellCompDirective(cobra.ShellCompDirectiveNoFileComp)
	first := firstArguments()
	flags := map[string]source{"after": workerNames(work.ThisRepository, nil), "worker": workerNames(work.AnyRepository, nil), "host": hostNames(models.AnyHost)}
	walk(root, func(cmd *cobra.Command) {
		for name, words := range flags {
			_ = cmd.RegisterFlagCompletionFunc(name, from(words)) // it fails if there is no such flag
		}
		_ = cmd.RegisterFlagCompletionFunc("agent", either(cmd.Name() == "spawn", listOf(from(agentNames)), from(agentNames)))
		if complete := first[cmd.CommandPath()]; complete != nil {
			cmd.ValidArgsFunction = func(cmd *cobra.Command, args []string, typed string) ([]string, cobra.ShellCompDirective) {
				if len(args) > 0 && !strings.Contains(cmd.Use, "NAME...") {
					return nil, cobra.ShellCompDirectiveNoFileComp
				}
				found, directive := complete(cmd, args, typed)
				return slices.DeleteFunc(found, func(line string) bool {
					name, _, _ := strings.Cut(line, "\t")
					return slices.Contains(args, name)
				}), directive
			}
		}
	})
}

func walk(cmd *cobra.Command, visit func(*cobra.Command)) {
	visit(cmd)
	for _, sub := range cmd.Commands() {
		if !sub.Hidden {
			walk(sub, visit)
		}
	}
}

func from(words source) cobra.CompletionFunc {
	return func(cmd *cobra.Command, _ []string, typed string) (found []string, _ cobra.ShellCompDirective) {
		if e, err := engine.Open(); err == nil {
			words(cmd.Context(), e, func(note string, names ...string) {
				// Shells pass these lines through expansions of their own.
				fits := func(name string) bool {
					return strings.HasPrefix(name, typed) && name == ui.Clean(name) && !strings.ContainsAny(name, "$`")
				}
				if i := slices.IndexFunc(names, fits); i >= 0 {
					note = strings.NewReplacer("$", "", "`", "").Replace(ui.Cut(ui.Clean(note), 60))
					found = append(found, cobra.CompletionWithDesc(names[i], note))
				}
			})
		}
		return found, cobra.ShellCompDirectiveNoFileComp
	}
}

// listOf completes the last of several words with commas between.
func listOf(complete cobra.CompletionFunc) cobra.CompletionFunc {
	return func(cmd *cobra.Command, args []string, typed string) ([]string, cobra.ShellCompDirective) {
		last := strings.LastIndex(typed, ",") + 1
		if strings.Trim(typed[:last], "abcdefghijklmnopqrstuvwxyz,") != "" { // a shell would expand what is given back
			return nil, cobra.ShellCompDirectiveNoFileComp
		}
		found, directive := complete(cmd, args, typed[last:])
		for i := range found {
			found[i] = typed[:last] + found[i]
		}
		return found, directive
	}
}

func workerNames(reach work.Reach, wanted func(models.Worker) bool) source {
	return func(_ context.Context, e *engine.Engine, add offer) {
		all, _ := e.Fleet.Workers.Glance()
		for i, names := range e.Workers.Names(all, reach) {
			if w := all[i]; wanted == nil || wanted(w) {
				add(strings.TrimSuffix(string(w.State)+": "+w.Task, ": "), names...)
			}
		}
	}
}

func removedNames(_ context.Context, e *engine.Engine, add offer) {
	for _, names := range e.Workers.Names(e.Workers.Removed(), work.AnyRepository) {
		add("", names...)
	}
}

func pageNames(_ context.Context, _ *engine.Engine, add offer) {
	eachPage(func(topic, title string) { add(title, topic) })
}

func agentNames(_ context.Context, e *engine.Engine, add offer) {
	for _, name := range e.Agents.Installed() {
		add("", name)
	}
}

func ticketKeys(_ context.Context, e *engine.Engine, add offer) {
	all, _ := e.Tickets.List()
	for _, t := range all {
		add(ticketState(t), t.Key)
	}
}

func watchIDs(wanted ...models.WatchStatus) source {
	return func(_ context.Context, e *engine.Engine, add offer) {
		all, _ := e.Fleet.Watches.List()
		for _, w := range all {
			if slices.Contains(wanted, w.Status) {
				add(w.Title, w.ID)
			}
		}
	}
}

// pluginWatchKinds adds to the built-in kinds, which are commands.
func pluginWatchKinds(_ context.Context, e *engine.Engine, add offer) {
	for _, kind := range e.Watches.Describe() {
		if strings.Contains(kind.Name, ".") {
			add("Until "+kind.Until, kind.Name)
		}
	}
}

func jobIDs(ctx context.Context, e *engine.Engine, add offer) {
	all, _ := e.Panels.List(ctx)
	for _, p := range all {
		for _, job := range p.Jobs {
			add(p.Title+": "+job.Tool, job.ID)
		}
	}
}

func pluginNames(more ...string) source {
	return func(_ context.Context, e *engine.Engine, add offer) {
		for _, name := range append(e.Plugins.Store.Names(), more...) {
			add("", name)
		}
	}
}

func hostNames(more ...string) source {
	return func(_ context.Context, e *engine.Engine, add offer) {
		for _, name := range append(e.Hosts.Names(), more...) {
			add("", name)
		}
	}
}
