package supervisor

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"jig/config"
	"jig/engine/sys/store"
	"jig/engine/work/worker"
	"jig/models"
)

// fetchPatience is how long a spawn waits for the fetch that brings its base up to date.
const fetchPatience = 20 * time.Second

// markRivals finds repositories that draw on one Linear team with the same
// labels. Nothing in an issue says which of them it is for.
func markRivals(sites map[string]*site) {
	first := map[string]*site{}
	for _, at := range sites {
		if from := at.cfg.Issues; from.Provider == "linear" && from.AutoSpawnLabels != nil {
			source := strings.ToLower(fmt.Sprint(from.Team, slices.Sorted(slices.Values(from.AutoSpawnLabels))))
			if other := first[source]; other != nil {
				at.rivalled, other.rivalled = true, true
			}
			first[source] = at
		}
	}
}

// mayAutoSpawn refuses where jig cannot be sure that the user wants agents started.
func (t *tick) mayAutoSpawn(at *site) error {
	for _, p := range at.cfg.Programs {
		if p.Key == config.AutoSpawnKey && !t.Dirs.Trusted(at.repo, p) {
			return fmt.Errorf("%s asks to spawn agents by itself; run `jig trust` there to allow that", p.File)
		}
	}
	switch {
	case len(at.cfg.Problems) > 0: // the mistake may be in what narrows the labels
		return errors.New("nothing is spawned while the config has a mistake; `jig status` names it")
	case at.rivalled:
		return errors.New("another repository spawns the same Linear issues; give each its own issues.team or labels in its jig.local.toml")
	}
	return nil
}

// autoSpawn gives workers to the issues that are ready, as far as there is room.
// While there is none, the tracker is not asked.
func (t *tick) autoSpawn(at *site, fetched <-chan struct{}) {
	repo, cfg := at.repo, at.cfg
	if !t.due("spawn " + repo.GitDir) {
		return
	}
	var ready []models.Issue
	t.do(issuesActor, repo, func() error {
		if err := t.mayAutoSpawn(at); err != nil {
			return err
		}
		if room, _, err := t.vacancies(repo, cfg); err != nil || room <= 0 {
			return err
		}
		provider, err := t.Issues(t.ctx, repo)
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
	if len(ready) == 0 {
		return
	}
	select {
	case <-fetched:
	case <-time.After(fetchPatience):
	}
	t.do(spawnActor, repo, func() error {
		err := t.spawn(repo, cfg, ready)
		held, isHeld := errors.AsType[*worker.HeldError](err)
		if !isHeld {
			return err
		}
		if key := "held " + repo.GitDir; t.claim(key, 15*time.Minute) {
			t.Log.Info("auto-spawn is held", "repo", repo.Name, "reason", held.Why)
		}
		return nil
	})
}

func (t *tick) spawn(repo models.Repo, cfg config.Config, ready []models.Issue) error {
	room, taken, err := t.vacancies(repo, cfg)
	if err != nil {
		return err
	}
	for _, issue := range ready {
		key := "issue " + cmp.Or(issue.URL, repo.GitDir+" "+issue.Key)
		if room <= 0 || taken[issue.Key] || taken[issue.URL] || t.ctx.Err() != nil || !t.due(key) {
			continue
		}
		// A spawn asks again, but only after it has fetched.
		if machine, ok := t.Workers.(Machine); ok {
			if why := machine.Crowded(); why != "" {
				return &worker.HeldError{Why: why}
			}
		}
		// Two clones of one repository list the same issues, and may do so at once.
		if !t.claim(key, 15*time.Minute) {
			continue
		}
		w, err := t.Workers.Spawn(t.ctx, models.Spawn{Dir: repo.Checkout, Issue: &issue, Name: t.freeName(repo, issue), Auto: true})
		if errors.As(err, new(*worker.HeldError)) {
			t.resume(key)
			return err
		}
		if err != nil {
			// The cause is most often the repository's, so the other issues wait too,
			// though not as long as this one.
			if t.postpone("spawn "+repo.GitDir, 5*time.Minute, time.Hour) && t.ctx.Err() == nil {
				t.Notify(models.Notification{Event: models.NotifyFailed, Repo: repo.Name, Text: fmt.Sprintf("issue %s could not be started: %v", issue.Key, err)})
			}
			return fmt.Errorf("issue %s: %w", issue.Key, err)
		}
		room--
		t.resume("spawn " + repo.GitDir)
		t.actions.Add(1)
		t.Log.Info("spawned", "worker", repo.Name+"/"+w.Name, "issue", issue.Key)
	}
	return nil
}

// freeName tells apart two issues whose keys and titles give one name.
func (t *tick) freeName(repo models.Repo, issue models.Issue) string {
	name := models.SuggestName(issue.Key, issue.Title)
	if worker.Exists(t.Dirs, repo, name) {
		name += "-" + store.ShortHash(issue.Key, 4)
	}
	return name
}

// vacancies returns how many more workers a repository may have, and the issues
// that have or had one: by key here, and by address anywhere. A worker names its
// issue in its first event, and removal marks the issue before it deletes that,
// so reading in this order misses none.
func (t *tick) vacancies(repo models.Repo, cfg config.Config) (room int, taken map[string]bool, err error) {
	if tracked, err := t.Dirs.Tracked(); err != nil || !slices.ContainsFunc(tracked, repo.Is) {
		return 0, nil, err
	}
	logs, err := t.workers()
	if err != nil {
		return 0, nil, fmt.Errorf("cannot tell which issues have workers: %w", err)
	}
	room, taken = cfg.Spawn.MaxConcurrentWorkers, map[string]bool{}
	for _, l := range logs {
		if taken[l.Origin.IssueURL] = true; l.Origin.Repo.GitDir != repo.GitDir {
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
	delete(taken, "")
	return room, taken, err
}
