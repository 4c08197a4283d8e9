package work

import (
	"context"
	"errors"
	"fmt"
	"sync"

	"jig/engine/work/check"
	"jig/engine/work/worker"
	"jig/models"
)

// Checks runs a repository's check on a tree.
type Checks struct {
	Manager  *worker.Manager
	Settings *Settings
	Reviews  *Reviews
	// Confine runs a program in the sandbox.
	Confine func(context.Context, check.Program) (code int, err error)
	// SetInTOML gives a key in the text of a TOML file a value.
	SetInTOML func(file string, key []string, value string) (string, error)

	// running maps what stops each of this process's checks to its worker's id.
	running sync.Map
}

// runner reads the main checkout's config, so no worker's files have a say in it.
func (cs *Checks) runner(repo models.Repo) (check.Runner, error) {
	r := check.Runner{Manager: cs.Manager, Config: cs.Settings.Of(repo.Checkout), Confine: cs.Confine}
	r.Limit = r.Config.Land.CheckTimeout()
	if problem := r.Config.LandProblem(); problem != nil {
		return r, fmt.Errorf("the check cannot be read from the config: %s", problem)
	}
	return r, nil
}

// Command returns a repository's check, or "" if none is set. The error is a *models.UntrustedError
// if it waits for trust. A config that is broken is an error too, and never means "unchecked".
func (cs *Checks) Command(repo models.Repo) (line string, err error) {
	r, err := cs.runner(repo)
	if err != nil || r.Config.Land.Check == "" {
		return "", err
	}
	return r.Config.Land.Check, cs.Manager.RequireCheckTrust(context.Background(), repo, r.Config)
}

// Tree returns the result of a job's tree, and runs the check if there is none. An error
// means that it could not run, which is neither a pass nor a failure.
func (cs *Checks) Tree(ctx context.Context, job check.Job) (check.Result, error) {
	r, err := cs.runner(job.Repo)
	if err == nil && r.Config.Land.Check == "" {
		err = errors.New("no check is set")
	}
	if err == nil {
		err = cs.Manager.RequireCheckTrust(ctx, job.Repo, r.Config)
	}
	if err != nil {
		return check.Result{}, err
	}
	return r.Tree(ctx, job)
}

// Confined checks a job's commit out in a scratch folder, where use can run programs in the sandbox.
// The folder is a repository of its own, with copies of the real one's refs and hooks, so what git
// does there is thrown away. use must start no check.
func (cs *Checks) Confined(ctx context.Context, job check.Job, use func(check.Run) error) (tail string, err error) {
	r, err := cs.runner(job.Repo)
	if err == nil {
		err = cs.Manager.RequireCheckTrust(ctx, job.Repo, r.Config)
	}
	if err != nil {
		return "", err
	}
	return r.Confined(ctx, job, use)
}
