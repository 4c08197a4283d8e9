package engine

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"slices"
	"strings"

	"jig/engine/extend/watch"
	"jig/engine/guard/command"
	"jig/engine/guard/hook"
	"jig/engine/sys/ipc"
	"jig/models"
)

func (e *Engine) shelf() *watch.Store {
	return keep(&e.kept, "watches", func() *watch.Store { return &watch.Store{State: e.dirs.State} })
}

// WatchKinds describes what can be watched.
func WatchKinds() []models.WatchKind { return (&Engine{}).kinds(nil).Describe() }

// WatchKinds is the function of that name, with the kinds of the plugin that is active here.
func (e *Engine) WatchKinds() []models.WatchKind {
	return slices.DeleteFunc(e.kinds(nil).Describe(), func(kind models.WatchKind) bool {
		plugin, _, ofPlugin := strings.Cut(kind.Name, ".")
		return ofPlugin && plugin != e.guard().Config().Profile.Plugin
	})
}

// Polling reports whether any process hosts the engine, and so polls the watches.
func (e *Engine) Polling() bool { return ipc.Host(e.dirs) != 0 }

// agentHere returns the gate if an agent has started this process, and nil for a person.
func (e *Engine) agentHere() (*hook.Admitted, error) {
	g := e.guard()
	if !g.InWorker() {
		if err := e.PersonOnly(); err != nil || e.startedBy() == nil {
			return nil, err
		}
	}
	return g.Observe(models.Call{Tool: models.ToolWatch}), nil
}

// AddWatch starts a watch, and returns its id. An agent's is judged first.
func (e *Engine) AddWatch(ctx context.Context, n models.NewWatch) (string, error) {
	return e.requestWatch(ctx, watchRequest{Action: startWatch, NewWatch: n, Dir: e.cwd})
}

// StopWatch ends a watch, and tells nobody.
func (e *Engine) StopWatch(ctx context.Context, id string) error { return e.act(ctx, id, watch.Stop) }

// ResumeWatch opens a paused watch again.
func (e *Engine) ResumeWatch(ctx context.Context, id string) error {
	return e.act(ctx, id, watch.Resume)
}

// PollWatch makes a watch due now.
func (e *Engine) PollWatch(ctx context.Context, id string) error {
	return e.act(ctx, id, watch.PollNow)
}

func (e *Engine) act(ctx context.Context, id string, act watch.Act) error {
	_, err := e.requestWatch(ctx, watchRequest{Action: string(act), ID: id})
	return err
}

// requestWatch makes a change from this process, or has the wrapper of its sandbox make it.
func (e *Engine) requestWatch(ctx context.Context, r watchRequest) (string, error) {
	data, err := json.Marshal(r)
	if err != nil {
		return "", err
	}
	if id, sent, err := command.Relay(ctx, data); sent {
		return id, err
	}
	by, err := e.agentHere()
	if err != nil {
		return "", err
	}
	if by != nil && by.Site().Worker.Confined() && !e.shelf().Writable() {
		return "", errors.New("a script in the sandbox cannot change a watch; put `jig watch` on the command line itself, or use the watch tool")
	}
	return e.changeWatch(ctx, by, r)
}

// changeWatch acts for an agent, or with nil, for the person. It returns the watch's id.
func (e *Engine) changeWatch(ctx context.Context, by *hook.Admitted, r watchRequest) (string, error) {
	switch act := watch.Act(r.Action); act {
	case startWatch:
		start := e.startOwn
		if by != nil {
			start = func(ctx context.Context, r watchRequest) (models.Watch, error) { return e.startAgents(ctx, by, r) }
		}
		w, err := start(ctx, r)
		if err == nil {
			w.Path = os.Getenv("PATH")
			w, err = e.shelf().Add(w)
		}
		return w.ID, err
	case watch.Stop, watch.Resume, watch.PollNow:
		if _, err := e.watchOf(by, r.ID); err != nil {
			return "", err
		}
		return r.ID, e.shelf().Do(ctx, r.ID, act)
	}
	return "", fmt.Errorf("there is no action %.40q; use start, list, stop or resume", r.Action)
}

func (e *Engine) startOwn(ctx context.Context, r watchRequest) (models.Watch, error) {
	if r.Dir == "" {
		return models.Watch{}, errors.New("the current folder no longer exists; cd into another")
	}
	var to models.Worker
	if r.Worker != "" {
		var err error
		if to, err = e.Find(r.Worker, AnyRepository); err != nil {
			return models.Watch{}, err
		}
	}
	w, _, err := e.kinds(nil).Draft(ctx, r.NewWatch, r.Dir, e.guard().Cleaner().Text)
	w.WorkerID, w.Worker, w.Repo = to.ID, to.Name, cmp.Or(e.Here(), to.Repo)
	return w, err
}

// Watches lists those that are open or paused, or finished in the last day. An
// agent gets only its own. A file that cannot be read is an error beside the rest.
func (e *Engine) Watches() ([]models.Watch, error) {
	by, err := e.agentHere()
	if err != nil {
		return nil, err
	}
	return e.watchesOf(by)
}

func (e *Engine) watchesOf(by *hook.Admitted) ([]models.Watch, error) {
	all, err := e.shelf().List(e.kinds(nil))
	return slices.DeleteFunc(all, notFor(by)), err
}

// FindWatch returns one watch, however long ago it finished.
func (e *Engine) FindWatch(id string) (models.Watch, error) {
	by, err := e.agentHere()
	if err != nil {
		return models.Watch{}, err
	}
	return e.watchOf(by, id)
}

func (e *Engine) watchOf(by *hook.Admitted, id string) (models.Watch, error) {
	w, err := e.shelf().Get(id)
	if err == nil && notFor(by)(w) {
		return models.Watch{}, watch.ErrUnknown
	}
	return e.kinds(nil).Shown(w), err
}

// notFor matches the watches that are hidden from an agent. Agents that jig did
// not start are told apart by their project.
func notFor(by *hook.Admitted) func(models.Watch) bool {
	if by == nil {
		return func(models.Watch) bool { return false }
	}
	site := by.Site()
	return func(w models.Watch) bool {
		if site.Worker != "" {
			return w.WorkerID != site.Worker.ID()
		}
		return w.WorkerID != "" || w.Consent == nil || w.Consent.Root != site.Root
	}
}
