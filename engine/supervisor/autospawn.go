package supervisor

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"time"

	"jig/config"
	"jig/engine/store"
	"jig/engine/worker"
	"jig/models"
)

// autoSpawn gives workers to the issues that are ready, as far as there is room.
// While there is none, the tracker is not asked.
func (t *tick) autoSpawn(repo models.Repo, cfg config.Config) {
	var ready []models.Issue
	t.do(issuesActor, repo, func() error {
		if room, _, err := t.vacancies(repo, cfg); err != nil || room <= 0 {
			return err
		}
		provider, err := t.World.Issues(t.ctx, repo)
		if err != nil {
			return err
		}
		listed, err := provider.List(t.ctx, cfg.Issues.AutoSpawnLabels)
		if err == nil {
			ready = slices.DeleteFunc(slices.Clone(listed), func(i models.Issue) bool { return !i.Planned || i.Blocked })
		}
		return err
	})
	const noPriority = 99
	slices.SortStableFunc(ready, func(a, b models.Issue) int { return cmp.Or(a.Priority, noPriority) - cmp.Or(b.Priority, noPriority) })
	if len(ready) > 0 {
		t.do(spawnActor, repo, func() error { return t.spawn(repo, cfg, ready) })
	}
}

func (t *tick) spawn(repo models.Repo, cfg config.Config, ready []models.Issue) error {
	room, taken, err := t.vacancies(repo, cfg)
	if err != nil {
		return err
	}
	var problems []error
	for _, issue := range ready {
		key := "spawn " + repo.GitDir + " " + issue.Key
		if room <= 0 || taken[issue.Key] || !t.due(key) {
			continue
		}
		// A failure takes a place too, or a missing agent would fail every issue at once.
		room--
		w, err := t.World.Spawn(t.ctx, models.Spawn{Dir: repo.Checkout, Issue: &issue, Name: t.freeName(repo, issue)})
		if err == nil {
			t.actions.Add(1)
			t.Log.Info("spawned", "worker", repo.Name+"/"+w.Name, "issue", issue.Key)
			continue
		}
		problems = append(problems, fmt.Errorf("issue %s: %w", issue.Key, err))
		t.postpone(key, 5*time.Minute, time.Hour)
		if t.ctx.Err() == nil && t.postpone("spawn "+repo.GitDir+err.Error(), time.Hour, time.Hour) {
			t.World.Notify(models.Notification{Event: models.NotifyFailed, Repo: repo.Name, Text: fmt.Sprintf("issue %s could not be started: %v", issue.Key, err)})
		}
	}
	return errors.Join(problems...)
}

// freeName tells apart two issues whose keys and titles give one name.
func (t *tick) freeName(repo models.Repo, issue models.Issue) string {
	name := models.SuggestName(issue.Key, issue.Title)
	if worker.FolderOf(t.Dirs, worker.ID(repo, name)).Origin() != nil {
		name += "-" + store.ShortHash(issue.Key, 4)
	}
	return name
}

// vacancies returns how many more workers a repository may have, and the issues
// that have or had one. A worker names its issue in its first event, and removal
// marks the issue before it deletes that, so reading in this order misses none.
func (t *tick) vacancies(repo models.Repo, cfg config.Config) (room int, taken map[string]bool, err error) {
	logs, err := t.workers()
	if err != nil {
		return 0, nil, fmt.Errorf("cannot tell which issues have workers: %w", err)
	}
	room, taken = cfg.Spawn.MaxConcurrentWorkers, map[string]bool{}
	for _, l := range logs {
		if l.Origin.Repo.GitDir != repo.GitDir {
			continue
		}
		// One that has exited still counts, or a crashing agent would use up every issue.
		if taken[l.Origin.Issue] = true; l.Pull == nil || !l.Pull.State.Ended() {
			room--
		}
	}
	past, err := t.Dirs.Spawned(repo)
	for _, key := range past {
		taken[key] = true
	}
	return room, taken, err
}
