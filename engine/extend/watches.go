package extend

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"slices"
	"strings"

	"jig/engine/agent/registry"
	"jig/engine/extend/panel"
	"jig/engine/extend/watch"
	"jig/engine/extend/watch/kinds"
	"jig/engine/guard/admission"
	"jig/engine/guard/command"
	"jig/engine/sys/ipc"
	"jig/engine/sys/store"
	"jig/engine/work"
	"jig/engine/work/person"
	"jig/models"
)

// Watches starts, lists and stops watches, for a person or for an agent. The daemon polls them.
type Watches struct {
	Dirs      store.Dirs
	Store     *watch.Store
	Agents    registry.Agents
	Repos     *work.Repos
	Workers   *work.Workers
	Remotes   *work.Remotes
	Plugins   *Plugins
	Admission admission.Controller
}

// BuiltInWatches describes the kinds of watch that need no plugin.
func BuiltInWatches() []models.WatchKind { return new(Watches).builtIn(Live{}).Describe() }

// Describe is BuiltInWatches, with the kinds of the plugin that is active here.
func (ws *Watches) Describe() []models.WatchKind {
	return slices.DeleteFunc(ws.Kinds(Live{}).Describe(), func(kind models.WatchKind) bool {
		plugin, _, ofPlugin := strings.Cut(kind.Name, ".")
		return ofPlugin && plugin != ws.Admission.Config().Profile.Plugin
	})
}

// Polling reports whether a daemon is running to poll the watches.
func (ws *Watches) Polling() bool { return ipc.Host(ws.Dirs) != 0 }

// agentHere returns the gate if an agent has started this process, and nil for a person.
func (ws *Watches) agentHere() (*admission.Admitted, error) {
	g := ws.Admission
	if !g.InWorker() {
		if err := person.Only(ws.Dirs); err != nil || ws.Agents.Above() == nil {
			return nil, err
		}
	}
	return g.Observe(models.Call{Tool: models.ToolWatch}), nil
}

// ForPerson reports whether no agent has started this process.
func (ws *Watches) ForPerson() bool {
	by, err := ws.agentHere()
	return by == nil && err == nil
}

// AddAt starts the person's watch in a worker's worktree. If n names a worker to tell, that is this one.
func (ws *Watches) AddAt(ctx context.Context, at models.Worker, n models.NewWatch) (string, error) {
	w, _, err := ws.Kinds(Live{}).Draft(ctx, n, at.Worktree, ws.Admission.Redactor(at.Repo.Checkout))
	if err != nil {
		return "", err
	}
	if w.Repo, w.Path = at.Repo, os.Getenv("PATH"); n.Worker != "" {
		w.WorkerID, w.Worker = at.ID, at.Name
	}
	w, err = ws.Store.Add(w)
	return w.ID, err
}

// findHere refuses a worker on a host, which no watch of this machine's could see or tell.
func (ws *Watches) findHere(name string) (models.Worker, error) {
	w, err := ws.Workers.Find(name, work.AnyRepository)
	if err == nil && w.Host != "" {
		return models.Worker{}, fmt.Errorf("%s runs on %s, and only you can start a watch there", w.Name, w.Host)
	}
	return w, err
}

// Add starts a watch, and returns its id. An agent's is judged first.
func (ws *Watches) Add(ctx context.Context, n models.NewWatch) (string, error) {
	return ws.request(ctx, WatchRequest{Action: StartWatch, NewWatch: n, Dir: ws.Repos.Cwd})
}

// Stop ends a watch, and tells nobody.
func (ws *Watches) Stop(ctx context.Context, id string) error { return ws.act(ctx, id, watch.Stop) }

// Resume opens a paused watch again.
func (ws *Watches) Resume(ctx context.Context, id string) error {
	return ws.act(ctx, id, watch.Resume)
}

// Poll makes a watch due now.
func (ws *Watches) Poll(ctx context.Context, id string) error {
	return ws.act(ctx, id, watch.PollNow)
}

func (ws *Watches) act(ctx context.Context, id string, act watch.Act) error {
	_, err := ws.request(ctx, WatchRequest{Action: string(act), ID: id})
	return err
}

