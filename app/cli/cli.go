// Package cli is jig's command line: flags in, one engine call, text or JSON
// out. Results go to stdout and messages to stderr.
package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"log/slog"
	"os"
	"os/signal"
	"strings"
	"syscall"

	"github.com/spf13/cobra"

	"jig/engine"
	"jig/engine/agent"
	"jig/engine/daemon/journal"
	"jig/engine/guard/sandbox"
	"jig/engine/guard/sandbox/lend"
	"jig/engine/sys/self"
	"jig/engine/work"
	"jig/engine/work/worker"
)

// Exit codes. Agents take a hook's 2 as "block the call".
const (
	exitFailure = 1
	exitUsage   = 2
	exitBlock   = 2
)

// exitError ends the program with a code, and with a message if it has one.
// Any other error comes from cobra, and is a mistake in usage.
type exitError struct {
	code int
	err  error
}

func (e exitError) Error() string { return fmt.Sprint(e.err) }

func usage(format string, args ...any) error {
	return exitError{exitUsage, fmt.Errorf(format, args...)}
}

// Main runs one command line, the program's name included, and returns its exit code.
func Main(argv []string) int {
	if code, is := lend.StandIn(argv); is {
		return code
	}
	cmd, err := execute(argv[1:])
	if err == nil {
		return 0
	}
	var exit exitError
	if !errors.As(err, &exit) {
		exit = exitError{exitUsage, fmt.Errorf("%s\nRun `%s --help` for usage", strings.TrimSpace(err.Error()), cmd.CommandPath())}
	}
	if exit.err != nil {
		say("jig: %s", strings.TrimPrefix(exit.err.Error(), "jig: "))
	}
	return exit.code
}

func execute(args []string) (*cobra.Command, error) {
	// A hook runs twice for each tool call, so it does not pay for the other commands.
	if len(args) == 2 && args[0] == "hook" && !strings.HasPrefix(args[1], "-") {
		return nil, runHook(args[1])
	}
	// Nor do the stages of a shell command.
	if len(args) == 3 && args[0] == agent.RunCommand {
		return nil, runForAgent(args[1], args[2])
	}
	if len(args) > 0 && args[0] == sandbox.InsideCommand {
		return nil, exited(sandbox.Inside(args[1:]))
	}
	// Nor do the processes that each worker keeps, whose memory counts fifty times.
	if len(args) == 3 && args[0] == worker.KeeperCommand {
		code, err := worker.RunKeeper(worker.Folder(args[1]), args[2])
		return nil, cmp.Or(failure(err), exited(code))
	}
	if len(args) > 0 && args[0] == work.TerminalCommand {
		return nil, failure(work.HoldTerminal(args[1:]))
	}
	slog.SetDefault(journal.Logger(self.LogLevel(), os.Stderr))
	root := rootCommand()
	teachHelp(root)
	if len(args) > 0 && strings.HasPrefix(args[0], cobra.ShellCompRequestCmd) {
		teachCompletion(root)
	}
	root.SetArgs(args)
	return root.ExecuteC()
}

const firstGroup, machineGroup = "First steps:", "This machine:"

// otherNames returns what people who know other tools type for a command.
func otherNames(command string) []string {
	return strings.Fields(map[string]string{
		"spawn": "new start run add create", "ps": "list workers", "kill": "stop", "rm": "remove delete clean", "undo": "revert rewind rollback",
		"attach": "open switch", "path": "cd", "exec": "shell", "send": "message tell", "approvals": "approve allow deny", "setup": "init", "status": "config",
		"daemon": "logs log", "docs": "man manual",
	}[command])
}

