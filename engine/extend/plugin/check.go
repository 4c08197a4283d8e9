package plugin

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/google/jsonschema-go/jsonschema"

	"jig/config"
	"jig/engine/extend/plugin/web"
	"jig/engine/sys/rawjson"
	"jig/models"
)

// faults collects problems. An unanswered question is not one until it is used.
type faults []config.Problem

func (f *faults) add(at config.Origin, key string, err error) {
	if err != nil && !errors.As(err, new(unanswered)) {
		*f = append(*f, config.Problem{File: at.File, Line: at.Line, Key: key, Message: err.Error()})
	}
}

// check finds the faults in a manifest that only the engine can.
func check(m *config.Manifest) []config.Problem {
	var found faults
	for _, t := range m.Tools {
		_, err := compile(t.Input)
		found.add(t.Origin, inTools+t.Name+".input", err)
		if t.Request != nil {
			found.add(t.Origin, inTools+t.Name+".request", checkRequest(t))
		}
	}
	for _, w := range m.Watches {
		_, err := compile(w.Input)
		found.add(w.Origin, inWatches+w.Name+".input", err)
	}
	for _, p := range programs(m) {
		names := config.Placeholders(strings.Join(p.Command, " "))
		if slices.ContainsFunc(m.Questions, func(q config.Question) bool { return slices.Contains(names, q.Name) }) {
			found.add(config.Origin{File: m.File, Line: p.Origin.Line}, p.Name,
				errors.New("has an answer in its command, which runs exactly as it was approved; use answers on stdin, or put the answer in a reference"))
		}
	}
	return append(found, checkPlaces(m, nil)...)
}

// checkRequest refuses a declared request that no input could make valid.
func checkRequest(t config.Tool) error {
	fill := func(text string) string { return config.Fill(text, func(string) string { return "x" }) }
	r := web.Request{Method: t.Request.Method, Path: fill(t.Request.Path), Header: map[string]string{}}
	for name, value := range t.Request.Header {
		r.Header[name] = fill(value)
	}
	if t.Timeout > web.MaxTimeout {
		return fmt.Errorf("cannot wait that long; set timeout_seconds to at most %.0f", web.MaxTimeout.Seconds())
	}
	return r.Check()
}

// checkPlaces checks the tunnels and services, as far as the answers and defaults fill them in.
func checkPlaces(m *config.Manifest, answers map[string]string) (found faults) {
	dry := Company{Plugin: &Plugin{Manifest: m}, answers: map[string]string{}, runner: &Runner{}}
	for _, q := range m.Questions {
		if dry.answers[q.Name] = answers[q.Name]; q.Secret {
			dry.answers[q.Name] = "pass:entry" // the form of a reference is checked when it is given
		}
	}
	for _, t := range m.Tunnels {
		_, err := dry.tunnel(t.Name)
		found.add(t.Origin, "tunnels."+t.Name, err)
	}
	for _, s := range m.Services {
		service, _, err := dry.service(s.Name)
		if err == nil {
			_, err = web.New(service, nil)
		}
		found.add(s.Origin, "services."+s.Name, err)
	}
	return found
}

// Misfit says why a user's answers will not do, or nothing. It repeats none of them.
func (p *Plugin) Misfit(answers map[string]string) string {
	if p.State != models.PluginReady {
		return ""
	}
	if found := checkPlaces(p.Manifest, answers); found != nil {
		return "does not fit " + found[0].Key + ": " + found[0].Message
	}
	return ""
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
	return textOf(rawjson.Value(raw)), given && string(raw) != "null"
}

// textOf returns a string's content, nothing for null, and any other value as it is written.
func textOf(value rawjson.Value) string {
	if value.IsString() || value.IsNull() {
		return value.Text()
	}
	return string(value)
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
func (s Store) Vet(ctx context.Context, plugin, name string, input json.RawMessage) error {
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
