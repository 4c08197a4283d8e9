package plugin

import (
	"context"
	"encoding/json"
	"fmt"
	"maps"
	"slices"

	"jig/config"
	"jig/engine/extend/watch"
	"jig/engine/extend/watch/kinds"
	"jig/engine/sys/store"
	"jig/models"
)

// Watch is a plugin's program as a watch.Kind, named PLUGIN.NAME.
type Watch struct {
	Plugin   string
	Declared config.WatchKind
	Runner   *Runner
	// Config returns what holds for a watch, or with nil, for one that starts now.
	Config func(*models.Watch) config.Config
}

// parameters is as much of a schema as a watch's usage shows.
type parameters struct {
	Required   []string
	Properties map[string]struct {
		Type        json.RawMessage
		Description string
	}
}

func (w Watch) parameters() (p parameters) {
	_ = json.Unmarshal(w.Declared.Input, &p) // a schema that is only true has nothing to show
	return p
}

// Describe implements watch.Kind.
func (w Watch) Describe() models.WatchKind {
	kind, p := models.WatchKind{Name: w.Plugin + "." + w.Declared.Name, Until: w.Declared.Description}, w.parameters()
	for _, name := range slices.Sorted(maps.Keys(p.Properties)) {
		kind.Params = append(kind.Params, models.WatchParam{
			Name: name, Word: name, Help: p.Properties[name].Description, Optional: !slices.Contains(p.Required, name),
		})
	}
	return kind
}

// input gives a spec's texts the types that the schema has for them.
func (w Watch) input(spec watch.Spec) json.RawMessage {
	in, p := Input{}, w.parameters()
	for name, text := range spec {
		if in[name] = json.RawMessage(text); string(p.Properties[name].Type) == `"string"` || !json.Valid(in[name]) {
			in[name] = store.Marshal(text)
		}
	}
	return store.Marshal(in)
}

func (w Watch) company(ctx context.Context, of *models.Watch) (Company, error) {
	cfg := w.Config(of)
	if cfg.Profile.Plugin != w.Plugin {
		return Company{}, fmt.Errorf("the plugin %s is not active in this repository; `jig profile` says why", w.Plugin)
	}
	return w.Runner.Active(ctx, cfg)
}

// Settle implements watch.Kind.
func (w Watch) Settle(ctx context.Context, spec watch.Spec, _ string) (title string, err error) {
	if _, err = w.company(ctx, nil); err == nil {
		_, err = fit(w.Declared.Input, w.input(spec))
	}
	title = w.Declared.Name
	for _, name := range slices.Sorted(maps.Keys(spec)) {
		title += " " + spec[name]
	}
	return title, err
}

// Reach implements watch.Kind. The gate knows the call as a read in the declared environment.
func (w Watch) Reach(spec watch.Spec) watch.Reach {
	return watch.Reach{Call: models.Call{Tool: models.OwnToolPrefix + config.WatchPrefix + w.Declared.Name, Input: w.input(spec)}}
}

// Poll implements watch.Kind. The program answers as a panel's tool does.
func (w Watch) Poll(ctx context.Context, p watch.Probe) (watch.Report, error) {
	c, err := w.company(ctx, &p.Watch)
	if err != nil {
		return watch.Report{}, err
	}
	result, err := c.run(ctx, inWatches+w.Declared.Name, &struct {
		Input json.RawMessage `json:"input"`
		State json.RawMessage `json:"state,omitempty"`
		Cwd   string          `json:"cwd"`
		commonInput
	}{Input: w.input(p.Spec), State: p.Watch.State, Cwd: p.Watch.Dir})
	return kinds.Tool{Call: func(context.Context, string, string, json.RawMessage) (json.RawMessage, string, error) {
		return result.JSON, result.Text, err
	}}.Poll(ctx, p)
}
