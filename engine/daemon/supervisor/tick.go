package supervisor

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"sync"
	"sync/atomic"
	"time"

	"jig/config"
	"jig/engine/work/worker"
	"jig/models"
)

// tick is one round of work, and its tally.
type tick struct {
	*Supervisor
	ctx   context.Context
	awake time.Time
	jobs  sync.WaitGroup
	// typed counts the nudges that were tried; nudges, those that arrived.
	actions, typed, nudges, failures atomic.Int32
}

// site is one repository in a tick.
type site struct {
	repo models.Repo
	cfg  config.Config
	// logs are the tick's own copies.
	logs []*worker.Log
	// rivalled is set when another repository would spawn the same issues.
	rivalled bool
}

func (s *Supervisor) tick(ctx context.Context) {
	t := &tick{Supervisor: s, ctx: ctx}
	var sites map[string]*site
	if !t.do(monitorActor, models.Repo{}, func() (err error) {
		unfinished := s.Workers.FinishLandings(ctx)
		sites, err = t.survey()
		return errors.Join(unfinished, err)
	}) {
		return
	}
	s.mu.Lock()
	s.ticked, t.awake = time.Now(), s.awake
	s.mu.Unlock()
	s.actors.forget(func(repo models.Repo) bool { return sites[repo.GitDir] != nil })

	idle := sleepyOf(sites) // before the visits read on in the logs
	t.jobs.Go(func() { t.putToSleep(idle) })
	workers := 0
	for _, at := range sites {
		workers += len(at.logs)
		t.jobs.Go(func() { t.visit(at) })
	}
	if s.due("prune") {
		s.postpone("prune", 24*time.Hour, 24*time.Hour)
		t.jobs.Go(func() { t.do(pruneActor, models.Repo{}, func() error { return s.Prune(ctx) }) })
	}
	t.jobs.Wait()
	if ctx.Err() == nil {
		s.Log.Info("tick", "workers", workers, "actions", t.actions.Load(), "nudges", t.nudges.Load(), "errors", t.failures.Load())
	}
}

// do runs a job, and reports whether it could. A failure is logged when it is new.
func (t *tick) do(actor string, repo models.Repo, work func() error) bool {
	ran, repeated, err := t.actors.run(job{actor, repo}, work)
	switch {
	case t.ctx.Err() != nil:
	case !ran:
		t.Log.Warn("still busy", "actor", actor, "repo", repo.Name)
	case err != nil:
		if t.failures.Add(1); !repeated {
			t.Log.Error(actor+" failed", "repo", repo.Name, "error", err)
		}
	}
	return ran
}

// survey finds the repositories that have workers, or may be given some.
func (t *tick) survey() (map[string]*site, error) {
	logs, unreadable := t.workers()
	tracked, err := t.Dirs.Tracked()
	sites := map[string]*site{}
	for _, l := range logs {
		repo := l.Origin.Repo
		if sites[repo.GitDir] == nil {
			sites[repo.GitDir] = &site{repo: repo, cfg: t.Config(repo.Checkout)}
		}
		at := sites[repo.GitDir]
		at.logs = append(at.logs, l)
		t.callPerson(l, at.cfg)
	}
	for _, repo := range tracked {
		if _, gone := os.Stat(repo.GitDir); sites[repo.GitDir] == nil && gone == nil {
			if cfg := t.Config(repo.Checkout); cfg.Issues.AutoSpawnLabels != nil {
				sites[repo.GitDir] = &site{repo: repo, cfg: cfg}
			}
		}
	}
	markRivals(sites)
	return sites, errors.Join(unreadable, err, mistakes(t.Config(""), t.Dirs.Config))
}

// mistakes returns the config's problems in the files of one folder.
func mistakes(cfg config.Config, dir string) error {
	var problems []error
	for _, p := range cfg.Problems {
		if filepath.Dir(p.File) == dir {
			problems = append(problems, errors.New(p.String()))
		}
	}
	return errors.Join(problems...)
}

