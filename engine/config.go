package engine

import (
	"cmp"
	"time"

	"jig/config"
	"jig/engine/fspath"
	"jig/engine/git"
	"jig/engine/hook"
	"jig/engine/plugin"
	"jig/engine/worker"
	"jig/models"
)

// Config reads the config that holds where jig was started.
func (e *Engine) Config() config.Config { return e.configAt(e.placeOf(e.Here().Checkout)) }

func (e *Engine) configOf(checkout string) config.Config {
	return e.configAt(hook.Place{Checkout: checkout})
}

// configAt reads the config that holds in a place, with its company's. It writes nothing.
func (e *Engine) configAt(at hook.Place) config.Config {
	return e.configWith(e.plugins().Installed(false), at)
}

func (e *Engine) configWith(plugins []config.Installed, at hook.Place) config.Config {
	src := config.Sources{UserDir: e.dirs.Config, Checkout: at.Checkout, Plugins: plugins}
	if src.Plugins == nil {
		return config.Load(src)
	}
	if at.Checkout != "" {
		src.Remote = func() string { return git.Origin(at.Checkout) }
	} else if at.Root != "" {
		src.Folder = fspath.Real(at.Root)
	}
	src.Chosen = e.plugins().Chosen(plugin.Seat{Worker: string(at.Worker), Project: cmp.Or(at.Checkout, src.Folder)})
	return config.Load(src)
}

// placeOf returns the place of a main checkout. If jig was started in that
// repository, or in none, it is the very place where it was.
func (e *Engine) placeOf(checkout string) hook.Place {
	at, _ := e.locate("")
	if at.Repo.Checkout != checkout {
		return hook.Place{Checkout: checkout}
	}
	place := hook.Place{Checkout: checkout, Root: cmp.Or(at.Root, e.cwd)}
	if at.Root != checkout {
		w, _ := e.TicketWorker("") // which fails only for a name
		place.Worker = worker.FolderOf(e.dirs, w.ID)
	}
	return place
}

func (e *Engine) silence(repo models.Repo) time.Duration {
	return e.configOf(repo.Checkout).Health.Silence()
}

// silences is silence with a short memory, for one goroutine that asks often.
func (e *Engine) silences() func(models.Repo) time.Duration {
	var known map[models.Repo]time.Duration
	var expires time.Time
	return func(repo models.Repo) time.Duration {
		if now := time.Now(); now.After(expires) {
			known, expires = map[models.Repo]time.Duration{}, now.Add(30*time.Second)
		}
		if known[repo] == 0 {
			known[repo] = e.silence(repo)
		}
		return known[repo]
	}
}
