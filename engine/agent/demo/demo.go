// Package demo is an agent with no model: it follows a script. All else about
// it is real: its terminal, its hooks, and the commands that it is allowed.
package demo

import (
	"context"
	"encoding/json"
	"errors"
	"slices"
	"strings"

	"github.com/charmbracelet/x/ansi"

	"jig/engine/agent"
	"jig/models"
)

// Command is the hidden jig command that calls Play.
const Command = "_demo-agent"

const (
	name       = "demo"
	promptSign = "❯"
	// waitingTitle is the terminal's title while the agent waits for a message.
	waitingTitle = "waiting"
)

// Agent is the demo's adapter. Its hooks speak jig's own types.
type Agent struct{}

// Name implements agent.Agent.
func (Agent) Name() string { return name }

// Traits implements agent.Agent.
func (Agent) Traits() agent.Traits {
	return agent.Traits{Title: "The demo's agent", MaxContext: 16 << 10}
}

// Check implements agent.Agent.
func (Agent) Check() error { return nil }

// Launch implements agent.Agent.
func (Agent) Launch(_ context.Context, l agent.Launch) (agent.Start, error) {
	if l.Session == "" && l.Prompt != "" {
		return agent.Start{Argv: []string{l.Jig, Command, "play"}}, nil
	}
	return agent.Start{Argv: []string{l.Jig, Command, "wait"}}, nil
}

// Parse implements agent.Agent.
func (Agent) Parse(payload []byte) (report agent.Report, err error) {
	if err = json.Unmarshal(payload, &report); err == nil && report.Kind == "" {
		err = errors.New("the payload has no kind")
	}
	return report, err
}

// Encode implements agent.Agent.
func (Agent) Encode(_ agent.Report, reply agent.Reply) []byte {
	data, _ := json.Marshal(reply)
	return data
}

// Paths implements agent.Agent.
func (Agent) Paths(string, func(string) string) agent.Paths { return agent.Paths{} }

// Read implements agent.Agent. While it works it has no input line.
func (Agent) Read(screen models.Screen) agent.Reading {
	for _, line := range slices.Backward(screen.Lines) {
		if text := strings.TrimSpace(ansi.Strip(line)); text != "" && screen.Title == waitingTitle {
			return agent.Reading{Activity: models.Waiting, Typed: text != promptSign}
		}
	}
	return agent.Reading{}
}

// Plain implements agent.Agent. It reads one line at a time.
func (Agent) Plain(text string) string { return strings.Join(strings.Fields(text), " ") }
