package worker

import (
	"cmp"
	"context"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"jig/config"
	"jig/engine/agent"
	"jig/models"
)

// chooseAgent settles a new worker's agent, and what that starts with.
func (m *Manager) chooseAgent(ctx context.Context, origin *models.Origin, cfg config.Config, s models.Spawn) error {
	for name := range cfg.Spawn.Agents {
		if _, err := named(m.Agents, name, "agent"); err != nil {
			return fmt.Errorf("spawn.agents: %w", err)
		}
	}
	a, err := m.agent(cmp.Or(s.Agent, cfg.Spawn.Agent))
	if err != nil {
		return err
	}
	defaults := cfg.Spawn.Agents[a.Name()]
	origin.Agent, origin.Model, origin.Plan = a.Name(), cmp.Or(s.Model, defaults.Model), *cmp.Or(s.Plan, &defaults.Plan)
	origin.AgentArgs = slices.Concat(defaults.Args, s.AgentArgs)
	if err := a.Check(); err != nil {
		return err
	}
	return agent.CheckChoices(ctx, a, Fold{Origin: origin}.choices(), os.Environ())
}

// AgentName returns name or, if that is empty, the default agent's.
func (m *Manager) AgentName(name string) string {
	if a, err := m.agent(name); err == nil {
		return a.Name()
	}
	return name
}

// Models names the models that an agent offers.
func (m *Manager) Models(ctx context.Context, name string) ([]string, error) {
	a, err := m.agent(name)
	if configurable, ok := a.(agent.Configurable); ok {
		return configurable.Models(ctx, os.Environ()), a.Check()
	}
	return nil, err
}

// choices returns what the agent starts with now.
func (f Fold) choices() agent.Choices {
	return agent.Choices{Model: f.Origin.Model, Plan: f.Origin.Plan && !f.PlanApproved, Args: f.Origin.AgentArgs}
}

// applyPlan notes when an agent has left plan mode. An answer in its own dialog
// fires no hook, so a change to the worktree counts as one. That call must have
// run: in plan mode, the agent puts it to a person even after jig has allowed it.
func (f *Fold) applyPlan(e models.Event) {
	if f.Origin == nil || !f.Origin.Plan || f.PlanApproved {
		return
	}
	switch e.Type {
	case models.EventCall:
		// The path is relative if it lies in the worktree, where the plan itself may be kept too.
		tool, path, _ := strings.Cut(e.Text, " ")
		if (tool == models.ToolWrite || tool == models.ToolEdit) && filepath.IsLocal(path) && filepath.Base(filepath.Dir(path)) != "plans" {
			f.PlanEdit = e.Call
		}
	case models.EventDone:
		f.PlanApproved = f.PlanEdit != "" && e.Call == f.PlanEdit && e.Text == ""
	case models.EventPlanApproved:
		f.PlanApproved = true
	}
}
