package extend

import (
	"cmp"
	"sync"
	"time"

	"jig/config"
	"jig/engine/extend/plugin"
	"jig/engine/extend/watch"
	"jig/engine/work"
	"jig/engine/work/worker"
	"jig/models"
)

// pluginKindsAge is how soon a running daemon notices a plugin's kinds of watch.
const pluginKindsAge = time.Second

// pluginKinds keeps the answer to a question that is asked for every watch.
type pluginKinds struct {
	sync.Mutex
	read  time.Time
	kinds watch.Kinds
}

// watchKinds returns the kinds of watch of every plugin that is ready.
func (ps *Plugins) watchKinds() watch.Kinds {
	known := &ps.kinds
	known.Lock()
	defer known.Unlock()
	if time.Since(known.read) < pluginKindsAge {
		return known.kinds
	}
	known.read, known.kinds = time.Now(), nil
	for _, p := range ps.Store.Installed(false) {
		if p.State != models.PluginReady {
			continue
		}
		for _, declared := range config.ReadManifest(p.File).Watches {
			known.kinds = append(known.kinds, plugin.Watch{Plugin: p.Name, Declared: declared, Runner: ps.Runner(), Config: ps.configOfWatch})
		}
	}
	return known.kinds
}

// configOfWatch is the config that the watch is judged by: a worker's own only
// if that worker started it.
func (ps *Plugins) configOfWatch(w *models.Watch) config.Config {
	if w == nil {
		return ps.Admission.Config()
	}
	at, _ := ps.Repos.Locate(w.Dir)
	place := work.Place{Checkout: at.Repo.Checkout, Root: cmp.Or(at.Root, w.Dir)}
	if w.Consent != nil && w.WorkerID != "" {
		place.Checkout, place.Worker = w.Repo.Checkout, worker.FolderOf(ps.Dirs, w.WorkerID)
	}
	return ps.Settings.At(place)
}
