package work

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"sync"
	"time"

	"jig/config"
	"jig/engine/sys/fspath"
	"jig/engine/sys/git"
	"jig/engine/sys/proc"
	"jig/engine/sys/store"
	"jig/engine/work/land"
	"jig/engine/work/nudge"
	"jig/engine/work/person"
	"jig/engine/work/worker"
	"jig/models"
)

// Workers starts, lists, steers and removes workers. It gives the Manager the
// config that each action needs, and refuses a worker what only a person may do.
type Workers struct {
	Dirs     store.Dirs
	Repos    *Repos
	Settings *Settings
	Manager  *worker.Manager
	// Elsewhere lists the workers on other hosts, as they were last seen.
	Elsewhere func() []models.Worker

	// changes is held by the spawns, undos, landings and removals under way.
	changes sync.RWMutex
}

// timelineLength is how many events a timeline goes back.
const timelineLength = 500

// Spawn makes a worker and starts it, or leaves nothing behind.
func (ws *Workers) Spawn(ctx context.Context, s models.Spawn) (models.Worker, error) {
	ws.changes.RLock()
	defer ws.changes.RUnlock()
	repo, cfg, err := ws.Prepare(ctx, &s)
	if err != nil {
		return models.Worker{}, err
	}
	log, err := ws.Manager.Spawn(ctx, repo, cfg, s)
	if untrusted := new(git.UntrustedError); errors.As(err, &untrusted) {
		err = &models.UntrustedError{Repo: repo, Programs: untrusted.Programs}
	}
	if err != nil {
		return models.Worker{}, err
	}
	if s.Remember {
		ws.Remember(s, log.Origin.Agent)
	}
	return log.Worker(time.Now(), ws.Settings.Silence(repo)), nil
}

// Prepare finds a spawn's repository and config, wherever it is to run, and makes its folder absolute.
func (ws *Workers) Prepare(ctx context.Context, s *models.Spawn) (models.Repo, config.Config, error) {
	at, err := ws.Repos.Locate(s.Dir)
	if err == nil && s.ForkHead != "" {
		err = person.Only(ws.Dirs)
	}
	if err != nil {
		return at.Repo, config.Config{}, err
	}
	for _, w := range ws.Elsewhere() {
		if w.Repo.Is(at.Repo) && slices.Contains(models.SiblingNames(s.Name, s.Agents()), w.Name) {
			return at.Repo, config.Config{}, fmt.Errorf("%s already has a worker %s, on %s; choose another name, or remove it with `jig rm %s`",
				at.Repo.Name, w.Name, w.Host, proc.Quote(w.Name))
		}
	}
	s.Dir = fspath.From(ws.Repos.folder(), cmp.Or(fspath.Expand(s.Dir, ws.Dirs.Home), "."))
	cfg := ws.Settings.Of(at.Repo.Checkout)
	if s.Base == "" {
		cfg.Worktree.Base = ws.Manager.Trees.StartingBase(ctx, at.Repo, cfg.Worktree.Base, s.Report)
	}
	return at.Repo, cfg, nil
}

// Get describes one worker as its log has it now, without asking git.
func (ws *Workers) Get(id string) (models.Worker, error) {
	log, err := ws.Manager.Load(id)
	if err != nil {
		return models.Worker{}, err
	}
	return log.Worker(time.Now(), ws.Settings.Silence(log.Origin.Repo)), nil
}

// Send types a message into a worker, where that is safe, and submits it.
func (ws *Workers) Send(ctx context.Context, id, text string) error {
	return ws.Manager.Send(ctx, id, text)
}

// Kill ends a worker's agent, and keeps its worktree.
func (ws *Workers) Kill(ctx context.Context, id string) error { return ws.Manager.Kill(ctx, id) }

// Resume starts a worker again, in the agent session that it last had.
func (ws *Workers) Resume(ctx context.Context, id string) error {
	log, err := ws.Manager.Load(id)
	if err != nil {
		return err
	}
	return ws.Manager.Resume(ctx, id, ws.Settings.Of(log.Origin.Repo.Checkout).Spawn.Mux)
}

