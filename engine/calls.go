package engine

import (
	"context"
	"fmt"
	"io"
	"os"
	"slices"
	"strings"
	"time"

	"jig/engine/agent"
	"jig/engine/agent/demo"
	"jig/engine/command"
	"jig/engine/hook"
	"jig/engine/ipc"
	"jig/engine/proc"
	"jig/engine/sandbox"
	"jig/engine/sandbox/lend"
)

// Hook handles one hook event. After an error the call must be blocked.
func (e *Engine) Hook(ctx context.Context, name string, in io.Reader, out io.Writer) error {
	a, err := e.agent(name)
	if err != nil {
		return fmt.Errorf("jig could not decide: %w", err)
	}
	return e.hook(a).Run(ctx, in, out)
}

func (e *Engine) agent(name string) (agent.Agent, error) {
	var names []string
	for _, a := range append(slices.Clone(e.workers.Agents), demo.Agent{}) {
		if a.Name() == name {
			return a, nil
		}
		names = append(names, a.Name())
	}
	return nil, fmt.Errorf("it knows no agent %q; use %s", name, strings.Join(names[:len(names)-1], " or "))
}

func (e *Engine) hook(a agent.Agent) hook.Hook {
	return hook.Hook{
		Agent: a, Dirs: e.dirs, Getenv: os.Getenv, Environ: os.Environ(), Jig: e.workers.Jig, Policy: e.policyAt, Vet: e.vetInput, Ask: e.client().Ask,
		Issue: e.issueText, Tidy: e.tidyIfDue, Version: func(ctx context.Context) string { return versionOf(ctx, a) },
	}
}

// guard is the gate for an MCP server, which does not know its agent.
func (e *Engine) guard() hook.Guard { return hook.Guard{Hook: e.hook(nil), Cwd: e.cwd} }

// versionOf returns the first word of an agent's --version that starts with a digit.
func versionOf(ctx context.Context, a agent.Agent) string {
	res, _ := proc.Run(ctx, proc.Cmd{Argv: []string{a.Name(), "--version"}, Dir: "/", Timeout: 10 * time.Second, Limit: 200})
	for word := range strings.FieldsSeq(res.Text()) {
		if word[0] >= '0' && word[0] <= '9' {
			return word
		}
	}
	return ""
}

// The hidden jig commands that call RunForAgent, Filter and Inside.
const (
	RunCommand    = agent.RunCommand
	FilterCommand = command.FilterCommand
	InsideCommand = sandbox.InsideCommand
)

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
	return command.Runner{Guard: hook.Guard{Hook: e.hook(a), Cwd: e.cwd}, Self: self, Sockets: sockets, Streams: streams, Errands: e.watchErrand}, err
}

// Filter cleans stdin to stdout for the processes that a command left running.
func (e *Engine) Filter(personal bool) {
	command.Filter(e.guard().CleanerFor(personal), os.Stdin, os.Stdout)
}

// StandIn acts for a lent program, if argv says that jig was started as one.
func StandIn(argv []string) (code int, is bool) { return lend.StandIn(argv) }

// Inside is jig's stage within a sandbox.
func Inside(args []string) int { return sandbox.Inside(args) }
