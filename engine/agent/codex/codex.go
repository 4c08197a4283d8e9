// Package codex adapts Codex.
package codex

import (
	"context"
	"errors"

	"jig/engine/agent"
	"jig/models"
)

const name = "codex"

// Agent is Codex.
type Agent struct{}

// Name implements agent.Agent.
func (Agent) Name() string { return name }

// Traits implements agent.Agent.
func (Agent) Traits() agent.Traits { return agent.Traits{Title: "Codex", Tested: "0.177.3"} }

// Check implements agent.Agent.
func (Agent) Check() error {
	return agent.Installed(name, "install it with `npm install -g @openai/codex`")
}

// Launch implements agent.Agent.
func (Agent) Launch(context.Context, agent.Launch) (agent.Start, error) {
	return agent.Start{}, errors.ErrUnsupported
}

// Parse implements agent.Agent.
func (Agent) Parse([]byte) (agent.Report, error) { return agent.Report{}, errors.ErrUnsupported }

// Encode implements agent.Agent.
func (Agent) Encode(agent.Report, agent.Reply) []byte { return nil }

// Paths implements agent.Agent.
func (Agent) Paths(string, func(string) string) agent.Paths { return agent.Paths{} }

// Read implements agent.Agent.
func (Agent) Read(models.Screen) agent.Reading { return agent.Reading{} }

// Plain implements agent.Agent.
func (Agent) Plain(text string) string { return text }
