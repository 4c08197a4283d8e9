package supervisor

import (
	"context"
	"path/filepath"
	"reflect"
	"strings"
	"sync"
	"time"

	"jig/engine/sys/fswatch"
	"jig/engine/sys/store"
	"jig/engine/work/worker"
	"jig/models"
)

const (
	// sweepEvery paces what no file announces: a keeper that was killed, or an
	// agent falling silent.
	sweepEvery = time.Second
	// lookEvery paces reading the screens of doubtful workers.
	lookEvery = 2 * time.Second
	// radarEvery paces the search for conflicts, which also rests restFactor times as long as it took, up to radarRest.
	radarEvery = 500 * time.Millisecond
	radarRest  = 10 * time.Second
	// A refresh looks at every worker. The next waits restFactor times as long as
	// that took, up to longestRest, so many busy workers cannot fill a core.
	// shortestRest gathers the writes of one hook.
	shortestRest = 20 * time.Millisecond
	restFactor   = 4
	longestRest  = 100 * time.Millisecond
)

// Monitor follows the workers for as long as it runs. While they are idle it
// starts no process.
type Monitor struct {
	Workers *worker.Manager
	// Measure says where the files of a worker with this progress stand.
	Measure func(ctx context.Context, id string, progress *models.Progress) (models.ChangeSet, error)
	Radar   Radar
	// Silence returns how long a worker in a repository may be silent.
	Silence func(models.Repo) time.Duration
	// Recipe stands for the settings of a repository's check.
	Recipe func(models.Repo) string
	// Publish is called with each new view, and with what is missing from it.
	Publish func(workers []models.Worker, trouble string)

	// The rest belongs to Run's goroutine. Slow work runs beside it and sends
	// back a function for it to call, which reports whether a refresh is due.
	logs     *worker.Logs
	files    *fswatch.Watcher
	tracked  map[string]*tracked
	results  chan func() bool
	jobs     sync.WaitGroup
	nextLook time.Time
	// watched is the repository of the worker that a person last selected.
	watched models.Repo
	// counting is how many recounts are under way. Those that can wait take turns, the next at nextShared.
	counting   int
	nextShared time.Time
	looking    bool
	shown      *view
	// clashes is what the radar last found, by worker. scanning is set while it is at work.
	clashes  map[string][]models.Clash
	scanning bool
	nextScan time.Time
}

// Radar foresees conflicts. The monitor makes one call of it at a time.
type Radar interface {
	// Stale reports, without starting a program, whether Update has anything to do.
	Stale(workers []models.Worker) bool
	Update(ctx context.Context, workers []models.Worker) map[string][]models.Clash
}

type view struct {
	workers []models.Worker
	trouble string
}

// tracked is what the monitor knows of a worker beyond its log.
type tracked struct {
	created time.Time
	// log and place, in the list, are those of the last refresh.
	log   *worker.Log
	place int
	count
	// posted is set while a letter may be waiting for it, which is next tried at nextPost.
	posted, posting bool
	nextPost        time.Time
}

// Run publishes views until ctx ends. A receive on poke makes it look at once.
func (m *Monitor) Run(ctx context.Context, poke <-chan struct{}) {
	m.logs, m.results = worker.NewLogs(m.Workers.Dirs), make(chan func() bool)
	defer m.jobs.Wait()
	m.files = fswatch.New(ctx)
	_ = store.MakeDir(m.Workers.Dirs.Events())
	m.files.Add(m.Workers.Dirs.Events())
	sweep := time.NewTicker(sweepEvery)
	defer sweep.Stop()
	due := true
	var rested time.Time
	for {
		var resting <-chan time.Time
		switch now := time.Now(); {
		case !due:
		case now.Before(rested):
			resting = time.After(rested.Sub(now))
		default:
			m.refresh(ctx, now)
			due, rested = false, time.Now().Add(min(max(restFactor*time.Since(now), shortestRest), longestRest))
		}
		select {
		case <-ctx.Done():
			return
		case <-resting:
		case change := <-m.files.Changes:
			if !m.noticed(change) {
				continue
			}
		case apply := <-m.results:
			if !apply() {
				m.recountDue(ctx, time.Now())
				continue
			}
		case <-poke:
		case <-sweep.C:
		}
		due = true
	}
}

