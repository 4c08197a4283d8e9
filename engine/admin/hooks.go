package engine

import (
	"os"

	"jig/engine/agent"
)

// HookChange says what SetHooks did to one agent's settings.
type HookChange struct {
	Agent, File string
	Changed     bool
}

// SetHooks puts jig's hooks into the user's settings of each agent, or takes
// them out. An error comes beside what was done before it.
func (e *Engine) SetHooks(install bool) ([]HookChange, error) {
	if err := e.PersonOnly(); err != nil {
		return nil, err
	}
	jig, err := e.workers.Jig()
	if err != nil {
		return nil, err
	}
	var changes []HookChange
	for _, a := range e.workers.Agents {
		installer, ok := a.(agent.Installer)
		// The first agent's hooks may be installed ahead of the agent itself.
		if !ok || install && a != e.workers.Agents[0] && a.Check() != nil {
			continue
		}
		change := HookChange{Agent: a.Name()}
		if install {
			change.File, change.Changed, err = installer.Install(jig, e.dirs.Home, os.Getenv)
		} else {
			change.File, change.Changed, err = installer.Uninstall(e.dirs.Home, os.Getenv)
		}
		if err != nil {
			return changes, err
		}
		changes = append(changes, change)
	}
	return changes, nil
}
