package poll

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"syscall"
	"time"

	"jig/engine/agent/registry"
	"jig/engine/extend"
	"jig/engine/extend/watch"
	"jig/engine/sys/proc"
	"jig/engine/sys/self"
	"jig/engine/work/person"
	"jig/engine/work/worker"
	"jig/models"
)

// The hidden jig commands that call Poll and Deliver. An agent's watch uses person.AgentPoll in place of the first.
const (
	Command     = "_poll"
	TellCommand = "_tell"
)

const (
	// pollTail is how much of the end of a command's output is read.
	pollTail = 64 << 10
	// ExitNotNow is TellCommand's code for a worker that cannot take a message now.
	ExitNotNow = 75
)

// helper is one of jig's hidden commands on this engine's folders.
func (p *Poller) helper(args ...string) (proc.Cmd, error) {
	jig, err := self.Path(p.Dirs)
	return proc.Cmd{Argv: append([]string{jig}, args...), Dir: "/", Limit: pollTail, Env: append(proc.Without(os.Environ(), worker.EnvID, worker.EnvName),
		"HOME="+p.Dirs.Home, "JIG_STATE_DIR="+p.Dirs.State, "XDG_CONFIG_HOME="+filepath.Dir(p.Dirs.Config), "XDG_DATA_HOME="+filepath.Dir(p.Dirs.Data),
	)}, err
}

// polled is what Command prints. The command's output goes to its stderr.
type polled struct {
	Code  int
	Error string
}

// runCommand runs a watch's command from a process of its own, as an agent's
// commands are: credentials are lent only to that process's descendants.
func (p *Poller) runCommand(ctx context.Context, w models.Watch) (code int, output string, err error) {
	name := Command
	if w.Consent != nil {
		name = person.AgentPoll
	}
	cmd, err := p.helper(name, w.ID)
	if err != nil {
		return 0, "", err
	}
	if _, err := os.Stat(w.Dir); err != nil {
		return 0, "", fmt.Errorf("the folder that it runs in is gone: %w", err)
	}
	cmd.Dir, cmd.Env = w.Dir, append(cmd.Env, "PWD="+w.Dir, "PATH="+cmp.Or(w.Path, os.Getenv("PATH")))
	res, err := proc.Run(ctx, cmd)
	var out polled
	switch {
	case json.Unmarshal(res.Stdout, &out) != nil:
		return 0, "", cmp.Or(err, errors.New("jig's helper gave no answer"))
	case out.Error != "":
		return 0, "", errors.New(out.Error)
	}
	return out.Code, string(res.Stderr), nil
}

// Poll runs a watch's command once, and then ends its own process group.
func (p *Poller) Poll(ctx context.Context, id string) error {
	if err := person.Check(p.Dirs, os.Getppid()); err != nil {
		return err
	}
	// The daemon has a shorter limit, but may have been killed.
	ctx, cancel := context.WithTimeout(ctx, watch.PollTimeout+5*time.Second)
	defer cancel()
	var out polled
	var err error
	if out.Code, err = p.pollCommand(ctx, id); err != nil {
		out.Error = err.Error()
	}
	err = json.NewEncoder(os.Stdout).Encode(out)
	if syscall.Getpgrp() == os.Getpid() { // or each poll would add to what the last one left running
		_ = proc.SignalGroup(os.Getpid(), syscall.SIGKILL)
	}
	return err
}

func (p *Poller) pollCommand(ctx context.Context, id string) (int, error) {
	w, err := p.Watches.Store.Get(id)
	if err != nil {
		return 0, err
	}
	kind := p.Watches.Kinds(extend.Live{}).Find(w.Kind)
	spec, err := watch.ReadSpec(w.Spec)
	if err != nil || kind == nil {
		return 0, cmp.Or(err, watch.ErrUnknown)
	}
	admitted, err := p.admit(ctx, w, kind.Reach(spec))
	if err != nil {
		return 0, err
	}
	runner, err := p.Calls.Runner(nil, proc.Streams{Out: os.Stderr, Err: os.Stderr})
	if err != nil {
		return 0, err
	}
	runner.Relay = nil // a watch starts no watch
	return runner.Poll(ctx, admitted)
}

// Tell delivers from a process of its own, which goes on if the daemon is killed,
// so that no message is left half typed.
func (w *delegate) Tell(workerID string) error {
	cmd, err := w.helper(TellCommand, workerID)
	if err != nil {
		return err
	}
	res, err := proc.Run(context.Background(), cmd)
	if res.Code == ExitNotNow {
		return watch.ErrNotNow
	}
	return err
}

// Deliver gives a worker the results that it is owed. later is set if it is in use.
func (p *Poller) Deliver(id string) (later bool, err error) {
	if err := person.Only(p.Dirs); err != nil {
		return false, err
	}
	p.Workers.Manager.Agents = append(p.Workers.Manager.Agents, registry.Demo()...)
	err = p.Watches.Store.Deliver(context.Background(), id, mailbox{p.Workers.Manager, id})
	return errors.Is(err, watch.ErrNotNow) || errors.Is(err, worker.ErrNotNow), err
}

type mailbox struct {
	workers *worker.Manager
	id      string
}

func (m mailbox) Prompts() int {
	l, err := m.workers.Load(m.id)
	if err != nil {
		return 0
	}
	return l.Prompts
}

func (m mailbox) Type(ctx context.Context, text string, begin func() error) error {
	return m.workers.Tell(ctx, m.id, text, begin)
}