// Remove deletes a worker, or refuses with a *models.UnsavedError.
func (ws *Workers) Remove(ctx context.Context, id string, force bool) (models.Removal, error) {
	ws.changes.RLock()
	defer ws.changes.RUnlock()
	return ws.Manager.Remove(ctx, id, force)
}

// FinishLandings sees to those that were killed halfway.
func (ws *Workers) FinishLandings(ctx context.Context) error {
	ws.changes.RLock()
	defer ws.changes.RUnlock()
	return (&land.Lander{Workers: ws.Manager}).FinishAll(ctx)
}

// Screen returns what a worker's terminal shows.
func (ws *Workers) Screen(ctx context.Context, id string) (models.Screen, error) {
	log, err := ws.Manager.Load(id)
	if err != nil {
		return models.Screen{}, err
	}
	return ws.Manager.Screen(ctx, log)
}

// Fit sizes a worker's terminal to a preview of it.
func (ws *Workers) Fit(ctx context.Context, id string, cols, rows int) error {
	return ws.Manager.Fit(ctx, id, cols, rows)
}

// Timeline returns a worker's latest events, oldest first.
func (ws *Workers) Timeline(id string) ([]models.Event, error) {
	return worker.FolderOf(ws.Dirs, id).Timeline(timelineLength)
}

// SetSandbox switches a worker's sandbox off until its agent next starts, or on again.
func (ws *Workers) SetSandbox(ctx context.Context, id string, on bool) error {
	if err := person.Only(ws.Dirs); err != nil {
		return err
	}
	return ws.Manager.SetSandbox(ctx, id, on)
}

// Hold keeps Wait from returning until release is called.
func (ws *Workers) Hold() (release func()) {
	ws.changes.RLock()
	return ws.changes.RUnlock
}

// Wait returns once no worker is half made, half landed or half removed.
func (ws *Workers) Wait() {
	ws.changes.Lock()
	defer ws.changes.Unlock()
}

// Changing reports whether Wait would have to wait.
func (ws *Workers) Changing() bool {
	if !ws.changes.TryLock() {
		return true
	}
	ws.changes.Unlock()
	return false
}

// Untrusted lists the commands that this repository names, in jig's config or
// in git's, and that the user has yet to trust.
func (ws *Workers) Untrusted(ctx context.Context) ([]models.Program, error) {
	at, err := ws.Repos.Locate("")
	if err != nil {
		return nil, err
	}
	programs, err := ws.Repos.Git.Untrusted(ctx, ws.Repos.Cwd)
	if h, err := ws.Repos.Open(ctx, at.Repo); err == nil {
		programs = append(programs, h.UntrustedSigners()...)
	}
	return append(ws.Manager.Untrusted(ctx, at.Repo, ws.Settings.Of(at.Repo.Checkout)), programs...), err
}

// InUse reports whether someone is using a worker's terminal.
func (ws *Workers) InUse(ctx context.Context, id string) bool { return ws.Manager.InUse(ctx, id) }

// Nudge types a nudge into a worker.
func (ws *Workers) Nudge(ctx context.Context, id string, due nudge.Due) error {
	return ws.Manager.Nudge(ctx, id, due)
}

// PutToSleep stops an idle agent until it is needed.
func (ws *Workers) PutToSleep(ctx context.Context, id, why string) error {
	return ws.Manager.PutToSleep(ctx, id, why)
}

// Shortage says how memory is short, or returns "".
func (ws *Workers) Shortage() string { return ws.Manager.Shortage() }

// Crowded says why the machine has no room for another worker, or returns "".
func (ws *Workers) Crowded() string { return ws.Manager.Crowded(1) }

// Progress counts a worker's commits and changes. After an error they are zero.
func (ws *Workers) Progress(ctx context.Context, of models.Worker) *models.Progress {
	progress, _ := ws.Repos.Git.Progress(ctx, of.Worktree, of.Base)
	return &progress
}
