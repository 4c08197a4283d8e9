package daemon

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"log/slog"
	"os"
	"runtime"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"jig/config"
	"jig/engine/daemon/approval"
	"jig/engine/daemon/hosts"
	"jig/engine/daemon/journal"
	"jig/engine/daemon/supervisor"
	"jig/engine/extend/panel"
	"jig/engine/extend/watch"
	"jig/engine/sys/ipc"
	"jig/engine/sys/proc"
	"jig/engine/sys/self"
	"jig/engine/work/check"
	"jig/engine/work/person"
	"jig/models"
)

// server is the running daemon.
type server struct {
	*approval.Queue
	daemon  *Daemon
	poke    chan struct{}
	started time.Time
	// stop ends a daemon. It is nil in the app, which ends when its person quits.
	stop func()

	supervisor *supervisor.Supervisor
	journal    *journal.File
	log        *slog.Logger
	deliveries sync.WaitGroup
	delivering context.Context
	abandon    context.CancelFunc

	watches *watch.Runner
	panels  *panel.Manager
	hosts   *hosts.Pool
	radar   *hosts.Tracker
	// screens counts the apps that are watching.
	screens atomic.Int32

	mu      sync.Mutex
	workers []models.Worker // nil until the first look
	trouble string
	// watchTrouble names the watches that cannot be read.
	watchTrouble string
	news         []models.Notification
	told         int
	// ended holds the turns that are about to be told.
	ended []models.Notification
	// changed is closed, and replaced, whenever the snapshot changes.
	changed chan struct{}
	// askers holds, by request, the process of an agent that jig did not start.
	askers map[string]int
}

// newServer returns a server whose log also goes to echo.
func (d *Daemon) newServer(echo ...io.Writer) *server {
	s := &server{
		daemon: d, poke: make(chan struct{}, 1), changed: make(chan struct{}), askers: map[string]int{},
		started: time.Now(), journal: &journal.File{Dir: d.Dirs.Logs()},
	}
	s.delivering, s.abandon = context.WithCancel(context.Background())
	s.log = journal.Logger(min(self.LogLevel(), slog.LevelInfo), append(echo, s.journal)...)
	s.panels = d.Panels.NewManager(func() { s.update(func() {}) })
	s.hosts = d.Hosts.NewPool()
	s.radar = s.hosts.Track(d.Radar.Tracker())
	s.hosts.Log, s.hosts.Changed, s.hosts.Announce, s.hosts.Notify = s.log, func() { s.update(func() {}) }, s.announce, s.notify
	s.watches = d.Poller.NewRunner(s.panels, s.notify)
	s.watches.Log, s.watches.Trouble = s.log, func(trouble string) { s.update(func() { s.watchTrouble = trouble }) }
	s.supervisor = &supervisor.Supervisor{
		Dirs: d.Dirs, Log: s.log, Config: d.Settings.Of, Workers: d.Workers, Remotes: d.Remotes, Issues: d.Issues.Provider, Tickets: d.Tickets,
		Checks: d.Checks, Awaits: s.watches.Awaits, Elsewhere: d.Hosts.Known, Notify: s.notify,
		Prune: func(ctx context.Context) error {
			check.Expire(d.Dirs)
			return d.Pruner.Prune(ctx)
		},
	}
	s.Queue = &approval.Queue{
		Describe: approval.Previewer{Push: d.Repos.Git.PushPreview, Plugin: d.Plugins.Preview}.Describe,
		Remember: func(rules ...models.Rule) error { return config.AddAlways(d.Dirs.Config, rules...) },
		Changed: func() {
			s.update(func() {})
			select {
			case s.poke <- struct{}{}: // a hook that was killed leaves no event
			default:
			}
		},
	}
	return s
}

