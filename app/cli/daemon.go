package cli

import (
	"context"
	"errors"
	"fmt"
	"os"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"jig/engine"
	"jig/engine/daemon/journal"
	"jig/models"
	"jig/views/ui"
)

func daemonCommand() *cobra.Command {
	cmd := group("daemon start|stop|status|logs|install|uninstall|repos|track|untrack", "Keep workers moving while no app is open")
	stop := newCommand("stop", "Stop the daemon; workers go on", takes(0, 0), func(ctx context.Context, e *engine.Engine, _ []string) error {
		ran, err := e.Daemon.Stop(ctx)
		if !ran {
			say("The daemon is not running.")
			return nil
		}
		return report(err, "Stopped the daemon")
	})
	cmd.AddCommand(trackingCommands()...)
	cmd.AddCommand(daemonStartCommand(), daemonStatusCommand(), daemonLogsCommand(), installCommand(), uninstallCommand(), stop)
	return cmd
}

func daemonStartCommand() *cobra.Command {
	var once bool
	var timeout int
	cmd := &cobra.Command{
		Use: "start [--once [--timeout S]]", Short: "Run the daemon in the foreground",
		Args: func(cmd *cobra.Command, args []string) error {
			if cmd.Flags().Changed("timeout") && (!once || timeout < 1 || timeout > 86400) {
				return usage("--timeout goes with --once, and takes 1 to 86400 seconds")
			}
			return takes(0, 0)(cmd, args)
		},
		RunE: withEngine(func(ctx context.Context, e *engine.Engine, _ []string) error {
			if once {
				return e.Daemon.TickOnce(ctx, os.Stderr, time.Duration(timeout)*time.Second)
			}
			return e.Daemon.Run(ctx, os.Stderr)
		}),
	}
	cmd.Flags().BoolVar(&once, "once", false, "do one whole tick, and exit")
	cmd.Flags().IntVar(&timeout, "timeout", 30, "wait `S` seconds for that tick")
	return cmd
}

func daemonStatusCommand() *cobra.Command {
	var asJSON bool
	cmd := newCommand("status", "Say how the daemon is; exits 0 only when it is healthy", takes(0, 0),
		func(ctx context.Context, e *engine.Engine, _ []string) error {
			status, err := e.Daemon.Status(ctx)
			switch {
			case err != nil:
			case asJSON:
				err = printJSON(status)
			default:
				printDaemon(status)
			}
			warnOlder(status)
			if err == nil && !status.Healthy() {
				return exitError{code: exitFailure}
			}
			return err
		})
	cmd.Flags().BoolVar(&asJSON, "json", false, "print a JSON object")
	return cmd
}

func warnOlder(s models.DaemonStatus) {
	if s.Older {
		say("The jig that is running is older than this one. Quit its app or run `jig daemon stop`, and start it again.")
	}
}

func printDaemon(s models.DaemonStatus) {
	printf("%s", s.State)
	if s.Started.IsZero() {
		if s.Pid != 0 {
			printf("pid %d does not answer; end it with `kill -9 %[1]d`, which loses nothing", s.Pid)
		} else if s.State == models.DaemonStalled {
			printf("it does not answer, and its pid cannot be seen from here; end the jig that holds daemon.lock in the state folder")
		}
		return
	}
	ago := func(t time.Time) string {
		if t.IsZero() {
			return "never"
		}
		return ui.Age(time.Since(t)) + " ago"
	}
	var facts, actors table
	facts.add("pid", either(s.Pid == 0, "in another pid namespace", fmt.Sprint(s.Pid))+either(s.App, " (the app)", ""))
	facts.add("uptime", time.Since(s.Started).Round(time.Second))
	facts.add("version", s.Version)
	facts.add("last tick", ago(s.LastTick))
	facts.add("log", s.Log)
	facts.print("")
	actors.add("ACTOR", "FINISHED")
	for _, a := range s.Actors {
		notes := a.Errors
		if !a.BusySince.IsZero() {
			busy := either(a.Hung, "HUNG", "busy")
			notes = append([]string{fmt.Sprintf("%s for %s %s", busy, ui.Age(time.Since(a.BusySince)), a.BusyWith)}, notes...)
		}
		actors.add(a.Name, ago(a.Finished), strings.Join(notes, "; "))
	}
	fmt.Println()
	actors.print("")
}

func daemonLogsCommand() *cobra.Command {
	var follow, path bool
	var lines uint16
	cmd := newCommand("logs [-f] [-n N] [--path]", "Print the activity log", takes(0, 0),
		func(ctx context.Context, e *engine.Engine, _ []string) error {
			reader := e.Daemon.Journal()
			if path {
				file, err := journal.Latest(reader.Dir)
				return report(err, "%s", file)
			}
			last, err := reader.Tail(int(lines))
			if err != nil && (!follow || !errors.Is(err, journal.ErrNone)) {
				return err
			}
			show := func(line string) { printf("%s", strings.TrimSuffix(line, "\n")) }
			for _, line := range last {
				show(line)
			}
			if follow {
				reader.Follow(ctx, show)
			}
			return nil
		})
	cmd.Flags().BoolVarP(&follow, "follow", "f", false, "go on printing, into the next log after a restart")
	cmd.Flags().Uint16VarP(&lines, "lines", "n", 50, "start with the last `N` lines")
	cmd.Flags().BoolVar(&path, "path", false, "print only the log's path")
	return cmd
}