// noticed takes note of a change, and reports whether it calls for a refresh.
func (m *Monitor) noticed(change fswatch.Change) bool {
	dir, name := filepath.Dir(change.Path), filepath.Base(change.Path)
	// A command that only reads may rewrite the index, and a look writes caches.
	if dir != m.Workers.Dirs.Events() && !worker.IsTouch(change.Path) &&
		(strings.HasPrefix(name, "index") || name == "FETCH_HEAD" || strings.Contains(name, ".cache")) {
		return false
	}
	if dir == m.Workers.Dirs.Events() && change.Created {
		m.files.Add(change.Path)
	}
	if t := m.tracked[filepath.Base(dir)]; t != nil {
		t.posted = t.posted || worker.IsLetter(change.Path)
		if worker.IsTouch(change.Path) {
			t.touched, m.watched = true, t.log.Origin.Repo
		}
		t.marked = t.marked || change.Path == worker.Folder(dir).ReviewFile()
	}
	for _, t := range m.tracked {
		t.moved = t.moved || strings.TrimSuffix(dir, "/logs") == t.gitDir
	}
	return true
}

func (m *Monitor) refresh(ctx context.Context, now time.Time) {
	logs, err := m.logs.Refresh()
	next := view{workers: make([]models.Worker, 0, len(logs))}
	if err != nil {
		next.trouble = err.Error()
	}
	known := m.tracked
	m.tracked = make(map[string]*tracked, len(logs))
	var doubtful []*worker.Log
	for _, l := range logs {
		t := known[l.Folder.ID()]
		if t == nil || !t.created.Equal(l.Created) {
			t = &tracked{created: l.Created, posted: true}
			m.files.Add(string(l.Folder))
		}
		m.tracked[l.Folder.ID()], t.log = t, l
		l.WithdrawDead()
		if !m.looking && now.After(m.nextLook) && l.Doubtful(now) {
			doubtful = append(doubtful, l.Copy())
		}
		w := l.Worker(now, m.Silence(l.Origin.Repo))
		w.Progress, w.Change, w.Clashes = t.progress, t.change, m.clashes[w.ID]
		l.Outdate(&w, m.Recipe)
		m.deliverPost(ctx, now, w, t)
		t.working, t.unheard = w.AgentState == models.Running && !w.Ungoverned && !w.Background, w.Ungoverned
		next.workers = append(next.workers, w)
	}
	if doubtful != nil {
		m.looking = true
		m.beside(ctx, func() func() bool {
			m.Workers.Observe(ctx, doubtful)
			return func() bool {
				m.looking, m.nextLook = false, time.Now().Add(lookEvery)
				return true
			}
		})
	}
	worker.Arrange(next.workers)
	for i := range next.workers {
		m.tracked[next.workers[i].ID].place = i
	}
	if !reflect.DeepEqual(m.shown, &next) {
		m.shown = &next
		m.Publish(next.workers, next.trouble)
	}
	m.recountDue(ctx, now) // last, so that the first view does not wait for it
	m.foresee(ctx, now, next.workers)
}

// foresee looks for conflicts once a worker's files have changed, or a base has moved.
func (m *Monitor) foresee(ctx context.Context, now time.Time, workers []models.Worker) {
	if m.scanning || now.Before(m.nextScan) || !m.Radar.Stale(workers) {
		return
	}
	m.scanning = true
	m.beside(ctx, func() func() bool {
		clashes := m.Radar.Update(ctx, workers)
		return func() bool {
			m.clashes, m.scanning = clashes, false
			m.nextScan = time.Now().Add(min(max(radarEvery, restFactor*time.Since(now)), radarRest))
			return true
		}
	})
}

func (m *Monitor) beside(ctx context.Context, work func() (apply func() (refresh bool))) {
	m.jobs.Go(func() {
		select {
		case m.results <- work():
		case <-ctx.Done():
		}
	})
}
