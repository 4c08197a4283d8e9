// Package guard holds the engine's part for agents' calls. The packages below it
// judge a call, ask about it, confine it, clean its result and record it.
package guard

import (
	"context"
	"fmt"
	"io"
	"os"
	"time"

	"jig/engine/agent"
	"jig/engine/agent/registry"
	"jig/engine/guard/admission"
	"jig/engine/guard/command"
	"jig/engine/guard/hook"
	"jig/engine/guard/record"
	"jig/engine/guard/retention"
	"jig/engine/sys/ipc"
	"jig/engine/sys/proc"
	"jig/engine/sys/store"
	"jig/engine/work"
	"jig/engine/work/check"
	"jig/engine/work/person"
	"jig/engine/work/worker"
	"jig/models"
)

// Calls is what an agent's hooks, shell commands and MCP servers run through.
type Calls struct {
	Dirs      store.Dirs
	Agents    registry.Agents
	Repos     *work.Repos
	Workers   *work.Workers
	Admission admission.Controller
	Pruner    retention.Pruner
	// Relay carries out `jig watch` for a command in the sandbox.
	Relay command.RelayHandler
}

// HookFor returns the handler of an agent's hook events.
func (c *Calls) HookFor(a agent.Agent) hook.Hook {
	h := hook.Hook{Controller: c.Admission, Pruner: c.Pruner}
	h.Agent = a
	return h
}

// Hook handles one hook event. After an error the call must be blocked.
func (c *Calls) Hook(ctx context.Context, name string, in io.Reader, out io.Writer) error {
	a, err := c.Agents.Find(name)
	if err != nil {
		return fmt.Errorf("jig could not decide: %w", err)
	}
	return c.HookFor(a).Run(ctx, in, out)
}

// Mask copies in to out, redacted and masked as a production result is. After
// an error, out holds only lines that were cleaned.
func (c *Calls) Mask(in io.Reader, out io.Writer) error {
	stream := c.Admission.CleanerFor(true).Stream(out)
	if _, err := io.Copy(stream, in); err != nil {
		return err
	}
	return stream.Close()
}

// Run runs an agent's shell line on this process's streams, and returns
// its exit code. An error means that it did not run.
func (c *Calls) Run(ctx context.Context, name, line string) (int, error) {
	a, err := c.Agents.Find(name)
	if err != nil {
		return 0, err
	}
	runner, err := c.Runner(a, proc.Streams{In: os.Stdin, Out: os.Stdout, Err: os.Stderr})
	if err != nil {
		return 0, err
	}
	return runner.Run(ctx, line)
}

// Runner returns a runner of shell commands. Its agent may be nil.
func (c *Calls) Runner(a agent.Agent, streams proc.Streams) (command.Runner, error) {
	self, err := os.Executable()
	sockets := ipc.Sockets(c.Dirs)
	for _, x := range c.Workers.Manager.Muxes {
		sockets = append(sockets, x.Sockets()...)
	}
	return command.Runner{Controller: c.HookFor(a).Controller, Self: self, Sockets: sockets, Streams: streams, Relay: c.Relay}, err
}

// Check runs one program of a check in the sandbox.
func (c *Calls) Check(ctx context.Context, p check.Program) (int, error) {
	runner, err := c.Runner(nil, proc.Streams{})
	if err != nil {
		return 0, err
	}
	return runner.Check(ctx, p)
}

// Filter cleans stdin to stdout for the processes that a command left running.
func (c *Calls) Filter(personal bool) {
	command.Filter(c.Admission.CleanerFor(personal), os.Stdin, os.Stdout)
}

// RestoreSwept puts back what a worker's sandbox last took, and names it.
func (c *Calls) RestoreSwept(ctx context.Context, w models.Worker) ([]string, error) {
	if err := person.Only(c.Dirs); err != nil {
		return nil, err
	}
	return command.RestoreSwept(ctx, c.Dirs, w)
}

// Tasks returns a worker's background commands, oldest first.
func (c *Calls) Tasks(id string) []models.Task { return command.Tasks(worker.FolderOf(c.Dirs, id)) }

// Day sums the records of the day that holds t.
func (c *Calls) Day(t time.Time) (models.Day, error) { return record.Sum(c.Dirs, t) }
