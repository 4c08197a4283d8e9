package work

import (
	"cmp"
	"time"

	"jig/config"
	"jig/engine/sys/fspath"
	"jig/engine/sys/git"
	"jig/engine/sys/store"
	"jig/engine/work/check"
	"jig/engine/work/worker"
	"jig/models"
)

// Settings loads the config that holds in a place: the user's, the repository's and the company's.
type Settings struct {
	Dirs    store.Dirs
	Repos   *Repos
	Manager *worker.Manager
	// Plugins lists the installed plugins. With save, it also updates its cache of them.
	Plugins func(save bool) []config.Installed
}

// Place is all that chooses a config.
type Place struct {
	// Checkout is the main checkout, or empty outside a repository.
	Checkout string
	// Root is the worktree, or else the folder.
	Root string
	// Worker is empty for an agent that jig did not start.
	Worker worker.Folder
	// Started, for a worker on a host, is a file with the repository's policy as that worker found it.
	Started string
}

// Here reads the config that holds where jig was started.
func (s *Settings) Here() config.Config { return s.At(s.PlaceOf(s.Repos.Here().Checkout)) }

// Of reads the config of a main checkout or, with none, only the user's.
func (s *Settings) Of(checkout string) config.Config {
	return s.At(Place{Checkout: checkout})
}

// At reads the config that holds in a place, with its company's. It writes
// nothing but a worker's copy of its starting policy, if that is missing.
func (s *Settings) At(at Place) config.Config {
	return s.load(s.Plugins(false), at)
}

// ForCall is At for a process that decides calls, which keeps the plugins' cache fresh.
func (s *Settings) ForCall(at Place) config.Config { return s.load(s.Plugins(true), at) }

func (s *Settings) load(plugins []config.Installed, at Place) config.Config {
	src := s.sources(plugins, at)
	src.Mirror = s.mirror(at.Checkout)
	return config.Load(src)
}

func (s *Settings) sources(plugins []config.Installed, at Place) config.Sources {
	src := s.repositorySources(at)
	src.UserDir, src.Plugins = s.Dirs.Config, plugins
	if src.Plugins == nil {
		return src
	}
	if at.Checkout != "" {
		src.Remote = func() string { return git.Origin(at.Checkout) }
	} else if at.Root != "" {
		src.Folder = fspath.Real(at.Root)
	}
	if at.Worker != "" {
		src.Former = at.Worker.FirstCheckout
	}
	src.Chosen = s.chosenProfile(at)
	return src
}

// PlaceOf returns the place of a main checkout. If jig was started in that
// repository, or in none, it is the very place where it was.
func (s *Settings) PlaceOf(checkout string) Place {
	at, _ := s.Repos.Locate("")
	if at.Repo.Checkout != checkout {
		return Place{Checkout: checkout}
	}
	place := Place{Checkout: checkout, Root: cmp.Or(at.Root, s.Repos.Cwd)}
	if at.Root != checkout {
		place.Worker = worker.FolderOf(s.Dirs, s.Repos.WorkerHere().ID)
	}
	return place
}

// Silence returns how long a worker in a repository may be silent.
func (s *Settings) Silence(repo models.Repo) time.Duration {
	return s.Of(repo.Checkout).Health.Silence()
}

// Silences is Silence with a short memory, for one goroutine that asks often.
func (s *Settings) Silences() func(models.Repo) time.Duration {
	return remembered(30*time.Second, s.Silence)
}

// Recipes returns a function that stands for the settings of a repository's check. It is not for concurrent use.
func (s *Settings) Recipes() func(models.Repo) string {
	return remembered(5*time.Second, func(repo models.Repo) string { return check.Recipe(s.Of(repo.Checkout)) })
}

// remembered asks about each repository only once in a while.
func remembered[T any](life time.Duration, ask func(models.Repo) T) func(models.Repo) T {
	var known map[models.Repo]T
	var expires time.Time
	return func(repo models.Repo) T {
		if now := time.Now(); now.After(expires) {
			known, expires = map[models.Repo]T{}, now.Add(life)
		}
		if _, found := known[repo]; !found {
			known[repo] = ask(repo)
		}
		return known[repo]
	}
}
