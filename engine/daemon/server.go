package engine

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"log/slog"
	"os"
	"runtime"
	"sync"
	"sync/atomic"
	"time"

	"jig/config"
	"jig/engine/daemon/approval"
	"jig/engine/daemon/journal"
	"jig/engine/daemon/supervisor"
	"jig/engine/extend/panel"
	"jig/engine/extend/watch"
	"jig/engine/sys/ipc"
	"jig/engine/sys/proc"
	"jig/models"
)

// host is the part of the engine that only one process runs at a time.
type host struct {
	*approval.Queue
	engine  *Engine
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
	// screens counts the apps that are watching.
	screens atomic.Int32

	mu      sync.Mutex
	workers []models.Worker // nil until the first look
	trouble string
	// watchTrouble names the watches that cannot be read.
	watchTrouble string
	news         []models.Notification
	told         int
	// changed is closed, and replaced, whenever the snapshot changes.
	changed chan struct{}
	// askers holds, by request, the process of an agent that jig did not start.
	askers map[string]int
}

// newHost returns a host whose log also goes to echo.
func (e *Engine) newHost(echo ...io.Writer) *host {
	h := &host{
		engine: e, poke: make(chan struct{}, 1), changed: make(chan struct{}), askers: map[string]int{},
		started: time.Now(), journal: &journal.File{Dir: e.dirs.Logs()},
	}
	h.delivering, h.abandon = context.WithCancel(context.Background())
	h.log = journal.Logger(min(LogLevel(), slog.LevelInfo), append(echo, h.journal)...)
	h.watches = h.newRunner()
	h.supervisor = &supervisor.Supervisor{Dirs: e.dirs, World: world{e, h.notify}, Log: h.log, Awaits: h.watches.Awaits}
	h.panels = e.newBoard(func() { h.update(func() {}) })
	h.Queue = &approval.Queue{
		Describe: approval.Previewer{Push: e.workers.Git.PushPreview, Plugin: e.previewPlugin}.Describe,
		Remember: func(rules ...models.Rule) error { return config.AddAlways(e.dirs.Config, rules...) },
		Changed: func() {
			h.update(func() {})
			select {
			case h.poke <- struct{}{}: // a hook that was killed leaves no event
			default:
			}
		},
	}
	return h
}

// run serves the seat and follows the workers for as long as ticking goes on.
// The seat is left last, so that two hosts never act at once.
func (h *host) run(ctx context.Context, seat *ipc.Listener, ticking func(context.Context)) {
	e := h.engine
	defer h.journal.Close()
	defer h.finishDeliveries()
	defer slog.SetDefault(slog.Default())
	slog.SetDefault(h.log)
	h.log.Info("started", "pid", os.Getpid(), "version", Version(), "app", h.stop == nil)
	defer h.log.Info("stopped")
	defer h.panels.Shut("jig has quit")
	monitor := supervisor.Monitor{Workers: e.workers, Silence: e.silences(), Publish: func(workers []models.Worker, trouble string) {
		h.update(func() { h.workers, h.trouble = workers, trouble })
		h.watches.Know(workers)
	}}
	serving, leave := context.WithCancel(context.WithoutCancel(ctx))
	changes := e.shelf().Follow(serving)
	h.watches.Load()
	var parts sync.WaitGroup
	parts.Go(func() { h.watches.Run(serving, changes) })
	parts.Go(func() { seat.Serve(serving, h) })
	parts.Go(func() { monitor.Run(serving, h.poke) })
	ticking(ctx)
	leave()
	parts.Wait()
}

// Status implements ipc.Handler.
func (h *host) Status() models.DaemonStatus {
	status := h.supervisor.Status(h.started)
	status.Pid, status.App, status.Version = os.Getpid(), h.stop == nil, Version()
	status.Goroutines = runtime.NumGoroutine()
	status.Log, _ = journal.Latest(h.journal.Dir)
	return status
}

// Stop implements ipc.Handler.
func (h *host) Stop() error {
	if h.stop == nil {
		return fmt.Errorf("the app (pid %d) hosts the daemon; quit the app to stop it", os.Getpid())
	}
	h.stop()
	return nil
}

func (h *host) update(change func()) {
	h.mu.Lock()
	defer h.mu.Unlock()
	change()
	close(h.changed)
	h.changed = make(chan struct{})
}

// Watch implements ipc.Desk. A slow watcher skips snapshots, and holds up nobody.
func (h *host) Watch(ctx context.Context, show func(models.Snapshot)) error {
	h.screens.Add(1)
	defer h.screens.Add(-1)
	for {
		h.mu.Lock()
		snapshot, changed := models.Snapshot{Workers: h.workers, Trouble: cmp.Or(h.trouble, h.watchTrouble), Daemon: os.Getpid(), News: h.news, Told: h.told}, h.changed
		h.mu.Unlock()
		snapshot.Panels = h.panels.Listings()
		if snapshot.Requests = h.Requests(); snapshot.Workers != nil {
			show(snapshot)
		}
		select {
		case <-changed:
		case <-ctx.Done():
			return ctx.Err()
		}
	}
}

// Ask implements ipc.Handler.
func (h *host) Ask(ctx context.Context, pid int, request models.Request, call models.Call) (models.Answer, error) {
	asker := proc.RunBy(pid, request.Agent)
	h.mu.Lock()
	h.askers[request.ID] = asker
	h.mu.Unlock()
	defer func() {
		h.mu.Lock()
		defer h.mu.Unlock()
		delete(h.askers, request.ID)
	}()
	h.announce(request)
	return h.Queue.Ask(ctx, request, call)
}
