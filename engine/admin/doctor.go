package admin

import (
	"context"
	"os"
	"path/filepath"
	"slices"
	"sync"
	"time"

	"jig/engine/admin/doctor"
	"jig/engine/agent"
	"jig/engine/sys/self"
	"jig/engine/sys/store"
	"jig/engine/work/person"
	"jig/models"
)

// Doctor examines the machine, and changes nothing. It connects to no host unless network is set.
func (ad *Admin) Doctor(ctx context.Context, network bool) models.Diagnosis {
	here := ad.Repos.Here()
	cfg, policy := ad.Policy.Of(here.Checkout)
	if person.Only(ad.Dirs) != nil {
		cfg.StartChecks = nil // they and their hints are never for a model
	}
	program, _ := os.Executable() // if it is unknown, every other copy differs from it
	d := doctor.Doctor{
		Dirs: ad.Dirs, Self: program, Version: self.Version(), Network: network,
		Config: cfg, Problems: policy.Problems(), Plugins: ad.Plugins.List(ctx), Secrets: ad.Secrets.Resolver(cfg),
		Terminals: func() (string, error) {
			x, err := ad.Workers.Manager.ChooseMux(cfg.Spawn.Mux)
			if err != nil {
				return "", err
			}
			return x.Name(), nil
		},
		Engine: func(ctx context.Context) (models.DaemonStatus, int, error) {
			status, err := ad.Daemon.Status(ctx)
			return status, ad.Daemon.Unattended(), err
		},
	}
	for _, name := range ad.Hosts.Names() {
		d.Machines = append(d.Machines, doctor.Machine{Host: ad.Hosts.LastSeen(name), Examine: func(ctx context.Context) ([]models.Checkup, error) {
			return ad.Hosts.Examine(ctx, name, cfg.Hosts[name])
		}})
	}
	if here.GitDir != "" {
		d.Repository = sync.OnceValues(func() (doctor.Repository, error) { return ad.examineRepo(ctx, here) })
	}
	for _, a := range ad.Agents {
		examined := doctor.Agent{Agent: a}
		if installer, ok := a.(agent.Installer); ok {
			examined.Traces = installer.Traces(ad.Dirs.Home, os.Getenv)
		}
		d.Agents = append(d.Agents, examined)
	}
	return d.Examine(ctx)
}

func (ad *Admin) examineRepo(ctx context.Context, here models.Repo) (doctor.Repository, error) {
	ctx, cancel := context.WithTimeout(ctx, doctor.ProgramLimit)
	defer cancel()
	repo := doctor.Repository{Checkout: here.Checkout}
	h, err := ad.Repos.Open(ctx, here)
	if err != nil {
		return repo, err
	}
	for _, name := range h.Settings.Remotes() {
		repo.Remotes = append(repo.Remotes, h.Settings.Get("remote."+name+".url"))
	}
	repo.Untrusted, err = ad.Workers.Untrusted(ctx)
	return repo, err
}

// firstRun is first-run.json, which exists once the app has shown the doctor's failures.
type firstRun struct {
	V    int       `json:"v"`
	Time time.Time `json:"time"`
}

// FirstFailures runs the doctor unless the app has done so before. It leaves out
// the config's problems, which the app shows at each start.
func (ad *Admin) FirstFailures(ctx context.Context) []models.Checkup {
	path := filepath.Join(ad.Dirs.State, "first-run.json")
	if _, err := os.Stat(path); err == nil {
		return nil
	}
	failures := ad.Doctor(ctx, false).At(models.LevelFail)
	if ctx.Err() != nil { // nobody is left to see them
		return nil
	}
	_ = store.WriteJSON(path, firstRun{V: 1, Time: time.Now().UTC()}) // at worst they are shown again
	return slices.DeleteFunc(failures, func(f models.Checkup) bool { return f.Check == doctor.ConfigCheck })
}

// StartChecks returns the user's start checks that fail.
func (ad *Admin) StartChecks(ctx context.Context) []models.Checkup {
	return models.Diagnosis{Findings: doctor.Reach(ctx, ad.Settings.Here().StartChecks)}.At(models.LevelFail)
}

// UnlockSecrets has gpg ask for its passphrase now, if the config says to.
func (ad *Admin) UnlockSecrets(ctx context.Context) error {
	cfg := ad.Settings.Here()
	if !cfg.Secrets.Pass.UnlockAtStart {
		return nil
	}
	var references []string
	for _, c := range doctor.Credentials(cfg, ad.Plugins.List(ctx)) {
		references = append(references, c.Reference)
	}
	return ad.Secrets.Resolver(cfg).Unlock(ctx, references...)
}
