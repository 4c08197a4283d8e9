package supervisor

import (
	"fmt"
	"slices"
	"strings"
	"sync"
	"time"

	"jig/models"
)

// The actors: the kinds of blocking work.
const (
	monitorActor = "monitor"
	syncActor    = "sync"
	githubActor  = "github"
	issuesActor  = "issues"
	spawnActor   = "spawn"
	pruneActor   = "prune"
	nudgeActor   = "nudge"
)

// hungAfter is how long a job may take before it is flagged.
const hungAfter = 10 * time.Minute

// job is one actor's work on one repository.
type job struct {
	actor string
	repo  models.Repo
}

// actors keeps track of jobs. One that hangs holds up only its own next run.
type actors struct {
	mu       sync.Mutex
	busy     map[job]time.Time
	failing  map[job]string
	finished map[string]time.Time
}

// run does a job, unless its last run still goes on. A panic is its error.
// Repeated is set for the same error as last time.
func (a *actors) run(j job, work func() error) (ran, repeated bool, err error) {
	a.mu.Lock()
	if a.busy == nil {
		a.busy, a.failing, a.finished = map[job]time.Time{}, map[job]string{}, map[string]time.Time{}
	}
	_, busy := a.busy[j]
	if !busy {
		a.busy[j] = time.Now()
	}
	a.mu.Unlock()
	if busy {
		return false, false, nil
	}
	defer func() {
		if p := recover(); p != nil {
			ran, err = true, fmt.Errorf("internal failure: %v", p)
		}
		a.mu.Lock()
		defer a.mu.Unlock()
		before := a.failing[j]
		delete(a.busy, j)
		delete(a.failing, j)
		if a.finished[j.actor] = time.Now(); err != nil {
			a.failing[j], repeated = err.Error(), before == err.Error()
		}
	}()
	return true, false, work()
}

// forget drops the failures of repositories that are no longer looked after.
func (a *actors) forget(keep func(models.Repo) bool) {
	a.mu.Lock()
	defer a.mu.Unlock()
	for j := range a.failing {
		if j.repo != (models.Repo{}) && !keep(j.repo) {
			delete(a.failing, j)
		}
	}
}

func (a *actors) status() []models.Actor {
	a.mu.Lock()
	defer a.mu.Unlock()
	var all []models.Actor
	for _, name := range []string{monitorActor, syncActor, githubActor, issuesActor, spawnActor, pruneActor, nudgeActor} {
		actor := models.Actor{Name: name, Finished: a.finished[name]}
		for j, since := range a.busy {
			if j.actor == name && (actor.BusySince.IsZero() || since.Before(actor.BusySince)) {
				actor.BusySince, actor.BusyWith, actor.Hung = since, j.repo.Name, time.Since(since) > hungAfter
			}
		}
		for j, problem := range a.failing {
			if j.actor == name {
				actor.Errors = append(actor.Errors, strings.TrimPrefix(j.repo.Name+": ", ": ")+problem)
			}
		}
		slices.Sort(actor.Errors)
		all = append(all, actor)
	}
	return all
}
