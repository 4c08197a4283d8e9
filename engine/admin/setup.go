package admin

import (
	"context"
	"os"

	"jig/engine/admin/service"
	"jig/engine/admin/setup"
	"jig/engine/agent"
	"jig/engine/sys/self"
	"jig/engine/work/person"
)

// Setup puts a newcomer's questions to a person, and writes the answers.
func (ad *Admin) Setup(ctx context.Context, asked setup.Person) error {
	if err := person.Only(ad.Dirs); err != nil {
		return err
	}
	s := setup.Setup{Dir: ad.Dirs.Config, Plugins: ad.Plugins.List(ctx), Secrets: ad.Secrets.Resolver(ad.Settings.Here()), InstallHooks: func() error {
		_, err := ad.SetHooks(true)
		return err
	}}
	s.Misfit = func(name string, answers map[string]string) string {
		return ad.Plugins.Store.Open(ctx, name).Misfit(answers)
	}
	for i, a := range ad.Agents {
		// The same agents as SetHooks takes.
		if installer, ok := a.(agent.Installer); ok && (i == 0 || a.Check() == nil) && !installer.Installed(ad.Dirs.Home, os.Getenv) {
			s.Ungoverned = append(s.Ungoverned, installer.Traces(ad.Dirs.Home, os.Getenv).HookFile)
		}
	}
	return s.Run(ctx, asked)
}

// Service returns the installer of the daemon as a service, with the options completed.
func (ad *Admin) Service(o service.Options) (service.Installer, service.Options, error) {
	err := person.Only(ad.Dirs)
	if err == nil {
		o.Jig, err = self.Path(ad.Dirs)
	}
	return service.Installer{Run: ad.Workers.Manager.Run, Getenv: os.Getenv}, o, err
}
