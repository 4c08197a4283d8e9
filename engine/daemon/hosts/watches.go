package hosts

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"

	"jig/engine/extend"
	"jig/engine/extend/watch"
	"jig/engine/sys/ipc"
	"jig/engine/work"
	"jig/models"
)

// Watches is the engine's part of that name, with the hosts' watches too, as HOST:ID. Those
// never enter this machine's store, so nothing here polls them. An agent sees none of them.
type Watches struct {
	*extend.Watches
	Workers *Workers
	Hosts   *Hosts
}

// List waits for no host: it has their watches as they were last seen.
func (ws *Watches) List() ([]models.Watch, error) {
	all, err := ws.Watches.List()
	homes := ws.Hosts.homes()
	if len(homes) == 0 || !ws.ForPerson() {
		return all, err
	}
	for name, h := range homes {
		for _, w := range ws.shown(name, h) {
			if watch.Listed(w) {
				all = append(all, w)
			}
		}
	}
	watch.Arrange(all)
	return all, err
}

// shown marks the watches that may have moved on, while the daemon's link is down.
func (ws *Watches) shown(name string, h *home) (all []models.Watch) {
	if len(h.Watches) == 0 {
		return nil
	}
	r, host := renamer{host: name}, ws.Hosts.LastSeen(name)
	for _, w := range h.Watches {
		if w = r.watch(w); w.Status != models.WatchFinished && !host.Connected && ws.Polling() {
			w.Stale = host.Seen
		}
		all = append(all, w)
	}
	return all
}

func (r renamer) watch(w models.Watch) models.Watch {
	w.ID, w.WorkerID, w.Dir, w.Repo = models.OnHost(r.host, w.ID), models.OnHost(r.host, w.WorkerID), r.path(w.Dir), models.Repo{}
	w.Links = slices.DeleteFunc(slices.Clone(w.Links), func(link string) bool {
		return !strings.HasPrefix(link, "https://") && !strings.HasPrefix(link, "http://")
	})
	return w
}

// CatchUp asks the hosts for their watches where no daemon does. It names those that did not answer.
func (ws *Watches) CatchUp(ctx context.Context) []error {
	return ws.Hosts.catchUp(ctx, func(ctx context.Context, name string) error {
		_, err := ws.Hosts.lookHome(ctx, name)
		return err
	})
}

// Get returns one watch. That of a host which does not answer is as it was last seen.
func (ws *Watches) Get(id string) (models.Watch, error) {
	name, own := models.SplitHost(id)
	if name == "" || !ws.ForPerson() {
		return ws.Watches.Get(id)
	}
	ctx, cancel := context.WithTimeout(context.Background(), listPatience)
	defer cancel()
	w, err := ask[models.Watch](ctx, ws.Hosts, name, "Home.Watch", own)
	if h := ws.Hosts.homes()[name]; err != nil && h != nil && h.Watches[own].ID != "" {
		w, err = h.Watches[own], nil
		w.Stale = ws.Hosts.LastSeen(name).Seen
	}
	w.ID = own
	return renamer{host: name}.watch(w), err
}

// Add starts a watch on the machine of the worker that it tells, or waits for.
func (ws *Watches) Add(ctx context.Context, n models.NewWatch) (string, error) {
	var spec map[string]string
	if n.Kind == "worker" {
		_ = json.Unmarshal(n.Spec, &spec) // whichever machine starts it says what is wrong
	}
	if n.Worker+spec["name"] == "" || len(ws.Hosts.configured()) == 0 || !ws.ForPerson() {
		return ws.Watches.Add(ctx, n)
	}
	var named []models.Worker
	for _, name := range slices.DeleteFunc([]string{n.Worker, spec["name"]}, func(name string) bool { return name == "" }) {
		w, err := ws.Workers.Find(name, work.AnyRepository)
		if err != nil {
			return "", err
		}
		named = append(named, w)
	}
	at, awaited := named[0], named[len(named)-1]
	name, own := models.SplitHost(at.ID)
	switch {
	case at.Host != awaited.Host:
		return "", fmt.Errorf("%s and %s are on different machines, and one cannot wait for the other; leave out the worker to tell, and you are told", at.Name, awaited.Name)
	case name == "":
		return ws.Watches.Add(ctx, n)
	case spec["name"] != "":
		spec["name"] = awaited.Repo.Name + "/" + awaited.Name
		n.Spec, _ = json.Marshal(spec)
	}
	defer ws.refresh(ctx, name)
	id, err := ask[string](ctx, ws.Hosts, name, "Home.AddWatch", own, n)
	if err == nil && !watch.ValidID(id) {
		return "", explain(name, errors.New("its answer is not one that jig gives"))
	}
	return models.OnHost(name, id), err
}

// Stop ends a watch, and tells nobody.
func (ws *Watches) Stop(ctx context.Context, id string) error {
	return ws.act(ctx, id, watch.Stop, ws.Watches.Stop)
}

// Resume opens a paused watch again.
func (ws *Watches) Resume(ctx context.Context, id string) error {
	return ws.act(ctx, id, watch.Resume, ws.Watches.Resume)
}

// Poll makes a watch due now.
func (ws *Watches) Poll(ctx context.Context, id string) error {
	return ws.act(ctx, id, watch.PollNow, ws.Watches.Poll)
}

func (ws *Watches) act(ctx context.Context, id string, act watch.Act, here func(context.Context, string) error) error {
	if name, own := models.SplitHost(id); name != "" && ws.ForPerson() {
		defer ws.refresh(ctx, name)
		return ws.Hosts.Call(ctx, name, "Home.ChangeWatch", nil, own, act)
	}
	return here(ctx, id)
}

// refresh updates what is known of a host's watches after a change, where no daemon does.
func (ws *Watches) refresh(ctx context.Context, name string) {
	if ipc.Host(ws.Dirs) == 0 {
		_, _ = ws.Hosts.lookHome(ctx, name) // the next list tries again
	}
}
