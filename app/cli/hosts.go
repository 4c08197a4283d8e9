package cli

import (
	"cmp"
	"context"
	"errors"
	"os"
	"slices"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"jig/config"
	"jig/engine"
	"jig/engine/daemon/hosts"
	"jig/engine/sys/proc"
	"jig/models"
	"jig/views/ui"
)

func hostsCommand() *cobra.Command {
	cmd := group("hosts add|list|remove", "Run workers on other machines, over ssh")
	list := withJSON(&cobra.Command{Use: "list [--json]", Short: "List the hosts, and say whether each answers", Args: takes(0, 0)},
		"print a JSON array", printHosts,
		func(ctx context.Context, e *engine.Engine, _ []string) ([]models.Host, error) {
			warnOfConfig(e)
			return e.Hosts.List(ctx), nil
		})
	var force bool
	remove := newCommand("remove NAME [--force]", "Forget a host that has no workers; nothing is deleted there", takes(1, 1),
		func(ctx context.Context, e *engine.Engine, args []string) error {
			return report(e.Admin.RemoveHost(ctx, args[0], force), "Removed the host %s", args[0])
		})
	remove.Flags().BoolVar(&force, "force", false, "forget it even if it does not answer")
	cmd.AddCommand(addHostCommand(), list, remove)
	return cmd
}

func addHostCommand() *cobra.Command {
	var entry config.Host
	var install bool
	cmd := newCommand("add NAME [--install] [--copy] DESTINATION|-- COMMAND...", "Check a machine that ssh or a command reaches, and add it",
		func(cmd *cobra.Command, args []string) error {
			switch dash := cmd.ArgsLenAtDash(); {
			case dash == 1 && len(args) > 1 && strings.HasPrefix(args[1], "-"):
				return usage("neither a destination nor a command can start with a dash; put ssh's options in your ssh config")
			case dash == 1 && len(args) > 1:
				entry.Command = args[1:]
			case len(args) == 2:
				entry.SSH = args[1]
			default:
				return takes(1, 0)(cmd, nil)
			}
			return nil
		},
		func(ctx context.Context, e *engine.Engine, args []string) error {
			return addHost(ctx, e, args[0], entry, install)
		})
	cmd.Flags().BoolVar(&install, "install", false, "copy this jig there unasked, if it has none or another version")
	cmd.Flags().BoolVar(&entry.Copy, "copy", false, "let the files of worktree.copy, such as .env, go there")
	cmd.SetFlagErrorFunc(func(_ *cobra.Command, err error) error {
		return usage("%w; a destination cannot start with a dash, so put ssh's options in your ssh config", err)
	})
	return cmd
}

func addHost(ctx context.Context, e *engine.Engine, name string, entry config.Host, install bool) error {
	var progress progressLine
	findings, err := e.Admin.AddHost(ctx, name, entry, install, progress.report)
	progress.clear()
	if errors.As(err, new(hosts.MissingError)) && !install && interactive() {
		problem, _, _ := strings.Cut(err.Error(), "; ")
		if say("%s.", problem); confirmed(ctx, "Copy this one to ~/.local/bin there? [y/N] ") {
			return addHost(ctx, e, name, entry, true)
		}
		return errors.New("nothing was added")
	}
	printFindings(findings)
	if slices.ContainsFunc(findings, func(f models.Checkup) bool { return f.Level == models.LevelFail }) {
		return report(err, "%s is added. Mend what has failed there before you start a worker", name)
	}
	return report(err, "%s is ready. Start a worker there with `jig spawn NAME --host %[1]s --prompt TASK`", name)
}

func printHosts(all []models.Host) {
	if len(all) == 0 {
		say("No hosts. Add a machine that you can ssh to with `jig hosts add NAME DESTINATION`.")
		return
	}
	t := table{{"HOST", "VIA", "LINK", "WORKERS"}}
	for _, h := range all {
		state := either(h.Connected, "up", "down")
		if !h.Connected && !h.Seen.IsZero() {
			state += ", last up " + ui.Age(time.Since(h.Seen)) + " ago"
		}
		t.add(h.Name, h.Via, state, h.Workers)
	}
	t.print("")
	for _, h := range all {
		if h.Problem != "" {
			say("%s", h.Problem)
		}
	}
}

// onHost runs a command for a worker on that worker's host, with this process's streams.
func onHost(ctx context.Context, e *engine.Engine, w models.Worker, before, after []string) error {
	code, err := e.Fleet.Workers.Run(ctx, w.ID, before, after, proc.Streams{In: os.Stdin, Out: os.Stdout, Err: os.Stderr})
	return cmp.Or(err, exited(code))
}
