package engine

import (
	"context"
	"os"

	"jig/config"
	"jig/engine/guard/secret"
)

// secrets reads the references in a config.
func (e *Engine) secrets(cfg config.Config) secret.Resolver {
	r := secret.Resolver{Config: cfg.Secrets, Dirs: e.dirs, Distrust: []string{e.dirs.Worktrees()}}
	if cfg.Worktree.Dir != "" {
		r.Distrust = append(r.Distrust, cfg.Worktree.Dir)
	}
	for _, a := range e.workers.Agents {
		r.AgentDirs = append(r.AgentDirs, a.Paths(e.dirs.Home, os.Getenv).Guarded...)
	}
	return r
}

// heldSecret is a reference that the engine uses again and again.
type heldSecret struct {
	*secret.Held
	engine              *Engine
	checkout, reference string
}

func (e *Engine) hold(checkout, reference string) heldSecret {
	h := heldSecret{engine: e, checkout: checkout, reference: reference}
	h.Held = keep(&e.kept, h, func() *secret.Held { return new(secret.Held) })
	return h
}

// Value goes by the config as it is now, so a backend that is switched off stops at once.
func (h heldSecret) Value(ctx context.Context) (string, error) {
	return h.Get(ctx, h.engine.secrets(h.engine.configOf(h.checkout)), h.reference)
}
