package engine

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net"
	"os"
	"slices"
	"sync"
	"time"

	"jig/engine/extend/panel"
	"jig/engine/extend/watch"
	"jig/engine/extend/watch/kinds"
	"jig/engine/guard/hook"
	"jig/engine/guard/mask"
	"jig/engine/guard/sandbox/proxy"
	"jig/engine/work/worker"
	"jig/models"
)

// kinds returns the kinds of watch. Without a host they cannot all be polled.
func (e *Engine) kinds(h *host) watch.Kinds {
	return watch.Kinds{
		kinds.File{Home: e.dirs.Home}, kinds.Port{}, kinds.URL{}, kinds.Command{},
		kinds.Checks{GitHub: watchedGitHub{e}}, kinds.Pull{GitHub: watchedGitHub{e}},
		kinds.Worker{Look: h.lookAtWorker, Find: func(name string) (models.Worker, error) { return e.Find(name, AnyRepository) }},
		kinds.Tool{Home: e.dirs.Home, Declares: panel.Declares, Call: func(ctx context.Context, folder, tool string, args json.RawMessage) (json.RawMessage, string, error) {
			result, err := h.callPanel(ctx, folder, tool, args)
			return result.JSON, result.Text, err
		}},
		watch.Family{Members: e.pluginWatches},
	}
}

func (h *host) newRunner() *watch.Runner {
	e := h.engine
	return &watch.Runner{
		Store: e.shelf(), Kinds: e.kinds(h), Log: h.log, Delegate: &watchWorld{host: h},
		Trouble: func(trouble string) { h.update(func() { h.watchTrouble = trouble }) },
	}
}

func (h *host) lookAtWorker(id string) (_ *models.Worker, resting bool, err error) {
	l, err := h.engine.workers.Load(id)
	if errors.Is(err, worker.ErrUnknown) {
		return nil, false, nil
	} else if err != nil {
		return nil, false, err
	}
	w := l.Worker(time.Now(), h.engine.silence(l.Origin.Repo))
	return &w, l.Prompts > 0 && !h.watches.Awaits(id), nil
}

// watchWorld is the host as the watches see it.
type watchWorld struct {
	*host

	mu       sync.Mutex
	redactor *mask.Cleaner
	made     time.Time
}

// cleaner is kept for a moment, so that many polls do not each read the config.
func (w *watchWorld) cleaner() *mask.Cleaner {
	w.mu.Lock()
	defer w.mu.Unlock()
	if time.Since(w.made) > time.Second {
		w.redactor, w.made = w.engine.guard().Cleaner(), time.Now()
	}
	return w.redactor
}

func (w *watchWorld) Notify(n models.Notification) { w.notify(n) }

func (w *watchWorld) Exists(id string) bool {
	_, err := os.Stat(string(worker.FolderOf(w.engine.dirs, id)))
	return !errors.Is(err, os.ErrNotExist)
}

// Access judges an agent's poll anew. A person's is only cleaned, but as an
// agent's would be: any agent can read the file that its result is stored in.
func (w *watchWorld) Access(ctx context.Context, of models.Watch, reach watch.Reach) (watch.Access, error) {
	access := watch.Access{
		Redact: w.cleaner().Text, Mask: w.cleaner().Text,
		Run: func(ctx context.Context) (int, string, error) { return w.engine.runPoll(ctx, of) },
	}
	if of.Consent == nil && of.WorkerID == "" && reach.Call.Tool == models.ToolRead {
		return access, nil // that a file exists needs no policy
	}
	admitted, err := w.engine.admitPoll(ctx, of, reach)
	if err != nil {
		return access, err
	}
	access.Mask = admitted.Cleaner().Text
	gateway, err := confinement(context.Background(), admitted.Site(), reach, func(_ context.Context, need models.Need) bool {
		return admitted.StillPermits(need, slices.Contains(of.Consent.Hosts, need.Target))
	})
	if err != nil {
		return access, fmt.Errorf("%w: %w", watch.ErrDenied, err)
	}
	if gateway != nil {
		access.Dial = func(_ context.Context, address string) (net.Conn, error) {
			conn, err := gateway.Dial(address)
			if proxy.Refused(err) {
				err = fmt.Errorf("%w: %w", watch.ErrDenied, err)
			}
			return conn, err
		}
	}
	return access, nil
}

// admitPoll judges from the worker's place only what the worker asked for.
func (e *Engine) admitPoll(ctx context.Context, w models.Watch, reach watch.Reach) (*hook.Admitted, error) {
	g := hook.Guard{Hook: e.hook(nil), Cwd: w.Dir}
	g.Getenv = func(name string) string {
		switch {
		case name != worker.EnvID:
			return os.Getenv(name)
		case w.Consent != nil:
			return w.WorkerID
		}
		return ""
	}
	if w.Consent == nil {
		return g.Observe(reach.Call), nil
	}
	admitted, err := g.Again(ctx, reach.Call, *w.Consent)
	if err != nil && !errors.Is(err, hook.ErrUnasked) {
		err = fmt.Errorf("%w: %w", watch.ErrDenied, err)
	}
	return admitted, err
}
