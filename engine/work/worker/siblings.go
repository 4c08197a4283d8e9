package worker

import (
	"cmp"
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"slices"
	"strings"

	"jig/config"
	"jig/models"
)

// mostSiblings keeps a slip of the keyboard from starting dozens of agents.
const mostSiblings = 8

// planAll checks a spawn for each of its agents, and fetches once. It makes nothing.
func (m *Manager) planAll(ctx context.Context, repo models.Repo, cfg config.Config, s models.Spawn) ([]spawnPlan, error) {
	agents := s.Agents()
	if len(agents) == 1 {
		p, err := m.plan(ctx, repo, cfg, s, s.Auto)
		return []spawnPlan{p}, err
	}
	if s.Issue != nil {
		s.Name = cmp.Or(s.Name, models.SuggestName(s.Issue.Key, s.Issue.Title))
	}
	if err := cmp.Or(m.checkSiblings(s, agents), checkName(s.Name)); err != nil {
		return nil, err
	}
	var plans []spawnPlan
	group := models.NewGroup(s.Name, rand.Text()[:8])
	for i, name := range models.SiblingNames(s.Name, agents) {
		one := s
		one.Name, one.Agent = name, agents[i]
		if i > 0 { // the first has said all there is to say of the base
			one.Report = nil
		}
		p, err := m.plan(ctx, repo, cfg, one, s.Auto || i > 0)
		if err != nil {
			return nil, err
		}
		p.origin.Group, p.report = group, naming(name, s.Report)
		plans = append(plans, p)
	}
	return plans, m.startTogether(ctx, plans)
}

func (m *Manager) checkSiblings(s models.Spawn, agents []string) error {
	switch mixed := len(slices.Compact(slices.Clone(agents))) > 1; {
	case slices.Contains(agents, ""):
		return fmt.Errorf("%q lacks an agent's name; put one comma between each two", s.Agent)
	case len(agents) > mostSiblings:
		return fmt.Errorf("one task can have %d agents; name fewer", mostSiblings)
	case len(s.Command) > 0:
		return errors.New("a command runs in place of an agent; give one or the other")
	case s.Branch != "" || s.Pull != 0:
		return errors.New("several agents cannot share one branch; name one agent, or start each on a copy with --base BRANCH")
	case s.After != "":
		return errors.New("several agents start together from one commit, so they cannot be queued; name one agent, or leave out --after")
	case mixed && s.Model != "":
		return errors.New("a model belongs to one agent; leave it out, and set spawn.agents.AGENT.model for each")
	case mixed && len(s.AgentArgs) > 0:
		return errors.New("an agent's flags mean nothing to another; leave them out, and set spawn.agents.AGENT.args for each")
	}
	for _, name := range agents {
		if _, err := m.agent(name); err != nil {
			return err
		}
	}
	return nil
}

// startTogether fixes one commit for all, since their base may move while the first is set up.
func (m *Manager) startTogether(ctx context.Context, plans []spawnPlan) error {
	first := plans[0].origin
	h, err := m.Git.Open(ctx, first.Repo.Checkout)
	if err != nil {
		return err
	}
	start, err := h.Resolve(ctx, first.Base+"^{commit}")
	for i := range plans {
		plans[i].tree.Start, plans[i].tree.Base, plans[i].origin.Base = start, first.Base, first.Base
	}
	return err
}

// naming says in each step and warning whose it is.
func naming(name string, report models.Reporter) models.Reporter {
	return func(kind models.ReportKind, text string) {
		if kind != models.StepOutput && !strings.Contains(text, name) {
			text += " (" + name + ")"
		}
		report.Tell(kind, "%s", text)
	}
}