// request makes a change from this process, or has the wrapper of its sandbox make it.
func (ws *Watches) request(ctx context.Context, r WatchRequest) (string, error) {
	data, err := json.Marshal(r)
	if err != nil {
		return "", err
	}
	if id, sent, err := command.Relay(ctx, data); sent {
		return id, err
	}
	by, err := ws.agentHere()
	if err != nil {
		return "", err
	}
	if by != nil && by.Site().Worker.Confined() && !ws.Store.Writable() {
		return "", errors.New("a script in the sandbox cannot change a watch; put `jig watch` on the command line itself, or use the watch tool")
	}
	return ws.Change(ctx, by, r)
}

// Change acts for an agent, or with nil, for the person. It returns the watch's id.
func (ws *Watches) Change(ctx context.Context, by *admission.Admitted, r WatchRequest) (string, error) {
	switch act := watch.Act(r.Action); act {
	case StartWatch:
		start := ws.startOwn
		if by != nil {
			start = func(ctx context.Context, r WatchRequest) (models.Watch, error) { return ws.startAgents(ctx, by, r) }
		}
		w, err := start(ctx, r)
		if err == nil {
			w.Path = os.Getenv("PATH")
			w, err = ws.Store.Add(w)
		}
		return w.ID, err
	case watch.Stop, watch.Resume, watch.PollNow:
		if _, err := ws.get(by, r.ID); err != nil {
			return "", err
		}
		return r.ID, ws.Store.Do(ctx, r.ID, act)
	}
	return "", fmt.Errorf("there is no action %.40q; use start, list, stop or resume", r.Action)
}

func (ws *Watches) startOwn(ctx context.Context, r WatchRequest) (models.Watch, error) {
	if r.Dir == "" {
		return models.Watch{}, errors.New("the current folder no longer exists; cd into another")
	}
	var to models.Worker
	if r.Worker != "" {
		var err error
		if to, err = ws.findHere(r.Worker); err != nil {
			return models.Watch{}, err
		}
	}
	w, _, err := ws.Kinds(Live{}).Draft(ctx, r.NewWatch, r.Dir, ws.Admission.Cleaner().Text)
	w.WorkerID, w.Worker, w.Repo = to.ID, to.Name, cmp.Or(ws.Repos.Here(), to.Repo)
	return w, err
}

// List lists those that are open or paused, or finished in the last day. An
// agent gets only its own. A file that cannot be read is an error beside the rest.
func (ws *Watches) List() ([]models.Watch, error) {
	by, err := ws.agentHere()
	if err != nil {
		return nil, err
	}
	return ws.Of(by)
}

// Of lists an agent's watches, or with nil, all.
func (ws *Watches) Of(by *admission.Admitted) ([]models.Watch, error) {
	all, err := ws.Store.List(ws.Kinds(Live{}))
	return slices.DeleteFunc(all, notFor(by)), err
}

// Get returns one watch, however long ago it finished.
func (ws *Watches) Get(id string) (models.Watch, error) {
	by, err := ws.agentHere()
	if err != nil {
		return models.Watch{}, err
	}
	return ws.get(by, id)
}

func (ws *Watches) get(by *admission.Admitted, id string) (models.Watch, error) {
	w, err := ws.Store.Get(id)
	if err == nil && notFor(by)(w) {
		return models.Watch{}, watch.ErrUnknown
	}
	return ws.Kinds(Live{}).Shown(w), err
}

// notFor matches the watches that are hidden from an agent. Agents that jig did
// not start are told apart by their project.
func notFor(by *admission.Admitted) func(models.Watch) bool {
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

// Live is what two kinds of watch need of the daemon.
type Live struct {
	// Worker returns a worker, or nil if it is gone. It is resting once it has worked and awaits no watch.
	Worker func(id string) (_ *models.Worker, resting bool, err error)
	// Tool calls a tool of an approved panel.
	Tool func(ctx context.Context, folder, tool string, args json.RawMessage) (json.RawMessage, string, error)
}

// Kinds returns the kinds of watch. Only the daemon, which polls them, needs to fill in live.
func (ws *Watches) Kinds(live Live) watch.Kinds {
	return append(ws.builtIn(live), watch.Family{Members: ws.Plugins.watchKinds})
}

func (ws *Watches) builtIn(live Live) watch.Kinds {
	return watch.Kinds{
		kinds.File{Home: ws.Dirs.Home}, kinds.Port{}, kinds.URL{}, kinds.Command{},
		kinds.Checks{GitHub: ws.Remotes}, kinds.Pull{GitHub: ws.Remotes},
		kinds.Worker{Look: live.Worker, Find: ws.findHere},
		kinds.Tool{Home: ws.Dirs.Home, Declares: panel.Declares, Call: live.Tool},
	}
}
