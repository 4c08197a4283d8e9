package worker

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"strings"
	"sync"

	"jig/config"
	"jig/engine/sys/proc"
	"jig/engine/sys/store"
	"jig/engine/work/checkpoint"
	"jig/models"
)

// Spawn makes a worker and starts its agent, or queues it. With several agents it
// makes one for each, and returns the first. All that can be checked is checked
// first, and if a worker then fails to start, all are undone.
func (m *Manager) Spawn(ctx context.Context, repo models.Repo, cfg config.Config, s models.Spawn) (*Log, error) {
	plans, err := m.planAll(ctx, repo, cfg, s)
	if err != nil {
		return nil, err
	}
	if err := m.Dirs.Register(repo); err != nil {
		return nil, err
	}
	releaseRoom, err := m.admitSpawn(ctx, s, len(plans))
	if err != nil {
		return nil, err
	}
	releaseRoom = sync.OnceFunc(releaseRoom)
	defer releaseRoom()
	var made []*Log
	undo := func(failed spawnPlan, cause error) error {
		if len(plans) > 1 {
			cause = fmt.Errorf("%s could not start, so none of its siblings is kept: %w", failed.origin.Name, cause)
		}
		for _, l := range made {
			cause = m.rollBackSpawn(context.WithoutCancel(ctx), l, cause)
		}
		return cause
	}
	for _, p := range plans {
		l, release, err := m.reserve(ctx, ID(repo, p.origin.Name), repo, p.origin.Name)
		if err != nil {
			return nil, undo(p, err)
		}
		defer release()
		if err := m.enlist(ctx, l, cfg, p); err != nil {
			return nil, undo(p, errors.Join(err, l.Folder.remove()))
		}
		made = append(made, l)
	}
	releaseRoom()
	// No agent starts until every worktree is ready, so that undoing one loses no work.
	for i := 0; i < len(plans) && s.After == ""; i++ {
		if err := m.makeReady(ctx, made[i], cfg, plans[i]); err != nil {
			return nil, undo(plans[i], err)
		}
	}
	for i := 0; i < len(plans) && s.After == ""; i++ {
		if err := m.launch(ctx, made[i], plans[i].mux); err != nil {
			return nil, undo(plans[i], err)
		}
	}
	if !s.Auto && !s.Sent { // the machine that sent it looks after its issues
		err = m.Dirs.Track(repo)
	}
	return made[0], cmp.Or(err, made[0].Refresh())
}

// enlist logs a new worker and makes its worktree, or queues it.
func (m *Manager) enlist(ctx context.Context, l *Log, cfg config.Config, p spawnPlan) error {
	if p.origin.After != "" {
		return m.queue(ctx, l, p.origin)
	}
	if err := m.logSpawn(ctx, l, p.origin); err != nil {
		return err
	}
	return m.create(ctx, l, cfg, p)
}

// begin sets a new worktree up, and starts the agent in it.
func (m *Manager) begin(ctx context.Context, l *Log, cfg config.Config, p spawnPlan) error {
	if err := m.makeReady(ctx, l, cfg, p); err != nil {
		return err
	}
	return m.launch(ctx, l, p.mux)
}

// makeReady does all that comes before the launch.
func (m *Manager) makeReady(ctx context.Context, l *Log, cfg config.Config, p spawnPlan) error {
	report := l.Folder.logging(p.report)
	if err := m.copyPolicy(ctx, l.Folder); err != nil {
		return err
	}
	if err := m.setUp(ctx, l, cfg.Worktree.OnCreate, report); err != nil {
		return err
	}
	report.Tell(models.StepBegun, "starting %s", cmp.Or(l.Origin.Agent, "the command"))
	// The first checkpoint reads every file, which no hook has the time for.
	// If it fails, the first turn tries again and tells the person.
	_, _ = m.Checkpoints(*l.Origin, cfg.Checkpoints).Save(ctx, checkpoint.Spawned, "", true)
	_ = m.Owner(l.Folder.ID(), *l.Origin, cfg.Checkpoints).EndAll(ctx)
	return nil
}

func (m *Manager) checkProgram(origin models.Origin) error {
	if origin.Agent != "" {
		a, err := m.agent(origin.Agent)
		if err != nil {
			return err
		}
		return a.Check()
	}
	// A relative path is found in the worktree, which may not exist yet.
	program := origin.Command[0]
	if strings.Contains(program, "/") && !filepath.IsAbs(program) {
		return nil
	}
	if _, err := proc.Look(program); err != nil {
		return fmt.Errorf("%w; install it, or give its full path", err)
	}
	return nil
}

func (m *Manager) checkNameFree(repo models.Repo, name string) error {
	if Exists(m.Dirs, repo, name) {
		return fmt.Errorf("%s already has a worker %s; choose another name, or remove it with `jig rm %s`", repo.Name, name, proc.Quote(name))
	}
	return nil
}

// reserve takes a name, so that of two spawns or restores only one goes on.
func (m *Manager) reserve(ctx context.Context, id string, repo models.Repo, name string) (l *Log, release func(), err error) {
	l = &Log{Folder: FolderOf(m.Dirs, id)}
	if err := store.MakeDir(string(l.Folder)); err != nil {
		return nil, nil, err
	}
	if release, err = lockBusy(ctx, l.Folder, name); err != nil {
		return nil, nil, err
	}
	if err = m.checkNameFree(repo, name); err == nil && l.Refresh() == nil && l.Events > 0 {
		err = fmt.Errorf("%s holds events that this jig cannot read; upgrade jig, or choose another name", l.Folder)
	}
	if err != nil {
		release()
		return nil, nil, err
	}
	return l, release, nil
}

// rollBackSpawn removes what a failed spawn made. If it cannot, the worker stays listed
// as failed, so that nothing is left unseen.
func (m *Manager) rollBackSpawn(ctx context.Context, l *Log, cause error) error {
	err := l.Refresh()
	if err == nil {
		err = m.stop(ctx, l)
	}
	if err == nil {
		err = m.Trees.Discard(ctx, treeOf(l))
	}
	if err == nil {
		err = l.Folder.remove()
	}
	if err == nil {
		return cause
	}
	_ = l.Folder.Append(models.Event{Type: models.EventFailed, Text: firstLine(cause)})
	return fmt.Errorf("%w\nThe worker could not be undone (%w); remove it with `jig rm %s`", cause, err, proc.Quote(l.Origin.Name))
}
