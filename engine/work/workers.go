package engine

import (
	"cmp"
	"context"
	"errors"
	"os"
	"time"

	"jig/engine/daemon/supervisor"
	"jig/engine/guard/command"
	"jig/engine/sys/git"
	"jig/engine/sys/ipc"
	"jig/engine/sys/proc"
	"jig/engine/work/worker"
	"jig/models"
)

// timelineLength is how many events a timeline goes back.
const timelineLength = 500

// Spawn makes a worker and starts it, or leaves nothing behind.
func (e *Engine) Spawn(ctx context.Context, s models.Spawn) (models.Worker, error) {
	e.changes.RLock()
	defer e.changes.RUnlock()
	at, err := e.locate(s.Dir)
	if err != nil {
		return models.Worker{}, err
	}
	s.Dir = cmp.Or(at.Root, at.GitDir)
	log, err := e.workers.Spawn(ctx, at.Repo, e.configOf(at.Repo.Checkout), s)
	if untrusted := new(git.UntrustedError); errors.As(err, &untrusted) {
		err = &models.UntrustedError{Repo: at.Repo, Programs: untrusted.Programs}
	}
	if err != nil {
		return models.Worker{}, err
	}
	return log.Worker(time.Now(), e.silence(at.Repo)), nil
}

// Agents names the agents whose programs are in PATH.
func (e *Engine) Agents() (names []string) {
	for _, a := range e.workers.Agents {
		if _, err := proc.Look(a.Name()); err == nil {
			names = append(names, a.Name())
		}
	}
	return names
}

// Workers looks once at the workers here, or at all. Outside a repository those
// are the same. An error comes beside the workers that could be read.
func (e *Engine) Workers(ctx context.Context, all bool) ([]models.Worker, error) {
	here := e.Here().GitDir
	return supervisor.Survey(ctx, e.workers, e.silences(), func(repo models.Repo) bool {
		return all || here == "" || repo.GitDir == here
	})
}

// Worker describes one worker as its log has it now, without asking git.
func (e *Engine) Worker(id string) (models.Worker, error) {
	log, err := e.workers.Load(id)
	if err != nil {
		return models.Worker{}, err
	}
	return log.Worker(time.Now(), e.silence(log.Origin.Repo)), nil
}

// Attach puts a worker's terminal in front of the person at in and out.
func (e *Engine) Attach(ctx context.Context, id string, in, out *os.File) error {
	return e.workers.Attach(ctx, id, in, out)
}

// Send types a message into a worker, where that is safe, and submits it.
func (e *Engine) Send(ctx context.Context, id, text string) error {
	return e.workers.Send(ctx, id, text)
}

// Kill ends a worker's agent, and keeps its worktree.
func (e *Engine) Kill(ctx context.Context, id string) error { return e.workers.Kill(ctx, id) }

// Resume starts a worker again, in the agent session that it last had.
func (e *Engine) Resume(ctx context.Context, id string) error {
	log, err := e.workers.Load(id)
	if err != nil {
		return err
	}
	return e.workers.Resume(ctx, id, e.configOf(log.Origin.Repo.Checkout).Spawn.Mux)
}

// Remove deletes a worker, or refuses with a *models.UnsavedError.
func (e *Engine) Remove(ctx context.Context, id string, force bool) (models.Removal, error) {
	e.changes.RLock()
	defer e.changes.RUnlock()
	return e.workers.Remove(ctx, id, force)
}

// Screen returns what a worker's terminal shows.
func (e *Engine) Screen(ctx context.Context, id string) (models.Screen, error) {
	log, err := e.workers.Load(id)
	if err != nil {
		return models.Screen{}, err
	}
	return e.workers.Screen(ctx, log)
}

// Fit sizes a worker's terminal to a preview of it.
func (e *Engine) Fit(ctx context.Context, id string, cols, rows int) error {
	return e.workers.Fit(ctx, id, cols, rows)
}

// Changes returns a worker's commits, and its diff from the base.
func (e *Engine) Changes(ctx context.Context, id string) (models.Preview, error) {
	origin := worker.FolderOf(e.dirs, id).Origin()
	if origin == nil {
		return models.Preview{}, worker.ErrUnknown
	}
	return e.workers.Git.Changes(ctx, origin.Worktree, origin.Base)
}

// Timeline returns a worker's latest events, oldest first.
func (e *Engine) Timeline(id string) ([]models.Event, error) {
	return worker.FolderOf(e.dirs, id).Timeline(timelineLength)
}

// SetSandbox switches a worker's sandbox off until its agent next starts, or on again.
func (e *Engine) SetSandbox(ctx context.Context, id string, on bool) error {
	if err := e.PersonOnly(); err != nil {
		return err
	}
	return e.workers.SetSandbox(ctx, id, on)
}

// KeepSwept puts back what a worker's sandbox last took, and names it.
func (e *Engine) KeepSwept(ctx context.Context, w models.Worker) ([]string, error) {
	if err := e.PersonOnly(); err != nil {
		return nil, err
	}
	return command.RestoreSwept(ctx, e.dirs, w)
}

// Tasks returns a worker's background commands, oldest first.
func (e *Engine) Tasks(id string) []models.Task { return command.Tasks(worker.FolderOf(e.dirs, id)) }

// Glance lists every repository's workers as their logs have them, whoever
// needs a person first. It starts no program, and needs no engine to be running.
// An error comes beside the workers that could be read.
func (e *Engine) Glance() ([]models.Worker, error) {
	logs, err := worker.NewLogs(e.dirs).Refresh()
	silence := e.silences()
	var all []models.Worker
	for _, l := range logs {
		if l.WithdrawDead(); l.Origin != nil {
			all = append(all, l.Worker(time.Now(), silence(l.Origin.Repo)))
		}
	}
	worker.Arrange(all)
	return all, err
}

// Unattended counts the live workers if no engine is there to answer them.
func (e *Engine) Unattended() (n int) {
	if ipc.Host(e.dirs) != 0 {
		return 0
	}
	logs, _ := worker.NewLogs(e.dirs).Refresh()
	for _, l := range logs {
		if !l.Worker(time.Now(), time.Hour).AgentState.Ended() {
			n++
		}
	}
	return n
}
