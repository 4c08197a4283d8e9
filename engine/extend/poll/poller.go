// Package poll gives the daemon's watch.Runner the means to poll. It has the gate
// judge each poll, and runs commands and deliveries in processes of their own.
package poll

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

	"jig/engine/extend"
	"jig/engine/extend/panel"
	"jig/engine/extend/watch"
	"jig/engine/guard"
	"jig/engine/guard/admission"
	"jig/engine/guard/mask"
	"jig/engine/guard/sandbox/proxy"
	"jig/engine/sys/store"
	"jig/engine/work"
	"jig/engine/work/worker"
	"jig/models"
)

// Poller polls watches for the daemon, and is what its helper processes call.
type Poller struct {
	Dirs      store.Dirs
	Workers   *work.Workers
	Watches   *extend.Watches
	Calls     *guard.Calls
	Admission admission.Controller
}

// NewRunner returns a runner of all watches, whose Log and Trouble the caller sets.
func (p *Poller) NewRunner(panels *panel.Manager, notify func(models.Notification)) *watch.Runner {
	runner := &watch.Runner{Store: p.Watches.Store, Delegate: &delegate{Poller: p, notify: notify}}
	runner.Kinds = p.Watches.Kinds(extend.Live{
		Worker: func(id string) (*models.Worker, bool, error) {
			l, err := p.Workers.Manager.Load(id)
			if errors.Is(err, worker.ErrUnknown) {
				return nil, false, nil
			} else if err != nil {
				return nil, false, err
			}
			return new(l.Worker(time.Now(), p.Workers.Settings.Silence(l.Origin.Repo))), l.Prompts > 0 && !runner.Awaits(id), nil
		},
		Tool: func(ctx context.Context, folder, tool string, args json.RawMessage) (json.RawMessage, string, error) {
			place, err := panel.Locate(folder, "/")
			if err != nil {
				return nil, "", err
			}
			place.Dir = "" // so it runs where the panel is open, or else where it was last approved
			result, err := panels.Call(ctx, models.ToolCall{PanelPlace: place, Tool: tool, Args: args}, nil, os.Environ())
			return result.JSON, result.Text, err
		},
	})
	return runner
}

// delegate implements watch.Delegate.
type delegate struct {
	*Poller
	notify func(models.Notification)

	mu       sync.Mutex
	redactor *mask.Cleaner
	made     time.Time
}

// cleaner is kept for a moment, so that many polls do not each read the config.
func (w *delegate) cleaner() *mask.Cleaner {
	w.mu.Lock()
	defer w.mu.Unlock()
	if time.Since(w.made) > time.Second {
		w.redactor, w.made = w.Admission.Cleaner(), time.Now()
	}
	return w.redactor
}

func (w *delegate) Notify(n models.Notification) { w.notify(n) }

func (w *delegate) Exists(id string) bool {
	_, err := os.Stat(string(worker.FolderOf(w.Dirs, id)))
	return !errors.Is(err, os.ErrNotExist)
}

// Access judges an agent's poll anew. A person's is only cleaned, but as an
// agent's would be: any agent can read the file that its result is stored in.
func (w *delegate) Access(ctx context.Context, of models.Watch, reach watch.Reach) (watch.Access, error) {
	access := watch.Access{
		Redact: w.cleaner().Text, Mask: w.cleaner().Text,
		Run: func(ctx context.Context) (int, string, error) { return w.runCommand(ctx, of) },
	}
	if of.Consent == nil && of.WorkerID == "" && reach.Call.Tool == models.ToolRead {
		return access, nil // that a file exists needs no policy
	}
	admitted, err := w.admit(ctx, of, reach)
	if err != nil {
		return access, err
	}
	access.Mask = admitted.Cleaner().Text
	gateway, err := extend.Gateway(context.Background(), admitted.Site(), reach, func(_ context.Context, need models.Need) bool {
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

// admit judges from the worker's place only what the worker asked for.
func (p *Poller) admit(ctx context.Context, w models.Watch, reach watch.Reach) (*admission.Admitted, error) {
	g := p.Admission
	g.Cwd = w.Dir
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
	if err != nil && !errors.Is(err, admission.ErrUnasked) {
		err = fmt.Errorf("%w: %w", watch.ErrDenied, err)
	}
	return admitted, err
}
