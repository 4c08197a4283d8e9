package engine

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

	"jig/engine/agent/demo"
	"jig/engine/extend/watch"
	"jig/engine/sys/proc"
	"jig/engine/work/worker"
	"jig/models"
)

// The hidden jig commands that call RunPoll and TellWorker.
const (
	PollCommand = "_poll"
	TellCommand = "_tell"
)

const (
	// pollTail is how much of the end of a command's output is read.
	pollTail = 64 << 10
	// ExitNotNow is TellCommand's code for a worker that cannot take a message now.
	ExitNotNow = 75
)

// helper is one of jig's hidden commands on this engine's folders.
func (e *Engine) helper(args ...string) (proc.Cmd, error) {
	jig, err := e.workers.Jig()
	return proc.Cmd{Argv: append([]string{jig}, args...), Dir: "/", Limit: pollTail, Env: append(proc.Without(os.Environ(), worker.EnvID, worker.EnvName),
		"HOME="+e.dirs.Home, "JIG_STATE_DIR="+e.dirs.State, "XDG_CONFIG_HOME="+filepath.Dir(e.dirs.Config), "XDG_DATA_HOME="+filepath.Dir(e.dirs.Data),
	)}, err
}

// polled is what PollCommand prints. The command's output goes to its stderr.
type polled struct {
	Code  int
	Error string
}

// runPoll runs a watch's command from a process of its own, as an agent's
// commands are: credentials are lent only to that process's descendants.
func (e *Engine) runPoll(ctx context.Context, w models.Watch) (code int, output string, err error) {
	cmd, err := e.helper(PollCommand, w.ID)
	if err != nil {
		return 0, "", err
	}
	if _, err := os.Stat(w.Dir); err != nil {
		return 0, "", fmt.Errorf("the folder that it runs in is gone: %w", err)
	}
	cmd.Dir, cmd.Env = w.Dir, append(cmd.Env, "PWD="+w.Dir, "PATH="+cmp.Or(w.Path, os.Getenv("PATH")))
	res, err := proc.Run(ctx, cmd)
	var p polled
	switch {
	case json.Unmarshal(res.Stdout, &p) != nil:
		return 0, "", cmp.Or(err, errors.New("jig's helper gave no answer"))
	case p.Error != "":
		return 0, "", errors.New(p.Error)
	}
	return p.Code, string(res.Stderr), nil
}

// RunPoll runs a watch's command once, and then ends its own process group.
func (e *Engine) RunPoll(ctx context.Context, id string) error {
	if err := e.notWorkers(os.Getppid()); err != nil {
		return err
	}
	// The host has a shorter limit, but may have been killed.
	ctx, cancel := context.WithTimeout(ctx, watch.PollTimeout+5*time.Second)
	defer cancel()
	var p polled
	var err error
	if p.Code, err = e.pollCommand(ctx, id); err != nil {
		p.Error = err.Error()
	}
	err = json.NewEncoder(os.Stdout).Encode(p)
	if syscall.Getpgrp() == os.Getpid() { // or each poll would add to what the last one left running
		_ = proc.SignalGroup(os.Getpid(), syscall.SIGKILL)
	}
	return err
}

func (e *Engine) pollCommand(ctx context.Context, id string) (int, error) {
	w, err := e.shelf().Get(id)
	if err != nil {
		return 0, err
	}
	kind := e.kinds(nil).Find(w.Kind)
	spec, err := watch.ReadSpec(w.Spec)
	if err != nil || kind == nil {
		return 0, cmp.Or(err, watch.ErrUnknown)
	}
	admitted, err := e.admitPoll(ctx, w, kind.Reach(spec))
	if err != nil {
		return 0, err
	}
	runner, err := e.runner(nil, proc.Streams{Out: os.Stderr, Err: os.Stderr})
	if err != nil {
		return 0, err
	}
	runner.Relay = nil // a watch starts no watch
	return runner.Poll(ctx, admitted)
}

// Tell delivers from a process of its own, which goes on if the host is killed,
// so that no message is left half typed.
func (w *watchWorld) Tell(workerID string) error {
	cmd, err := w.engine.helper(TellCommand, workerID)
	if err != nil {
		return err
	}
	res, err := proc.Run(context.Background(), cmd)
	if res.Code == ExitNotNow {
		return watch.ErrNotNow
	}
	return err
}

// TellWorker gives a worker the results that it is owed. later is set if it is in use.
func (e *Engine) TellWorker(id string) (later bool, err error) {
	if err := e.PersonOnly(); err != nil {
		return false, err
	}
	e.workers.Agents = append(e.workers.Agents, demo.Agent{})
	err = e.shelf().Deliver(context.Background(), id, mailbox{e.workers, id})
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
