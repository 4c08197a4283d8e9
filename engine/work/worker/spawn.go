package worker

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"jig/config"
	"jig/engine/sys/proc"
	"jig/engine/sys/store"
	"jig/engine/work/checkpoint"
	"jig/models"
)

// Spawn makes a worker and starts its agent, or queues it. All that can be checked
// is checked first, and a worker that then fails to start is undone.
func (m *Manager) Spawn(ctx context.Context, repo models.Repo, cfg config.Config, s models.Spawn) (*Log, error) {
	p, err := m.plan(ctx, repo, cfg, s)
	if err != nil {
		return nil, err
	}
	if err := m.Dirs.Register(repo); err != nil {
		return nil, err
	}
	l, release, err := m.reserve(ctx, ID(repo, p.origin.Name), repo, p.origin.Name)
	if err != nil {
		return nil, err
	}
	defer release()
	if s.After != "" {
		err = m.queue(ctx, l, p.origin)
	} else if err = m.logSpawn(ctx, l, p.origin); err == nil {
		err = m.create(ctx, l, cfg, p)
	}
	if err != nil {
		return nil, errors.Join(err, os.RemoveAll(string(l.Folder)))
	}
	if s.After == "" {
		if err := m.begin(ctx, l, cfg, p); err != nil {
			return nil, m.rollBackSpawn(context.WithoutCancel(ctx), l, err)
		}
	}
	if !s.Auto {
		err = m.Dirs.Track(repo)
	}
	return l, cmp.Or(err, l.Refresh())
}

// begin sets a new worktree up, and starts the agent in it.
func (m *Manager) begin(ctx context.Context, l *Log, cfg config.Config, p spawnPlan) error {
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
	return m.launch(ctx, l, p.mux)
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
		err = os.RemoveAll(string(l.Folder))
	}
	if err == nil {
		return cause
	}
	_ = l.Folder.Append(models.Event{Type: models.EventFailed, Text: firstLine(cause)})
	return fmt.Errorf("%w\nThe worker could not be undone (%w); remove it with `jig rm %s`", cause, err, proc.Quote(l.Origin.Name))
}
