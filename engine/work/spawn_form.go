package work

import (
	"context"
	"path/filepath"

	"jig/engine/sys/store"
	"jig/models"
)

const lastChoicesVersion = 1

// lastChoices is what the form for a new worker remembers. Losing it costs nothing but typing.
type lastChoices struct {
	Agent  string                        `json:"agent,omitempty"`
	Agents map[string]models.AgentChoice `json:"agents"`
}

func (ws *Workers) lastChoicesFile() string { return filepath.Join(ws.Dirs.State, "last-spawn.cache") }

func (ws *Workers) lastChoices() lastChoices {
	if last := store.ReadCache[lastChoices](ws.lastChoicesFile(), lastChoicesVersion); last != nil && last.Agents != nil {
		return *last
	}
	return lastChoices{Agents: map[string]models.AgentChoice{}}
}

// Remember notes the choices of a spawn that started the given agent. Starting
// several costs several times as much, so that is chosen each time.
func (ws *Workers) Remember(s models.Spawn, agent string) {
	if len(s.Agents()) > 1 {
		return
	}
	last := ws.lastChoices()
	last.Agent, last.Agents[agent] = s.Agent, models.AgentChoice{Model: s.Model, Plan: s.Plan, Args: s.AgentArgs}
	store.WriteCache(ws.lastChoicesFile(), lastChoicesVersion, &last)
}

// SpawnDefaults says what a new worker would get in the repository that holds dir, and what was chosen last.
func (ws *Workers) SpawnDefaults(dir string) models.SpawnDefaults {
	at, _ := ws.Repos.Locate(dir) // outside a repository, the user's own config holds
	cfg, last := ws.Settings.Of(at.Repo.Checkout).Spawn, ws.lastChoices()
	defaults := models.SpawnDefaults{Agent: ws.Manager.AgentName(cfg.Agent), LastAgent: last.Agent, Last: last.Agents, Configured: map[string]models.AgentChoice{}}
	for name, own := range cfg.Agents {
		defaults.Configured[name] = models.AgentChoice{Model: own.Model, Plan: &own.Plan, Args: own.Args}
	}
	return defaults
}

// Models names the models that an agent offers.
func (ws *Workers) Models(ctx context.Context, agent string) ([]string, error) {
	return ws.Manager.Models(ctx, agent)
}

// Branches lists the local and remote branches of the repository that holds dir, the newest first.
func (ws *Workers) Branches(ctx context.Context, dir string) ([]models.Branch, error) {
	at, err := ws.Repos.Locate(dir)
	if err != nil {
		return nil, err
	}
	h, err := ws.Repos.Open(ctx, at.Repo)
	if err != nil {
		return nil, err
	}
	return h.Branches(ctx)
}
