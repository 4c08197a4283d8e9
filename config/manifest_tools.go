package config

import (
	"encoding/json"
	"slices"
	"strings"
	"time"

	"jig/models"
)

// Program is a command of a plugin's, and what jig lends it.
type Program struct {
	Name    string
	Command []string `config:"command,command"`
	// Timeout is zero for the default.
	Timeout time.Duration `config:"timeout_seconds,seconds"`
	// Secrets holds references, by the names under which it gets their values.
	Secrets  map[string]string `config:"secrets,credentials"`
	Services []string          `config:"services,names"`
	Tunnels  []string          `config:"tunnels,names"`
	Origin   Origin
}

// Tool is a plugin's tool for agents. It has a Command or a Request.
type Tool struct {
	Program
	Description string `config:"description"`
	// Input is a JSON Schema.
	Input       json.RawMessage `config:"input,schema"`
	Environment string          `config:"environment,templated"`
	// EnvironmentFrom, if set in Environment's place, is the parameter that names it.
	EnvironmentFrom string
	Effect          models.Effect `config:"effect,read|write"`
	// Actions gives some values of the parameter "action" another Effect.
	Actions map[string]models.Effect `config:"actions,effects"`
	// A rule can lift AtLeast, and nothing can lift AlwaysAsk.
	AtLeast   models.Decision `config:"at_least,ask|deny"`
	AlwaysAsk bool            `config:"always,ask"`
	SelfMasks bool            `config:"self_masks"`
	Preview   []string        `config:"preview,command"`
	Request   *Request        `config:"request,request"`
}

// Request is an HTTP request in whose texts {{name}} stands for a parameter.
type Request struct {
	Service string            `config:"service,templated"`
	Method  string            `config:"method,GET|HEAD|POST|PUT|PATCH|DELETE"`
	Path    string            `config:"path,templated"`
	Query   map[string]string `config:"query,templates"`
	Header  map[string]string `config:"header,templates"`
	// Body is JSON, or nil.
	Body json.RawMessage `config:"body,body"`
}

// Gate is a program that has a say on the calls that match any of When, or with
// none, on all. The rules have no decision.
type Gate struct {
	Program
	When []models.Rule `config:"when,conditions"`
}

// WatchPrefix and a kind's name make the name of the tool that its polls are judged as.
const WatchPrefix = "watch."

// WatchKind is a program that polls something for a watch.
type WatchKind struct {
	Program
	Description string `config:"description"`
	// Input is the JSON Schema of a watch's spec.
	Input       json.RawMessage `config:"input,schema"`
	Environment string          `config:"environment,lower"`
}

func (d *decoder) seconds(n *node) time.Duration {
	return time.Duration(d.number(n, 3600)) * time.Second
}
func (d *decoder) credentials(n *node) map[string]string { return d.texts(n, d.credential) }
func (d *decoder) templates(n *node) map[string]string   { return d.texts(n, d.templated) }
func (d *decoder) ask(n *node) bool                      { return d.oneOf(n, "ask") != "" }

// names reads a list of names from the section that has the list's own key.
func (d *decoder) names(list *node) (names []string) {
	d.words(list, func(name string, item *node) { names = append(names, d.declared(fold(list.key), name, item)) })
	return names
}

func (d *decoder) effects(table *node) map[string]models.Effect {
	effects := map[string]models.Effect{}
	d.named(table, func(n *node) { effects[n.key] = d.effect(n) })
	return effects
}

// conditions is nil after a fault, which means every call, since what was meant is not known.
func (d *decoder) conditions(list *node) (when []models.Rule) {
	before := d.faults
	d.entries(list, func(entry *node) {
		r := models.Rule{Tool: "*"}
		d.fields(entry, []string{"tool", "command", "action", "environment", "effect"}, func(key string, value *node) { d.condition(&r, key, value) })
		when = append(when, r)
	})
	if d.faults > before {
		return nil
	}
	return when
}

// helper reads a sign-in or a transport. Neither has services, which may need it.
func (d *decoder) helper(n *node) Program {
	p := Program{Name: n.key, Origin: d.origin(n)}
	d.fill(n, &p, "services")
	d.needs(n, "command")
	return p
}

func (d *decoder) gate(n *node) Gate {
	g := Gate{Program: Program{Name: n.key, Origin: d.origin(n)}}
	d.fill(n, &g, "timeout_seconds")
	d.needs(n, "command")
	return g
}

func (d *decoder) watch(n *node) WatchKind {
	w := WatchKind{Program: Program{Name: n.key, Origin: d.origin(n)}, Input: json.RawMessage(noInput)}
	d.fill(n, &w)
	d.needs(n, "description", "command", "environment")
	return w
}

func (d *decoder) agentTool(n *node) Tool {
	t := Tool{Program: Program{Name: n.key, Origin: d.origin(n)}, Input: json.RawMessage(noInput)}
	d.tool = n
	d.fill(n, &t)
	if name, ok := Placeholder(t.Environment); ok {
		t.Environment, t.EnvironmentFrom = "", name
	}
	t.Environment = strings.ToLower(t.Environment)
	d.needs(n, "description", "environment", "effect")
	switch {
	case n.shape != aTable:
	case slices.Contains(models.OwnTools(), models.OwnToolPrefix+t.Name):
		d.fault(n, "is the name of one of jig's own tools; choose another")
	case has(n, "command") == has(n, "request"):
		d.fault(n, "needs either command or request; give exactly one")
	case t.Request != nil && t.SelfMasks:
		d.fault(n, "has no program that could mask its result; remove self_masks")
	}
	return t
}

// templated reads text in which {{name}} stands for one of a tool's parameters.
func (d *decoder) templated(n *node) string {
	text := d.word(n)
	for _, name := range Placeholders(text) {
		if !slices.ContainsFunc(child(child(d.tool, "input"), "properties").children, func(p *node) bool { return p.key == name }) {
			d.fault(n, "has {{%s}}, which is no parameter of the tool; add it to input.properties", shorten(name))
		}
	}
	return text
}

func (d *decoder) request(n *node) *Request {
	r := &Request{Method: "GET"}
	d.fill(n, r)
	d.needs(n, "service", "path")
	defer d.enter(n)()
	if Placeholders(r.Service) == nil {
		d.declared("services", r.Service, child(n, "service"))
	}
	if r.Path != "" && (r.Path[0] != '/' || strings.ContainsAny(r.Path, "?#")) {
		d.fault(child(n, "path"), "is not a path; start it with /, and put what follows a ? in query")
	}
	return r
}

func (d *decoder) body(n *node) json.RawMessage {
	return d.json(nil, n, func(n *node) {
		if strings.Contains(n.text, "{{") {
			d.templated(n)
		}
	})
}
