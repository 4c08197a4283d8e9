package engine

import (
	"context"
	"os"
	"path/filepath"
	"slices"
	"sync"
	"time"

	"jig/engine/admin/doctor"
	"jig/engine/agent"
	"jig/engine/sys/store"
	"jig/models"
)

// Doctor examines the machine, and changes nothing. It connects to no host unless network is set.
func (e *Engine) Doctor(ctx context.Context, network bool) models.Diagnosis {
	here := e.Here()
	cfg, policy := e.policy(here.Checkout)
	if e.PersonOnly() != nil {
		cfg.StartChecks = nil // they and their hints are never for a model
	}
	self, _ := os.Executable() // if it is unknown, every other copy differs from it
	d := doctor.Doctor{
		Dirs: e.dirs, Self: self, Version: Version(), Network: network,
		Config: cfg, Problems: policy.Problems(), Plugins: e.Plugins(ctx), Secrets: e.secrets(cfg),
		Terminals: func() (string, error) {
			x, err := e.workers.ChooseMux(cfg.Spawn.Mux)
			if err != nil {
				return "", err
			}
			return x.Name(), nil
		},
		Engine: func(ctx context.Context) (models.DaemonStatus, int, error) {
			status, err := e.DaemonStatus(ctx)
			return status, e.Unattended(), err
		},
	}
	if here.GitDir != "" {
		d.Repository = sync.OnceValues(func() (doctor.Repository, error) { return e.examineRepo(ctx, here) })
	}
	for _, a := range e.workers.Agents {
		examined := doctor.Agent{Agent: a}
		if installer, ok := a.(agent.Installer); ok {
			examined.Traces = installer.Traces(e.dirs.Home, os.Getenv)
		}
		d.Agents = append(d.Agents, examined)
	}
	return d.Examine(ctx)
}

func (e *Engine) examineRepo(ctx context.Context, here models.Repo) (doctor.Repository, error) {
	ctx, cancel := context.WithTimeout(ctx, doctor.ProgramLimit)
	defer cancel()
	repo := doctor.Repository{Checkout: here.Checkout}
	h, err := e.openRepo(ctx, here)
	if err != nil {
		return repo, err
	}
	for _, name := range h.Settings.Remotes() {
		repo.Remotes = append(repo.Remotes, h.Settings.Get("remote."+name+".url"))
	}
	repo.Untrusted, err = e.Untrusted(ctx)
	return repo, err
}

// firstRun is first-run.json, which exists once the app has shown the doctor's failures.
type firstRun struct {
	V    int       `json:"v"`
	Time time.Time `json:"time"`
}

// FirstFailures runs the doctor unless the app has done so before. It leaves out
// the config's problems, which the app shows at each start.
func (e *Engine) FirstFailures(ctx context.Context) []models.Checkup {
	path := filepath.Join(e.dirs.State, "first-run.json")
	if _, err := os.Stat(path); err == nil {
		return nil
	}
	failures := e.Doctor(ctx, false).At(models.LevelFail)
	if ctx.Err() != nil { // nobody is left to see them
		return nil
	}
	_ = store.WriteJSON(path, firstRun{V: 1, Time: time.Now().UTC()}) // at worst they are shown again
	return slices.DeleteFunc(failures, func(f models.Checkup) bool { return f.Check == doctor.ConfigCheck })
}

// StartChecks returns the user's start checks that fail.
func (e *Engine) StartChecks(ctx context.Context) []models.Checkup {
	return models.Diagnosis{Findings: doctor.Reach(ctx, e.Config().StartChecks)}.At(models.LevelFail)
}

// UnlockSecrets has gpg ask for its passphrase now, if the config says to.
func (e *Engine) UnlockSecrets(ctx context.Context) error {
	cfg := e.Config()
	if !cfg.Secrets.Pass.UnlockAtStart {
		return nil
	}
	var references []string
	for _, c := range doctor.Credentials(cfg, e.Plugins(ctx)) {
		references = append(references, c.Reference)
	}
	return e.secrets(cfg).Unlock(ctx, references...)
}
