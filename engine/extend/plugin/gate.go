package plugin

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"strings"

	"jig/config"
	"jig/engine/guard/gate"
	"jig/models"
)

// Gate is a plugin's program as a gate.Gate. Until it is consulted, it reads no file.
type Gate struct {
	Declared config.Gate
	Plugin   string
	// Open returns the plugin to run it in, and what ends the tunnels that it opens.
	Open func(context.Context) (c Company, done func(), err error)
	// Clean takes secrets out of what the program says, which a model will read.
	Clean func(string) string
}

// Name implements gate.Gate.
func (g Gate) Name() string { return g.Plugin + "." + g.Declared.Name }

// When implements gate.Selective.
func (g Gate) When() []models.Rule { return g.Declared.When }

// gateInput is a gate's copy of a call, and how its strictest part was judged.
type gateInput struct {
	Tool        string          `json:"tool"`
	Action      string          `json:"action,omitempty"`
	Environment string          `json:"environment"`
	Kind        models.Kind     `json:"kind"`
	Effect      models.Effect   `json:"effect"`
	Decision    models.Decision `json:"decision"`
	Command     string          `json:"command,omitempty"`
	Input       json.RawMessage `json:"input,omitempty"`
	Cwd         string          `json:"cwd"`
	Paths       []string        `json:"paths"`
	commonInput
}

// Check implements gate.Gate.
func (g Gate) Check(ctx context.Context, c gate.Case) (gate.Opinion, error) {
	opinion, err := g.check(ctx, c)
	if err != nil {
		return opinion, errors.New(g.Clean(err.Error()))
	}
	opinion.Reason = fmt.Sprintf("%.*s", models.MaxReason, g.Clean(opinion.Reason))
	return opinion, nil
}

func (g Gate) check(ctx context.Context, c gate.Case) (opinion gate.Opinion, err error) {
	company, done, err := g.Open(ctx)
	defer done()
	if err != nil {
		return opinion, err
	}
	f := c.Finding
	result, err := company.run(ctx, inGates+g.Declared.Name, &gateInput{
		Tool: c.Call.Tool, Action: f.Action, Environment: f.Environment, Kind: f.Kind, Effect: f.Effect, Decision: f.Decision,
		Command: c.Call.Command, Input: c.Call.Input, Cwd: c.Call.Cwd, Paths: append([]string{}, c.Paths...),
	})
	if err != nil || result.JSON == nil && strings.TrimSpace(result.Text) == "" {
		return opinion, err
	}
	if err := decode(result, &opinion); err != nil {
		return opinion, err
	}
	switch opinion.Decision {
	case models.Allow, models.Ask, models.Deny:
		return opinion, nil
	case "":
		if opinion.Reason == "" {
			return opinion, nil
		}
	}
	return opinion, errors.New(`its decision is neither "ask" nor "deny"; see ` + "`jig docs plugin-programs`")
}