// run serves the listener and follows the workers for as long as ticking goes on.
// The listener is closed last, so that two daemons never act at once.
func (s *server) run(ctx context.Context, listener *ipc.Listener, ticking func(context.Context)) {
	defer s.journal.Close()
	defer s.finishDeliveries()
	defer slog.SetDefault(slog.Default())
	slog.SetDefault(s.log)
	s.log.Info("started", "pid", os.Getpid(), "version", self.Version(), "app", s.stop == nil)
	defer s.log.Info("stopped")
	defer s.panels.Shut("jig has quit")
	monitor := supervisor.Monitor{
		Workers: s.daemon.Workers.Manager, Measure: s.daemon.Reviews.MeasureAfter, Radar: s.radar,
		Silence: s.daemon.Settings.Silences(), Recipe: s.daemon.Settings.Recipes(), Publish: s.publish,
	}
	serving, stopServing := context.WithCancel(context.WithoutCancel(ctx))
	changes := s.watches.Store.Follow(serving)
	s.watches.Load()
	var parts sync.WaitGroup
	parts.Go(func() { s.watches.Run(serving, changes) })
	parts.Go(func() { listener.Serve(serving, s) })
	parts.Go(func() { s.hosts.Run(serving) })
	parts.Go(func() { monitor.Run(serving, s.poke) })
	ticking(ctx)
	stopServing()
	parts.Wait()
}

// publish takes the monitor's latest view.
func (s *server) publish(workers []models.Worker, trouble string) {
	s.update(func() {
		s.noticeTurns(s.workers, workers)
		s.workers, s.trouble = workers, trouble
	})
	s.watches.Know(workers)
}

// Status implements ipc.Handler.
func (s *server) Status() models.DaemonStatus {
	status := s.supervisor.Status(s.started)
	status.Pid, status.App, status.Version = os.Getpid(), s.stop == nil, self.Version()
	status.Goroutines = runtime.NumGoroutine()
	status.Log, _ = journal.Latest(s.journal.Dir)
	return status
}

// Stop implements ipc.Handler.
func (s *server) Stop() error {
	if s.stop == nil {
		return fmt.Errorf("the app (pid %d) hosts the daemon; quit the app to stop it", os.Getpid())
	}
	s.stop()
	return nil
}

func (s *server) update(change func()) {
	s.mu.Lock()
	defer s.mu.Unlock()
	change()
	close(s.changed)
	s.changed = make(chan struct{})
}

// Watch implements ipc.Handler. A slow watcher skips snapshots, and holds up nobody.
func (s *server) Watch(ctx context.Context, show func(models.Snapshot)) error {
	s.screens.Add(1)
	defer s.screens.Add(-1)
	for {
		s.mu.Lock()
		snapshot, changed := models.Snapshot{Workers: s.workers, Trouble: cmp.Or(s.trouble, s.watchTrouble), Daemon: os.Getpid(), News: s.news, Told: s.told}, s.changed
		s.mu.Unlock()
		snapshot.Panels = s.panels.Listings()
		if snapshot.Requests = s.Requests(); snapshot.Workers != nil {
			show(s.withHosts(snapshot))
		}
		select {
		case <-changed:
		case <-ctx.Done():
			return ctx.Err()
		}
	}
}

// Ask implements ipc.Handler.
func (s *server) Ask(ctx context.Context, pid int, request models.Request, call models.Call) (models.Answer, error) {
	if host, _ := models.SplitHost(request.ID); host != "" || request.Host != "" {
		return models.Answer{}, errors.New("a request from this machine cannot name another")
	}
	asker := proc.RunBy(pid, request.Agent)
	s.mu.Lock()
	s.askers[request.ID] = asker
	s.mu.Unlock()
	defer func() {
		s.mu.Lock()
		defer s.mu.Unlock()
		delete(s.askers, request.ID)
	}()
	s.announce(request)
	return s.Queue.Ask(ctx, request, call)
}

// CheckPerson implements ipc.Handler. It refuses whatever a worker has started, and
// whatever any other agent has started while that agent is asking.
func (s *server) CheckPerson(pid int) error {
	var family []int
	for _, ancestor := range proc.Lineage(pid) {
		family = append(family, ancestor)
	}
	if !proc.Alive(pid) || len(family) == 0 {
		return errors.New("jig cannot tell whose process this is")
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	for _, asker := range s.askers {
		if slices.Contains(family, asker) {
			return errors.New("an agent's process cannot answer requests; run jig in a terminal of your own")
		}
	}
	return person.Check(s.daemon.Dirs, pid)
}
