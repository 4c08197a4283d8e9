// Package supervisor keeps workers moving. Its Monitor holds an up-to-date view
// of them, driven by file notifications. Its Supervisor ticks: it fetches, asks
// GitHub, nudges, cleans up and spawns. All that it must not repeat is in the
// workers' logs before it is done, so it can be killed at any moment.
package supervisor

import (
	"context"
	"log/slog"
	"sync"
	"time"

	"jig/config"
	"jig/engine/sys/store"
	"jig/engine/work/forge"
	"jig/engine/work/issues"
	"jig/engine/work/nudge"
	"jig/engine/work/worker"
	"jig/models"
)

type (
	// Workers is what a tick uses of the engine's part of that name.
	Workers interface {
		Progress(ctx context.Context, w models.Worker) *models.Progress
		InUse(ctx context.Context, id string) bool
		Nudge(ctx context.Context, id string, due nudge.Due) error
		FinishLandings(ctx context.Context) error
		Remove(ctx context.Context, id string, force bool) (models.Removal, error)
		Spawn(ctx context.Context, s models.Spawn) (models.Worker, error)
	}
	// Machine is what it uses to spare the machine, if Workers has it.
	Machine interface {
		Shortage() string
		Crowded() string
		PutToSleep(ctx context.Context, id, why string) error
	}
	// Remotes is what it uses to reach git's remotes and the forge.
	Remotes interface {
		Fetch(ctx context.Context, repo models.Repo) error
		PullRequests(ctx context.Context, repo models.Repo, branches []forge.Branch) []forge.Lookup
		FetchPull(ctx context.Context, repo models.Repo, pr models.PullRequest) error
	}
	// Tickets is what it uses to get a merged worker's card.
	Tickets interface {
		CardOwed(id string) (key string, writing bool)
		AskForCard(ctx context.Context, id string) error
	}
)

// Supervisor ticks for all repositories. It is safe for concurrent use.
type Supervisor struct {
	Dirs    store.Dirs
	Log     *slog.Logger
	Workers Workers
	Remotes Remotes
	Tickets Tickets
	// Checks, if set, serves land.check_on_idle.
	Checks Checks
	// Config loads the config of a main checkout or, with none, only the user's.
	Config func(checkout string) config.Config
	Issues func(context.Context, models.Repo) (issues.Provider, error)
	Prune  func(context.Context) error
	Notify func(models.Notification)
	// Awaits, if set, reports whether a worker has a watch's result to come.
	Awaits func(id string) bool
	// Elsewhere, if set, lists the workers on hosts.
	Elsewhere func() []models.Worker

	actors actors
	checks idleChecks
	// sleeping is held while a tick puts agents to sleep.
	sleeping sync.Mutex

	// askingForCard is shared by the cleanups that are typing a request for one.
	askingForCard sync.RWMutex

	reading sync.Mutex
	logs    *worker.Logs

	mu       sync.Mutex
	interval time.Duration
	// began is the start of the last tick; ticked, of the last one that could
	// read the workers; awake, of the first one after a long gap.
	began, ticked, awake time.Time
	// later holds, for work that is being put off, when to try again.
	later map[string]postponed
}

// Run ticks until ctx ends. A tick that is missed is dropped, and one that
// hangs does not hold up the next.
func (s *Supervisor) Run(ctx context.Context) {
	var ticks sync.WaitGroup
	defer ticks.Wait()
	for {
		interval := s.begin(time.Now())
		ticks.Go(func() { s.tick(ctx) })
		select {
		case <-ctx.Done():
			return
		case <-time.After(interval):
		}
	}
}

// Once does one whole tick. What fails in it is logged.
func (s *Supervisor) Once(ctx context.Context) {
	s.begin(time.Now())
	s.tick(ctx)
}

// begin notes the start of a tick, and returns the time until the next.
func (s *Supervisor) begin(now time.Time) time.Duration {
	interval := time.Duration(s.Config("").Daemon.IntervalSeconds) * time.Second
	s.mu.Lock()
	defer s.mu.Unlock()
	// Only the wall clock runs while the machine sleeps.
	if now = now.Round(0); !s.began.IsZero() && now.Sub(s.began) > 2*s.interval+time.Minute {
		s.awake = now
	}
	s.began, s.interval = now, interval
	return interval
}

// workers returns a copy of each worker's log as it stands now.
func (s *Supervisor) workers() ([]*worker.Log, error) {
	s.reading.Lock()
	defer s.reading.Unlock()
	if s.logs == nil {
		s.logs = worker.NewLogs(s.Dirs)
	}
	logs, err := s.logs.Refresh()
	for i, l := range logs {
		logs[i] = l.Copy()
	}
	s.checks.forget(logs)
	return logs, err
}

// Status says whether ticks are happening, and what each actor is doing.
func (s *Supervisor) Status(started time.Time) models.DaemonStatus {
	s.mu.Lock()
	defer s.mu.Unlock()
	status := models.DaemonStatus{State: models.DaemonRunning, Started: started, LastTick: s.ticked, Actors: s.actors.status()}
	if min(time.Since(s.ticked), time.Since(started)) > 3*s.interval+5*time.Second {
		status.State = models.DaemonStalled
	}
	return status
}
