package engine

import (
	"context"
	"os"

	"jig/engine/admin/setup"
	"jig/engine/agent"
)

// Setup puts a newcomer's questions to a person, and writes the answers.
func (e *Engine) Setup(ctx context.Context, person setup.Person) error {
	if err := e.PersonOnly(); err != nil {
		return err
	}
	s := setup.Setup{Dir: e.dirs.Config, Plugins: e.Plugins(ctx), Secrets: e.secrets(e.Config()), InstallHooks: func() error {
		_, err := e.SetHooks(true)
		return err
	}}
	s.Misfit = func(name string, answers map[string]string) string {
		return e.plugins().Open(ctx, name).Misfit(answers)
	}
	for i, a := range e.workers.Agents {
		// The same agents as SetHooks takes.
		if installer, ok := a.(agent.Installer); ok && (i == 0 || a.Check() == nil) && !installer.Installed(e.dirs.Home, os.Getenv) {
			s.Ungoverned = append(s.Ungoverned, installer.Traces(e.dirs.Home, os.Getenv).HookFile)
		}
	}
	return s.Run(ctx, person)
}
