// Package policy builds the gate for a place, from its config, this machine and the active plugin.
package policy

import (
	"cmp"
	"context"
	"encoding/json"
	"os"
	"path/filepath"

	"jig/config"
	"jig/engine/agent/registry"
	"jig/engine/guard/gate"
	"jig/engine/guard/mask"
	"jig/engine/sys/fspath"
	"jig/engine/sys/store"
	"jig/engine/work"
	"jig/engine/work/owner"
	"jig/engine/work/worker"
	"jig/models"
)

// Loader builds the gate anew for each use, so a change to the config holds at once.
type Loader struct {
	Dirs     store.Dirs
	Agents   registry.Agents
	Repos    *work.Repos
	Settings *work.Settings
	Workers  *work.Workers
	Plugins  Plugins
}

// Plugins is what a company's plugin adds to a decision.
type Plugins interface {
	Gates(config.Config) []gate.Gate
	// CheckInput returns an error for input that a plugin's tool does not take.
	CheckInput(config.Config, models.Call) error
}

// Of loads what the gate decides by in a main checkout, or outside any.
func (l *Loader) Of(checkout string) (config.Config, *gate.Policy) {
	return l.build(l.Settings.At(l.Settings.PlaceOf(checkout)))
}

// At loads what the gate decides a call by.
func (l *Loader) At(at work.Place) (config.Config, *gate.Policy) {
	return l.build(l.Settings.ForCall(at))
}

func (l *Loader) build(cfg config.Config) (config.Config, *gate.Policy) {
	l.hideReferred(&cfg)
	machine := gate.Machine{
		Home: l.Dirs.Home, Temp: os.TempDir(), Getenv: os.Getenv, Readlink: os.Readlink, Glob: filepath.Glob,
		ConfigDir: l.Dirs.Config, StateDir: l.Dirs.State, RuntimeDir: l.Dirs.Runtime, Placeholders: mask.Placeholders,
		SharedName: l.Agents.SharedName,
	}
	// A guarded folder costs each command a mount, and most machines are nobody's host.
	if fspath.Exists(l.Dirs.Mirrors()) {
		machine.Mirrors = l.Dirs.Mirrors()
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
	for _, a := range l.Agents {
		paths := a.Paths(l.Dirs.Home, os.Getenv)
		if paths.Own != nil {
			owners = append(owners, paths.Own)
		}
		machine.Instructions = append(machine.Instructions, paths.Instructions...)
		machine.Secret = append(machine.Secret, paths.Secret...)
		machine.Guarded = append(machine.Guarded, paths.Guarded...)
		machine.GuardedInProject = append(machine.GuardedInProject, paths.InProject...)
	}
	return cfg, gate.New(cfg, machine, l.Plugins.Gates(cfg)...)
}

// Check judges a shell command as if an agent ran it here. It runs nothing, and
// in a worker's worktree it assumes that a checkpoint would hold everything.
func (l *Loader) Check(ctx context.Context, command string) models.Verdict {
	at, _ := l.Repos.Locate("")
	_, policy := l.Of(at.Repo.Checkout)
	input, _ := json.Marshal(map[string]string{"command": command})
	call := models.Call{Tool: models.ToolBash, Command: command, Input: input, Cwd: l.Repos.Cwd}
	place := gate.Place{Root: cmp.Or(at.Root, l.Repos.Cwd), Checkout: at.Repo.Checkout, Confined: func() bool { return true }}
	session := &owner.Session{Git: l.Repos.Git, Repo: at.Repo, Root: place.Root, Started: owner.StartedBy(0, place.Root)}
	for _, w := range worker.Origins(l.Dirs) {
		if fspath.Same(w.Worktree, place.Root) {
			place.Checkpointed, session = true, l.Workers.Manager.Owner(w.ID, w.Origin, l.Settings.Of("").Checkpoints)
		}
	}
	session.ReadOnly = true
	place.Owners = Owners{Context: func() context.Context { return ctx }, Session: session}
	if !place.Checkpointed {
		place.Unsaved = func(_ string, losses []models.Loss) string {
			return Unsaved(ctx, l.Repos.Git, place.Root, losses)
		}
	}
	return policy.Decide(call, place, nil)
}

// Explain describes the policy in force here, for one tool or for all.
func (l *Loader) Explain(tool string) gate.Explanation {
	_, policy := l.Of(l.Repos.Here().Checkout)
	return policy.Explain(tool)
}

// Problems returns what is wrong in the config that holds here.
func (l *Loader) Problems() []config.Problem {
	_, policy := l.Of(l.Repos.Here().Checkout)
	return policy.Problems()
}

// Protection returns a function that says which paths are secret or guarded in a main checkout.
func (l *Loader) Protection(checkout string) worker.Protection {
	_, rules := l.At(work.Place{Checkout: checkout})
	return func(path string) (secret, guarded bool) {
		return rules.Protects(gate.Place{Root: checkout, Checkout: checkout}, path)
	}
}
