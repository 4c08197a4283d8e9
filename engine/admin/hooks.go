package admin

import (
	"os"

	"jig/engine/agent"
	"jig/engine/sys/self"
	"jig/engine/work/person"
)

// HookChange says what SetHooks did to one agent's settings.
type HookChange struct {
	Agent, File string
	Changed     bool
}

// SetHooks puts jig's hooks into the user's settings of each agent, or takes
// them out. An error comes beside what was done before it.
func (ad *Admin) SetHooks(install bool) ([]HookChange, error) {
	if err := person.Only(ad.Dirs); err != nil {
		return nil, err
	}
	jig, err := self.Path(ad.Dirs)
	if err != nil {
		return nil, err
	}
	var changes []HookChange
	for _, a := range ad.Agents {
		installer, ok := a.(agent.Installer)
		// The first agent's hooks may be installed ahead of the agent itself.
		if !ok || install && a != ad.Agents[0] && a.Check() != nil {
			continue
		}
		change := HookChange{Agent: a.Name()}
		if install {
			change.File, change.Changed, err = installer.Install(jig, ad.Dirs.Home, os.Getenv)
		} else {
			change.File, change.Changed, err = installer.Uninstall(ad.Dirs.Home, os.Getenv)
		}
		if err != nil {
			return changes, err
		}
		changes = append(changes, change)
	}
	return changes, nil
}
