package engine

import (
	"context"
	"errors"
	"os"
	"path/filepath"
	"slices"
	"sync"
	"time"

	"jig/config"
	"jig/engine/approval"
	"jig/engine/ipc"
	"jig/engine/proc"
	"jig/engine/record"
	"jig/engine/supervisor"
	"jig/models"
)

// host is the part of the engine that only one process runs at a time.
type host struct {
	*approval.Queue
	engine *Engine
	poke   chan struct{}

	mu      sync.Mutex
	workers []models.Worker // nil until the first look
	trouble string
	// changed is closed, and replaced, whenever the snapshot changes.
	changed chan struct{}
	// askers holds, by request, the process of an agent that jig did not start.
	askers map[string]int
}

func (e *Engine) newHost() *host {
	h := &host{engine: e, poke: make(chan struct{}, 1), changed: make(chan struct{}), askers: map[string]int{}}
	h.Queue = &approval.Queue{
		Describe: approval.Previewer{Push: e.workers.Git.PushPreview}.Describe,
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

// run serves the seat and follows the workers until ctx ends.
func (h *host) run(ctx context.Context, seat *ipc.Seat) {
	e := h.engine
	monitor := supervisor.Monitor{Workers: e.workers, Silence: e.silences(), Publish: func(workers []models.Worker, trouble string) {
		h.update(func() { h.workers, h.trouble = workers, trouble })
	}}
	var parts sync.WaitGroup
	parts.Go(func() { seat.Serve(ctx, h) })
	parts.Go(func() { monitor.Run(ctx, h.poke) })
	parts.Go(func() { e.tidy(ctx) })
	parts.Wait()
}

// tidy applies the retentions, now and then daily. What fails is tried again.
func (e *Engine) tidy(ctx context.Context) {
	for {
		// The default stands in for a broken value, and may be the shorter.
		if cfg := e.configOf(""); len(cfg.Problems) == 0 {
			_ = record.Prune(e.dirs, time.Now(), cfg.Records.RetentionDays)
		}
		_ = e.workers.Trees.Prune(ctx, time.Now())
		select {
		case <-ctx.Done():
			return
		case <-time.After(24 * time.Hour):
		}
	}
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
	for {
		h.mu.Lock()
		snapshot, changed := models.Snapshot{Workers: h.workers, Trouble: h.trouble, Host: os.Getpid()}, h.changed
		h.mu.Unlock()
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
	asker := agentAbove(pid, request.Agent)
	h.mu.Lock()
	h.askers[request.ID] = asker
	h.mu.Unlock()
	defer func() {
		h.mu.Lock()
		defer h.mu.Unlock()
		delete(h.askers, request.ID)
	}()
	return h.Queue.Ask(ctx, request, call)
}

// agentAbove finds the agent that runs a hook, directly or through one shell.
func agentAbove(hook int, name string) int {
	depth := 0
	for argv, pid := range proc.Lineage(hook) {
		// A script's interpreter comes before its name.
		if slices.ContainsFunc(argv[:min(len(argv), 2)], func(word string) bool { return filepath.Base(word) == name }) {
			return pid
		}
		if depth++; depth > 2 {
			break
		}
	}
	return 0
}

// Admit implements ipc.Handler. It refuses whatever a worker has started, and
// whatever any other agent has started while that agent is asking.
func (h *host) Admit(pid int) error {
	var family []int
	for _, ancestor := range proc.Lineage(pid) {
		family = append(family, ancestor)
	}
	if !proc.Alive(pid) || len(family) == 0 {
		return errors.New("jig cannot tell whose process this is")
	}
	h.mu.Lock()
	defer h.mu.Unlock()
	for _, asker := range h.askers {
		if slices.Contains(family, asker) {
			return errors.New("an agent's process cannot answer requests; run jig in a terminal of your own")
		}
	}
	return h.engine.notWorkers(pid)
}