func rootCommand() *cobra.Command {
	var all bool
	root := &cobra.Command{
		Use:   "jig",
		Short: "Run many coding agents from one screen",
		Long: "jig runs coding agents, each in its own git worktree, and puts their risky calls in front of you.\n\n" +
			"With no command it opens the app. `jig demo` shows it with scripted workers, and `jig docs start` is a guide to the first day.",
		Version: self.Version(), SilenceErrors: true, SilenceUsage: true,
		RunE: withEngine(func(ctx context.Context, e *engine.Engine, _ []string) error { return runApp(ctx, e, all) }),
	}
	root.Flags().BoolVarP(&all, "global", "g", false, "show the workers of all repositories")
	for _, part := range []struct {
		title    string
		commands []*cobra.Command
	}{
		{firstGroup, []*cobra.Command{demoCommand(), docsCommand(), doctorCommand(), setupCommand()}},
		{"Workers:", []*cobra.Command{
			spawnCommand(), psCommand(), approvalsCommand(), attachCommand(), pathCommand(), execCommand(),
			sendCommand(), killCommand(), resumeCommand(), checkpointsCommand(), undoCommand(), rmCommand(), restoreCommand(), relocateCommand(),
		}},
		{"Review and landing:", reviewCommands()},
		{"Tickets, watches and panels:", []*cobra.Command{ticketCommand(), watchCommand(), panelCommand()}},
		{"The gate:", []*cobra.Command{
			rulesCommand(), statusCommand(), recordsCommand(), trustCommand(), sandboxCommand(), maskCommand(), mcpCommand(), hooksCommand(), hookCommand(),
		}},
		{"Companies:", []*cobra.Command{pluginCommand(), profileCommand()}},
		{machineGroup, []*cobra.Command{daemonCommand(), hostsCommand(), pruneCommand(), schemaCommand(), versionCommand()}},
	} {
		root.AddGroup(&cobra.Group{ID: part.title, Title: part.title})
		for _, command := range part.commands {
			command.GroupID, command.SuggestFor = part.title, otherNames(command.Name())
			root.AddCommand(command)
		}
	}
	root.AddCommand(internalCommands()...)
	root.AddCommand(watchHelpers()...)
	root.SetHelpCommandGroupID(firstGroup)
	root.SetCompletionCommandGroupID(machineGroup)
	root.InitDefaultHelpCmd()
	root.InitDefaultCompletionCmd()
	// Left alone, these two take any word and succeed.
	for _, command := range root.Commands() {
		switch command.Name() {
		case "completion":
			command.RunE = takes(1, 0)
		case "help":
			command.Args = func(_ *cobra.Command, args []string) error {
				_, _, err := root.Find(args)
				return err
			}
		}
	}
	return root
}

type runE = func(*cobra.Command, []string) error

// interruptible runs a command until it ends or a signal asks it to. A second
// signal ends the program at once.
func interruptible(run func(context.Context, []string) error) runE {
	return func(cmd *cobra.Command, args []string) error {
		ctx, stop := signal.NotifyContext(cmd.Context(), syscall.SIGINT, syscall.SIGTERM, syscall.SIGHUP)
		defer stop()
		// A closing terminal can hang up more than once, which must not count as a second signal.
		signal.Notify(make(chan os.Signal, 1), syscall.SIGHUP)
		context.AfterFunc(ctx, stop)
		return failure(run(ctx, args))
	}
}

// handler is the body of a command that needs the engine.
type handler = func(ctx context.Context, e *engine.Engine, args []string) error

func withEngine(run handler) runE {
	return interruptible(func(ctx context.Context, args []string) error {
		e, err := engine.Open()
		if err != nil {
			return err
		}
		defer e.Hosts.Close()
		defer e.Workers.Wait()
		return run(ctx, e, args)
	})
}

// newCommand returns a command that opens the engine and calls run.
func newCommand(use, short string, args cobra.PositionalArgs, run handler) *cobra.Command {
	return &cobra.Command{Use: use, Short: short, Args: args, RunE: withEngine(run)}
}

// withJSON makes cmd a command that loads one value and prints it: as JSON with
// --json, whose help is given, and otherwise with show.
func withJSON[T any](cmd *cobra.Command, help string, show func(T), load func(context.Context, *engine.Engine, []string) (T, error)) *cobra.Command {
	asJSON := cmd.Flags().Bool("json", false, help)
	cmd.RunE = withEngine(func(ctx context.Context, e *engine.Engine, args []string) error {
		value, err := load(ctx, e, args)
		if err != nil {
			return err
		}
		if *asJSON {
			return printJSON(value)
		}
		show(value)
		return nil
	})
	return cmd
}

// failure gives exit code 1 to an error that has none.
func failure(err error) error {
	switch {
	case err == nil || errors.As(err, new(exitError)):
		return err
	case errors.Is(err, context.Canceled):
		return exitError{exitFailure, errors.New("interrupted")}
	default:
		return exitError{exitFailure, err}
	}
}

// group is a command that does nothing without one of its subcommands.
func group(use, short string) *cobra.Command {
	return &cobra.Command{Use: use, Short: short, RunE: takes(1, 0)}
}

// takes checks the number of arguments, and shows the usage if it is wrong.
func takes(least, most int) cobra.PositionalArgs {
	return func(cmd *cobra.Command, args []string) error {
		if len(args) < least || most >= 0 && len(args) > most {
			return usage("usage: %s", strings.Replace(cmd.UseLine(), " [flags]", "", 1))
		}
		return nil
	}
}

func warnOfConfig(e *engine.Engine) {
	slog.Info("config", "repository", e.Repos.Here().Checkout, "files", e.Settings.Here().Files)
	for _, problem := range e.Policy.Problems() {
		say("jig: warning: %s", problem)
	}
}
