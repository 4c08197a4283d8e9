package supervisor

import (
	"cmp"
	"context"
	"os"
	"runtime"
	"slices"
	"sync"
	"time"

	"jig/engine/sys/ipc"
	"jig/engine/work/worker"
	"jig/models"
)

// staleAfter is how long what GitHub said holds once nothing ticks.
const staleAfter = 10 * time.Minute

// Survey looks once at the workers of the chosen repositories, with no engine
// running. An error comes beside the workers that could be read.
func Survey(ctx context.Context, m *worker.Manager, silence func(models.Repo) time.Duration, chosen func(models.Repo) bool) ([]models.Worker, error) {
	logs, err := worker.NewLogs(m.Dirs).Refresh()
	logs = slices.DeleteFunc(logs, func(l *worker.Log) bool { return !chosen(l.Origin.Repo) })

	var jobs sync.WaitGroup
	slots := make(chan struct{}, 2*runtime.NumCPU())
	progress := make([]*models.Progress, len(logs))
	var doubtful []*worker.Log
	for i, l := range logs {
		l.WithdrawDead()
		if l.Doubtful(time.Now()) {
			doubtful = append(doubtful, l)
		}
		folder, origin := l.Folder, *l.Origin
		jobs.Go(func() {
			slots <- struct{}{}
			progress[i] = progressOf(ctx, m.Git, folder, origin)
			<-slots
		})
	}
	m.Observe(ctx, doubtful)
	jobs.Wait()

	stamp, missing := os.Stat(askedStamp(m.Dirs))
	stale := (missing != nil || time.Since(stamp.ModTime()) > staleAfter) && ipc.Host(m.Dirs) == 0
	workers := make([]models.Worker, 0, len(logs))
	for i, l := range logs {
		if l.Refresh() == nil && l.Origin != nil {
			w := l.Worker(time.Now(), silence(l.Origin.Repo))
			if w.Progress = progress[i]; stale && w.Pull != nil && !w.Pull.State.Ended() {
				w.Doubt = cmp.Or(w.Doubt, "GitHub has not been asked lately; open `jig` or run `jig daemon start`")
			}
			workers = append(workers, w)
		}
	}
	worker.Arrange(workers)
	return workers, err
}
