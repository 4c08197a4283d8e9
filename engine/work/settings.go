package engine

import (
	"cmp"
	"time"

	"jig/config"
	"jig/engine/extend/plugin"
	"jig/engine/guard/hook"
	"jig/engine/sys/fspath"
	"jig/engine/sys/git"
	"jig/engine/work/worker"
	"jig/models"
)

// Config reads the config that holds where jig was started.
func (e *Engine) Config() config.Config { return e.configAt(e.placeOf(e.Here().Checkout)) }

func (e *Engine) configOf(checkout string) config.Config {
	return e.configAt(hook.Place{Checkout: checkout})
}

// configAt reads the config that holds in a place, with its company's. It writes
// nothing but a worker's copy of its starting policy, if that is missing.
func (e *Engine) configAt(at hook.Place) config.Config {
	return e.configWith(e.plugins().Installed(false), at)
}

func (e *Engine) configWith(plugins []config.Installed, at hook.Place) config.Config {
	src := e.repositorySources(at)
	src.UserDir, src.Plugins = e.dirs.Config, plugins
	if src.Plugins == nil {
		return config.Load(src)
	}
	if at.Checkout != "" {
		src.Remote = func() string { return git.Origin(at.Checkout) }
	} else if at.Root != "" {
		src.Folder = fspath.Real(at.Root)
	}
	if at.Worker != "" {
		src.Former = at.Worker.FirstCheckout
	}
	src.Chosen = e.plugins().Chosen(e.profileSeat(at))
	return config.Load(src)
}

// profileSeat finds a repository's choice of profile, wherever the repository was when it was made.
func (e *Engine) profileSeat(at hook.Place) plugin.Seat {
	seat := plugin.Seat{Worker: string(at.Worker), Project: at.Checkout}
	if at.Checkout == "" {
		if at.Root != "" {
			seat.Project = fspath.Real(at.Root)
		}
		return seat
	}
	here, err := git.Locate(at.Checkout)
	if err != nil {
		return seat
	}
	keyOf := func(repo models.Repo) string { return cmp.Or(repo.ID, repo.Checkout) }
	chosen := e.dirs.Aliases(here.Repo, func(alias models.Repo) bool { return e.plugins().HasChoice(keyOf(alias)) })
	seat.Key = keyOf(append(chosen, here.Repo)[0])
	return seat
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
