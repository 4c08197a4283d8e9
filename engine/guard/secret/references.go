package secret

import (
	"context"
	"os"
	"sync"

	"jig/config"
	"jig/engine/agent"
	"jig/engine/sys/store"
	"jig/engine/work"
)

// References reads the secrets that the config refers to.
type References struct {
	Dirs     store.Dirs
	Agents   []agent.Agent
	Settings *work.Settings

	caches sync.Map
}

// Resolver returns a reader of the references in one config.
func (rs *References) Resolver(cfg config.Config) Resolver {
	r := Resolver{Config: cfg.Secrets, Dirs: rs.Dirs, Distrust: []string{rs.Dirs.Worktrees()}}
	if cfg.Worktree.Dir != "" {
		r.Distrust = append(r.Distrust, cfg.Worktree.Dir)
	}
	for _, a := range rs.Agents {
		r.AgentDirs = append(r.AgentDirs, a.Paths(rs.Dirs.Home, os.Getenv).Guarded...)
	}
	return r
}

// Reference is a secret that background work uses again and again.
type Reference struct {
	*cache
	of             *References
	checkout, name string
}

// Hold returns the same Reference for the same arguments.
func (rs *References) Hold(checkout, reference string) Reference {
	entry, _ := rs.caches.LoadOrStore([2]string{checkout, reference}, new(cache))
	return Reference{entry.(*cache), rs, checkout, reference}
}

// Value goes by the config as it is now, so a backend that is switched off stops at once.
func (r Reference) Value(ctx context.Context) (string, error) {
	return r.Get(ctx, r.of.Resolver(r.of.Settings.Of(r.checkout)), r.name)
}