// dialogPatience is how long someone who is attached has to answer by themselves.
const dialogPatience = 20 * time.Second

// callPerson tells a person, once, of what no nudge can mend: a failed set-up,
// a crashed agent, a dialog of the agent's own, or a ref that has lost commits.
func (t *tick) callPerson(l *worker.Log, cfg config.Config) {
	w, event := l.Worker(time.Now(), cfg.Health.Silence()), models.NotifyFailed
	text := fmt.Sprintf("%s: %s", w.AgentState, w.Note)
	switch {
	case l.RefLost.Text != "" && !l.RefLostTold:
		event, text = models.NotifyRefLost, l.RefLost.Text
	case w.Asleep && l.Sleep.Problem != "" && !l.Sleep.Told:
		text = "could not be woken: " + l.Sleep.Problem
	case !l.Called.Before(w.Since):
		return
	case w.AgentState == models.Asking && l.InDialog() && time.Since(w.Since) >= dialogPatience:
		event = models.NotifyRequest
	case w.AgentState != models.Failed && (!l.Crashed() || w.Agent == ""):
		return
	}
	if l.Folder.Append(models.Event{Type: models.EventEscalated}) == nil {
		t.notify(event, w, text)
	}
}

func (t *tick) notify(event string, w models.Worker, text string) {
	n := models.Notification{Event: event, Repo: w.Repo.Name, Worker: w.Name, Text: text}
	if w.Pull != nil {
		n.URL = w.Pull.URL
	}
	t.Notify(n)
}

// visit does a repository's work. Only what needs GitHub's answer waits for it.
func (t *tick) visit(at *site) {
	t.do(monitorActor, at.repo, func() error { return mistakes(at.cfg, at.repo.Checkout) })
	fetched := make(chan struct{})
	t.jobs.Go(func() {
		defer close(fetched)
		t.sync(at)
	})
	if at.cfg.Issues.AutoSpawnLabels != nil {
		t.jobs.Go(func() { t.autoSpawn(at, fetched) })
	}
	if len(at.logs) == 0 {
		return
	}
	fresh := map[string]bool{}
	t.do(githubActor, at.repo, func() error { return t.lookUp(at, fresh) })
	// Each gets its own logs, since both read on in them.
	ended := &site{repo: at.repo, cfg: at.cfg}
	for _, l := range at.logs {
		if l.Landed() || fresh[l.Folder.ID()] && l.Pull != nil && l.Pull.State.Ended() {
			ended.logs = append(ended.logs, l.Copy())
		}
	}
	t.jobs.Go(func() { t.do(pruneActor, at.repo, func() error { return each(ended, t.cleanUp) }) })
	t.do(nudgeActor, at.repo, func() error {
		return each(at, func(at *site, l *worker.Log) error {
			// One that has landed is idle with good reason, and owes no pull request.
			return t.nudge(at, l, fresh[l.Folder.ID()] && !l.Landed())
		})
	})
}

// each visits the workers that still exist, as they stand now.
func each(at *site, visit func(*site, *worker.Log) error) error {
	var problems []error
	for _, l := range at.logs {
		if created := l.Created; l.Refresh() == nil && l.Origin != nil && l.Created.Equal(created) {
			problems = append(problems, visit(at, l))
		}
	}
	return errors.Join(problems...)
}

// sync fetches. After a failure it waits longer each time, since each try may
// cost the user a prompt from their key.
func (t *tick) sync(at *site) {
	key := "sync " + at.repo.GitDir
	if !t.due(key) {
		return
	}
	t.do(syncActor, at.repo, func() error {
		err := t.Remotes.Fetch(t.ctx, at.repo)
		if err != nil {
			t.postpone(key, time.Minute, 15*time.Minute)
		} else {
			t.resume(key)
		}
		return err
	})
}
