package cli

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"jig/engine"
	"jig/engine/admin/service"
)

// serviceCommand is a command about the daemon's service, for one user.
func serviceCommand(use, short string, o *service.Options, run func(context.Context, service.Installer, service.Options) error) *cobra.Command {
	cmd := newCommand(use, short, takes(0, 0), func(ctx context.Context, e *engine.Engine, _ []string) error {
		installer, options, err := e.Admin.Service(*o)
		if err != nil {
			return err
		}
		return run(ctx, installer, options)
	})
	cmd.Flags().BoolVar(&o.User, "user", false, "a systemd user unit instead of a system unit")
	cmd.Flags().StringVar(&o.As, "as", "", "the `USER` that a system unit runs as (default: you, also under sudo)")
	cmd.MarkFlagsMutuallyExclusive("user", "as")
	return cmd
}

func installCommand() *cobra.Command {
	var o service.Options
	var show bool
	cmd := serviceCommand("install [--user] [--as USER] [--env K=V] [--print]", "Run the daemon under systemd or launchd", &o,
		func(ctx context.Context, installer service.Installer, o service.Options) (err error) {
			if i := slices.IndexFunc(o.Env, func(entry string) bool { return !strings.Contains(entry, "=") }); i >= 0 {
				return usage("--env takes K=V, and number %d has no =", i+1)
			}
			var unit service.Unit
			if show {
				unit, err = installer.Plan(o)
				fmt.Print(unit.Text)
			} else {
				unit, err = installer.Install(ctx, o)
				err = report(err, "Installed %s", unit.Path)
			}
			for _, note := range unit.Notes {
				say("%s", note)
			}
			return err
		})
	cmd.Flags().StringArrayVar(&o.Env, "env", nil, "a variable for the daemon, as `K=V`; never a secret")
	cmd.Flags().BoolVar(&show, "print", false, "print the unit, and change nothing")
	return cmd
}

func uninstallCommand() *cobra.Command {
	return serviceCommand("uninstall [--user] [--as USER]", "Stop the service and remove it", &service.Options{},
		func(ctx context.Context, installer service.Installer, o service.Options) error {
			path, removed, err := installer.Uninstall(ctx, o)
			if err == nil && !removed {
				say("There is no %s to remove.", path)
				return nil
			}
			return report(err, "Removed %s", path)
		})
}
