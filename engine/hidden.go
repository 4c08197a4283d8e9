package engine

import (
	"context"
	"os"

	"jig/engine/agent"
	"jig/engine/guard/command"
	"jig/engine/guard/hook"
	"jig/engine/guard/sandbox"
	"jig/engine/guard/sandbox/lend"
	"jig/engine/sys/ipc"
	"jig/engine/sys/proc"
	"jig/engine/work/mux/pty"
	"jig/engine/work/worker"
)

// The hidden jig commands, by which jig starts its own helpers.
const (
	KeeperCommand   = worker.KeeperCommand  // calls Keep
	TerminalCommand = "_terminal"           // calls HoldTerminal
	RunCommand      = agent.RunCommand      // calls RunForAgent
	FilterCommand   = command.FilterCommand // calls Filter
	InsideCommand   = sandbox.InsideCommand // calls Inside
)

// Keep runs a worker's keeper, and returns its agent's exit code.
func Keep(folder, socket string) (int, error) { return worker.RunKeeper(worker.Folder(folder), socket) }

// HoldTerminal runs one terminal of the built-in multiplexer.
func HoldTerminal(args []string) error { return pty.Serve(args) }

// RunForAgent runs an agent's shell line on this process's streams, and returns
// its exit code. An error means that it did not run.
func (e *Engine) RunForAgent(ctx context.Context, name, line string) (int, error) {
	a, err := e.agent(name)
	if err != nil {
		return 0, err
	}
	runner, err := e.runner(a, proc.Streams{In: os.Stdin, Out: os.Stdout, Err: os.Stderr})
	if err != nil {
		return 0, err
	}
	return runner.Run(ctx, line)
}

func (e *Engine) runner(a agent.Agent, streams proc.Streams) (command.Runner, error) {
	self, err := os.Executable()
	sockets := ipc.Sockets(e.dirs)
	for _, x := range e.workers.Muxes {
		sockets = append(sockets, x.Sockets()...)
	}
	return command.Runner{Guard: hook.Guard{Hook: e.hook(a), Cwd: e.cwd}, Self: self, Sockets: sockets, Streams: streams, Relay: e.watchErrand}, err
}

// Filter cleans stdin to stdout for the processes that a command left running.
func (e *Engine) Filter(personal bool) {
	command.Filter(e.guard().CleanerFor(personal), os.Stdin, os.Stdout)
}

// StandIn acts for a lent program, if argv says that jig was started as one.
func StandIn(argv []string) (code int, is bool) { return lend.StandIn(argv) }

// Inside is jig's stage within a sandbox.
func Inside(args []string) int { return sandbox.Inside(args) }
