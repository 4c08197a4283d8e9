package engine

import (
	"cmp"
	"context"
	"encoding/json"
	"os"

	"jig/config"
	"jig/engine/agent"
	"jig/engine/guard/gate"
	"jig/engine/guard/hook"
	"jig/engine/guard/mask"
	"jig/engine/sys/fspath"
	"jig/engine/work/owner"
	"jig/models"
)

// policy loads what the gate decides by in a main checkout, or outside any.
func (e *Engine) policy(checkout string) (config.Config, *gate.Policy) {
	return e.policyOf(e.configAt(e.placeOf(checkout)))
}

// policyAt is for those who decide calls, and so keep the plugins' digest fresh.
func (e *Engine) policyAt(at hook.Place) (config.Config, *gate.Policy) {
	return e.policyOf(e.configWith(e.plugins().Installed(true), at))
}

func (e *Engine) policyOf(cfg config.Config) (config.Config, *gate.Policy) {
	machine := gate.Machine{
		Home: e.dirs.Home, Temp: os.TempDir(), Getenv: os.Getenv, Readlink: os.Readlink,
		ConfigDir: e.dirs.Config, StateDir: e.dirs.State, RuntimeDir: e.dirs.Runtime, Placeholders: mask.Placeholders,
		SharedName: e.sharedName,
	}
	// An agent that could replace jig's program could replace its decisions.
	if self, err := os.Executable(); err == nil {
		machine.Guarded = []string{self}
	}
	var owners []func(string) []string
	machine.Own = func(project string) (dirs []string) {
		for _, own := range owners {
			dirs = append(dirs, own(project)...)
		}
		return dirs
	}
	for _, a := range e.workers.Agents {
		paths := a.Paths(e.dirs.Home, os.Getenv)
		if paths.Own != nil {
			owners = append(owners, paths.Own)
		}
		machine.Instructions = append(machine.Instructions, paths.Instructions...)
		machine.Secret = append(machine.Secret, paths.Secret...)
		machine.Guarded = append(machine.Guarded, paths.Guarded...)
		machine.GuardedInProject = append(machine.GuardedInProject, paths.InProject...)
	}
	return cfg, gate.New(cfg, machine, e.pluginGates(cfg)...)
}

func (e *Engine) sharedName(tool string) string {
	for _, a := range e.workers.Agents {
		if renaming, ok := a.(agent.Renaming); ok {
			if shared, known := renaming.SharedName(tool); known {
				return shared
			}
		}
	}
	return tool
}

// Check judges a shell command as if an agent ran it here. It runs nothing, and
// in a worker's worktree it assumes that a checkpoint would hold everything.
func (e *Engine) Check(ctx context.Context, command string) models.Verdict {
	at, _ := e.locate("")
	_, policy := e.policy(at.Repo.Checkout)
	input, _ := json.Marshal(map[string]string{"command": command})
	call := models.Call{Tool: models.ToolBash, Command: command, Input: input, Cwd: e.cwd}
	place := gate.Place{Root: cmp.Or(at.Root, e.cwd), Checkout: at.Repo.Checkout, Confined: func() bool { return true }}
	session := &owner.Session{Git: e.workers.Git, Repo: at.Repo, Root: place.Root, Started: owner.StartedBy(0, place.Root)}
	for _, w := range e.origins() {
		if fspath.Same(w.Worktree, place.Root) {
			place.Checkpointed, session = true, e.workers.Owner(w.ID, w.Origin, e.configOf("").Checkpoints)
		}
	}
	session.ReadOnly = true
	place.Owners = hook.Owners{Context: func() context.Context { return ctx }, Session: session}
	if !place.Checkpointed {
		place.Unsaved = func(_ string, losses []models.Loss) string {
			return hook.Unsaved(ctx, e.workers.Git, place.Root, losses)
		}
	}
	return policy.Decide(call, place, nil)
}

// Explain describes the policy in force here, for one tool or for all.
func (e *Engine) Explain(tool string) gate.Explanation {
	_, policy := e.policy(e.Here().Checkout)
	return policy.Explain(tool)
}

// Problems returns what is wrong in the config that holds here.
func (e *Engine) Problems() []config.Problem {
	_, policy := e.policy(e.Here().Checkout)
	return policy.Problems()
}

// Untrusted lists the commands that this repository names, in jig's config or
// in git's, and that the user has yet to trust.
func (e *Engine) Untrusted(ctx context.Context) ([]models.Program, error) {
	at, err := e.locate("")
	if err != nil {
		return nil, err
	}
	programs, err := e.workers.Git.Untrusted(ctx, e.cwd)
	return append(e.workers.Untrusted(ctx, at.Repo, e.configOf(at.Repo.Checkout)), programs...), err
}

// Trust records that the user has read these commands, and lets them run.
func (e *Engine) Trust(repo models.Repo, programs []models.Program) error {
	if err := e.PersonOnly(); err != nil {
		return err
	}
	for _, p := range programs {
		if err := e.dirs.Trust(repo, p); err != nil {
			return err
		}
	}
	return e.dirs.Track(repo)
}
