package work

import (
	"cmp"
	"context"
	"os"
	"runtime"
	"slices"
	"sync"
	"time"

	"jig/engine/sys/git"
	"jig/engine/sys/ipc"
	"jig/engine/work/worker"
	"jig/models"
)

// staleAfter is how long what GitHub said holds once nothing ticks.
const staleAfter = 10 * time.Minute

// List looks once at the workers here, or at all. Outside a repository those
// are the same. An error comes beside the workers that could be read.
func (ws *Workers) List(ctx context.Context, all bool) ([]models.Worker, error) {
	here, silence, recipe := ws.Repos.Here().GitDir, ws.Settings.Silences(), ws.Settings.Recipes()
	logs, err := worker.NewLogs(ws.Dirs).Refresh()
	logs = slices.DeleteFunc(logs, func(l *worker.Log) bool { return !all && here != "" && l.Origin.Repo.GitDir != here })

	var recent time.Duration
	hosted := ipc.Host(ws.Dirs) != 0
	if hosted { // a daemon looks at each worktree at least this often
		recent = time.Minute
	}
	var jobs sync.WaitGroup
	slots := make(chan struct{}, 2*runtime.NumCPU())
	progress := make([]*models.Progress, len(logs))
	var doubtful []*worker.Log
	for i, l := range logs {
		l.WithdrawDead()
		if l.Doubtful(time.Now()) {
			doubtful = append(doubtful, l)
		}
		cache, origin, own := git.Cache{Dir: string(l.Folder), MaxAge: recent, Edits: l.Edits}, *l.Origin, l.Copy()
		jobs.Go(func() {
			slots <- struct{}{}
			if look, err := ws.Repos.Git.Look(ctx, cache, origin.Worktree, origin.Base); err == nil {
				progress[i] = &look.Progress
			}
			ws.Manager.ConfirmLanding(ctx, own)
			<-slots
		})
	}
	ws.Manager.Observe(ctx, doubtful)
	jobs.Wait()

	stamp, missing := os.Stat(ws.Dirs.LastAsked())
	stale := (missing != nil || time.Since(stamp.ModTime()) > staleAfter) && !hosted
	workers := make([]models.Worker, 0, len(logs))
	for i, l := range logs {
		if l.Refresh() == nil && l.Origin != nil {
			w := l.Worker(time.Now(), silence(l.Origin.Repo))
			l.Outdate(&w, recipe)
			if w.Progress = progress[i]; stale && w.Pull != nil && !w.Pull.State.Ended() {
				w.Doubt = cmp.Or(w.Doubt, "GitHub has not been asked lately; open `jig` or run `jig daemon start`")
			}
			workers = append(workers, w)
		}
	}
	worker.Arrange(workers)
	return workers, err
}

// Glance lists every repository's workers as their logs have them, whoever
// needs a person first. It starts no program, and needs no daemon to be running.
// An error comes beside the workers that could be read.
func (ws *Workers) Glance() ([]models.Worker, error) {
	logs, err := worker.NewLogs(ws.Dirs).Refresh()
	silence := ws.Settings.Silences()
	var all []models.Worker
	for _, l := range logs {
		if l.WithdrawDead(); l.Origin != nil {
			all = append(all, l.Worker(time.Now(), silence(l.Origin.Repo)))
		}
	}
	worker.Arrange(all)
	return all, err
}
