package plugin

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"strings"

	"github.com/google/jsonschema-go/jsonschema"

	"jig/config"
	"jig/engine/plugin/web"
)

// check finds the faults in a manifest that only the engine can.
func check(m *config.Manifest) (problems []config.Problem) {
	report := func(at config.Origin, key string, err error) {
		if err != nil && !errors.As(err, new(unanswered)) {
			problems = append(problems, config.Problem{File: at.File, Line: at.Line, Key: key, Message: err.Error()})
		}
	}
	for _, t := range m.Tools {
		_, err := compile(t.Input)
		report(t.Origin, inTools+t.Name+".input", err)
	}
	for _, w := range m.Watches {
		_, err := compile(w.Input)
		report(w.Origin, inWatches+w.Name+".input", err)
	}
	// The form of a reference is checked when it is given.
	answers := map[string]string{}
	for _, q := range m.Questions {
		if q.Secret {
			answers[q.Name] = "pass:entry"
		}
	}
	dry := Company{Plugin: &Plugin{Manifest: m}, answers: answers, runner: &Runner{}}
	for _, t := range m.Tunnels {
		_, err := dry.tunnel(t.Name)
		report(t.Origin, "tunnels."+t.Name, err)
	}
	for _, s := range m.Services {
		service, _, err := dry.service(s.Name)
		if err == nil {
			_, err = web.New(service, nil)
		}
		report(s.Origin, "services."+s.Name, err)
	}
	return problems
}

func compile(schema json.RawMessage) (*jsonschema.Resolved, error) {
	var parsed jsonschema.Schema
	err := json.Unmarshal(schema, &parsed)
	var resolved *jsonschema.Resolved
	if err == nil {
		resolved, err = parsed.Resolve(&jsonschema.ResolveOptions{ValidateDefaults: true})
	}
	if err != nil {
		return nil, fmt.Errorf("is not a JSON Schema (%w); compare it with the example in `jig docs plugins`", err)
	}
	return resolved, nil
}

// Input is a call's parameters. A repeated name keeps its last value, as it does
// for the gate, so a program never sees another call than was judged.
type Input map[string]json.RawMessage

// text returns a parameter as the gate compares it.
func (in Input) text(name string) (text string, given bool) {
	raw, given := in[name]
	if given && json.Unmarshal(raw, &text) != nil {
		text = string(raw)
	}
	return text, given && string(raw) != "null"
}

// fit reads input, unless the schema forbids it.
func fit(schema, input json.RawMessage) (Input, error) {
	in, instance := Input{}, map[string]any{}
	if len(bytes.TrimSpace(input)) > 0 && (json.Unmarshal(input, &in) != nil || json.Unmarshal(input, &instance) != nil || in == nil) {
		return nil, errors.New("the input is not a JSON object")
	}
	resolved, err := compile(schema)
	if err != nil {
		return nil, err
	}
	if err := resolved.Validate(instance); err != nil {
		why := strings.TrimPrefix(err.Error(), "validating root: ")
		return nil, fmt.Errorf("the input does not fit the tool's schema: %.500s", why)
	}
	return in, nil
}

// Vet returns an error for a call that a tool of the named plugin could not run.
func (s Shelf) Vet(ctx context.Context, plugin, name string, input json.RawMessage) error {
	p, err := s.Ready(ctx, plugin)
	if err != nil {
		return err
	}
	t, in, err := p.tool(name, input)
	if err == nil && t.Request != nil {
		_, _, err = fillRequest(t.Request, in)
	}
	return err
}

func (p *Plugin) tool(name string, input json.RawMessage) (config.Tool, Input, error) {
	for _, t := range p.Manifest.Tools {
		if t.Name == name {
			in, err := fit(t.Input, input)
			return t, in, err
		}
	}
	return config.Tool{}, nil, fmt.Errorf("the plugin %s has no tool %s; start the agent again to see its tools", p.Name, name)
}
